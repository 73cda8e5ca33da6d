import fc from 'fast-check'
import { tagOf } from '../../bits/fault.js'

/** The random numbers that decide where and how something is damaged. */
export interface Damage {
  readonly place: number
  readonly how: number
}

export function damages(): fc.Arbitrary<Damage[]> {
  const damage = fc.record({ place: fc.nat(), how: fc.nat() })
  return fc.noShrink(fc.noBias(fc.array(damage, { minLength: 3, maxLength: 3 })))
}

/** The message cut short, with a bit flipped, with a few bytes overwritten, and with a byte too many. */
export function damagedBytes(bytes: Uint8Array, { place, how }: Damage): Uint8Array[] {
  const longer = new Uint8Array(bytes.length + 1).fill(how)
  longer.set(bytes)
  if (bytes.length === 0) return [longer]
  const at = place % bytes.length
  const flipped = bytes.slice()
  flipped[at]! ^= 1 << (how & 7)
  const overwritten = bytes.slice().fill([0, 0xff, how >> 8][how % 3]!, at, at + 1 + ((how >> 16) % 8))
  return [bytes.slice(0, at), flipped, overwritten, longer]
}

const MISFITS = [undefined, null, NaN, Infinity, -1, 0.5, 2 ** 32, 2 ** 53, '', '3', '\ud800', true, 1n]

/** A copy of the value with one part changed, so that it most likely does not fit. */
export function damagedValue(value: unknown, { place, how }: Damage): unknown {
  const isLeaf = typeof value !== 'object' || value === null || ArrayBuffer.isView(value)
  const tag = tagOf(value)
  const entries = isLeaf
    ? []
    : Object.entries(tag === 'Map' || tag === 'Set' ? [...(value as Iterable<unknown>)] : value)
  if (isLeaf || entries.length === 0 || place % 7 === 0) return misfit(value, how)
  const entry = entries[Math.floor(place / 7) % entries.length]!
  entry[1] = damagedValue(entry[1], { place: Math.floor(place / 11), how })
  const items = entries.map(([, item]) => item)
  if (Array.isArray(value)) return items
  if (tag === 'Set') return new Set(items)
  if (tag === 'Map') return new Map(items.filter(Array.isArray) as [unknown, unknown][])
  return Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(value))
}

/** A value that probably does not fit. Generated values are often at a limit, so half of these are one step further. */
function misfit(value: unknown, how: number): unknown {
  const step = how & 2 ? 1 : -1
  if (how & 1) {
    if (typeof value === 'number') return value + step
    if (typeof value === 'bigint') return value + BigInt(step)
    if (typeof value === 'string') return `${value}a`
    if (Array.isArray(value)) return step < 0 ? value.slice(1) : [...value, value[0]]
  }
  return [...MISFITS, {}, []][(how >> 2) % (MISFITS.length + 2)]
}
