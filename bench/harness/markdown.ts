import type { Report, Table, Target } from './suite.js'

const isMeasured = (cell: unknown): boolean => typeof cell === 'number' && !Number.isNaN(cell)

export function renderReport({ tables, targets }: Report): string {
  return [...tables.map(renderTable), renderTargets(targets)].filter(Boolean).join('\n\n')
}

/** Three significant digits, but every digit before the point. */
export function formatNumber(value: number): string {
  if (Number.isNaN(value)) return '–'
  return value.toLocaleString(
    'en-US',
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  )
}

function renderTable({ title, columns, rows }: Table): string {
  const shown = rows.filter((row) => row.some(isMeasured) || row.every((cell) => typeof cell === 'string'))
  const alignments = columns.map((_, at) =>
    shown.some((row) => typeof row[at] === 'number') ? '--:' : '---',
  )
  const cells = shown.map((row) => row.map((cell) => (typeof cell === 'number' ? formatNumber(cell) : cell)))
  return renderGrid(title, columns, alignments, cells)
}

function renderTargets(targets: readonly Target[]): string {
  const rows = targets
    .filter(({ measured }) => isMeasured(measured))
    .map((target) => {
      const { name, measured, unit = '×' } = target
      const [goal, met] =
        'atMost' in target
          ? [`at most ${formatNumber(target.atMost)}`, measured <= target.atMost]
          : [`at least ${formatNumber(target.atLeast)}`, measured >= target.atLeast]
      return [name, goal + unit, formatNumber(measured) + unit, met ? 'met' : '**missed**']
    })
  return renderGrid('Targets', ['Target', 'Goal', 'Measured', 'Result'], ['---', '---', '--:', '---'], rows)
}

function renderGrid(
  title: string,
  columns: readonly string[],
  alignments: string[],
  rows: string[][],
): string {
  if (rows.length === 0) return ''
  const lines = [columns, alignments, ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  return [`### ${title}`, '', ...lines].join('\n')
}
