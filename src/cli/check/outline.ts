import type { Layout } from '../../replication/versioning/index.js'

/** One part of a layout, for people to read. */
export interface OutlineRow {
  readonly path: string
  readonly type: string
  /** Such as `bits=8 min=1`. */
  readonly settings: readonly string[]
}

type Part = Readonly<Record<string, unknown>>

/** A row for each part of a layout, in wire order. Every setting is in some row. */
export function outline(layout: Layout, path = '', inherited: readonly string[] = []): OutlineRow[] {
  const { type, ...rest } = layout
  const settings = [...inherited]
  const rows: OutlineRow[] = [{ path, type, settings }]
  for (const [key, value] of Object.entries(rest)) {
    if (isLayout(value)) rows.push(...outline(value, path + stepFor(key)))
    else if (key === 'versions' && !Array.isArray(value))
      for (const [version, each] of Object.entries(value as Record<string, Layout>))
        rows.push(...outline(each, `${path}(version ${version})`))
    else if (
      Array.isArray(value) &&
      value.every((item) => isLayout(item) || isLayout((item as Part)?.layout))
    )
      value.forEach((item: Part, index) => rows.push(...outlineMember(item, path, index)))
    else if (key === 'values')
      for (const { code, value: name } of value as readonly Part[])
        rows.push({ path: `${path}(code ${String(code)})`, type: JSON.stringify(name), settings: [] })
    else settings.push(setting([key, value]))
  }
  return rows
}

/** A struct's field, a union's case or a tuple's item. */
function outlineMember(member: Part, path: string, index: number): OutlineRow[] {
  if (isLayout(member)) return outline(member, `${path}[${index}]`)
  const { key, case: name, layout, ...settings } = member
  const step = key === undefined ? `(case ${String(name ?? 'otherwise')})` : `${path && '.'}${String(key)}`
  return outline(layout as Layout, path + step, Object.entries(settings).map(setting))
}

function stepFor(key: string): string {
  if (key === 'layout') return ''
  return key === 'item' ? '[]' : `(${key})`
}

function setting([key, value]: readonly [string, unknown]): string {
  return `${key}=${JSON.stringify(value)}`
}

export function isLayout(value: unknown): value is Layout {
  return typeof (value as Layout | null | undefined)?.type === 'string'
}

export function formatRow({ path, type, settings }: OutlineRow): string {
  return [`${path || '(the whole)'}:`, type, ...[...settings].sort()].join(' ')
}
