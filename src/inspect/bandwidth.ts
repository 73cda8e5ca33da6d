import { counted, demand } from '../bits/fault.js'
import type { BandwidthReport } from '../replication/world/index.js'
import { noOptions } from '../runtime/options.js'
import { printable } from './printable.js'
import { formatTable, percent } from './table.js'

/**
 * A link's bytes by component and field, as a table for the terminal with the largest first.
 *
 * @example
 * link.measureBandwidth(true)
 * // …some ticks later
 * console.log(formatBandwidth(link.bandwidth()))
 */
export function formatBandwidth(report: BandwidthReport | undefined): string {
  noOptions('formatBandwidth', arguments[1])
  demand(report, 'formatBandwidth', 'there is no report: call link.measureBandwidth(true) first')
  const { ticks, packets, totalBits, overheadBits, components, messages } = report
  const row = (label: string, count: number, bits: number): string[] => [
    printable(label),
    `${count}`,
    (bits / 8).toFixed(1),
    (bits / 8 / Math.max(ticks, 1)).toFixed(2),
    percent(bits / Math.max(totalBits, 1)),
  ]
  const componentGroups = components.map(({ name, records, overheadBits, fields }) => {
    const parts = largestFirst([...fields, { name: '(headers)', count: records, bits: overheadBits }])
    const bits = parts.reduce((sum, part) => sum + part.bits, 0)
    return {
      bits,
      rows: [row(name, records, bits), ...parts.map((part) => row(`  ${part.name}`, part.count, part.bits))],
    }
  })
  const otherGroups = [
    ...messages.map((message) => ({ ...message, name: `${message.name} (message)` })),
    { name: '(packet overhead)', count: packets, bits: overheadBits },
  ].map(({ name, count, bits }) => ({ bits, rows: [row(name, count, bits)] }))
  const rows = largestFirst([...componentGroups, ...otherGroups]).flatMap((group) => group.rows)
  const table = formatTable(['part', 'sent>', 'bytes>', 'a tick>', 'share>'], rows)
  return `${table}\n${counted(totalBits / 8, 'byte')} in ${counted(packets, 'packet')} over ${counted(ticks, 'tick')}`
}

function largestFirst<T extends { readonly bits: number }>(parts: readonly T[]): T[] {
  return parts.filter(({ bits }) => bits > 0).sort((a, b) => b.bits - a.bits)
}
