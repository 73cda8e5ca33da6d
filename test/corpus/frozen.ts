import { hexOf } from './payloads.js'

/** A value as JSON that tells apart what JSON itself does not: −0, NaN, bigints, bytes, collections, classes. */
export function frozen(value: unknown): unknown {
  if (value === undefined) return { $: 'undefined' }
  if (typeof value === 'bigint') return { $: `${value}n` }
  if (Object.is(value, -0)) return { $: '-0' }
  if (typeof value === 'number' && !Number.isFinite(value)) return { $: String(value) }
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(frozen)
  if (value instanceof Uint8Array) return { $: 'Uint8Array', hex: hexOf(value) }
  if (value instanceof Map || value instanceof Set)
    return { $: value.constructor.name, items: frozen([...value]) }
  const fields = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, frozen(field)]))
  return Object.getPrototypeOf(value) === Object.prototype ? fields : { $: value.constructor.name, fields }
}
