import { utf8 } from '../../bits/text/utf8.js'

/** Plain data that survives `JSON.stringify`. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json }

/**
 * @internal 16 hex digits: FNV-1a in 64 bits over the UTF-8 of the JSON, with sorted keys and no spaces.
 * Users store these, so none of that may change.
 */
export function fingerprintOf(json: unknown): string {
  const text = canonical(json)
  const bytes = new Uint8Array(utf8.measure(text))
  utf8.encode(text, bytes, 0, bytes.length)
  // In two halves, since bigints are slow. The prime is 2^40 + 0x1b3.
  let high = 0xcbf29ce4
  let low = 0x84222325
  for (const byte of bytes) {
    const mixed = (low ^ byte) >>> 0
    const product = mixed * 0x1b3
    high = (Math.imul(high, 0x1b3) + (mixed << 8) + Math.floor(product / 2 ** 32)) >>> 0
    low = product >>> 0
  }
  return [high, low].map((half) => half.toString(16).padStart(8, '0')).join('')
}

function canonical(json: unknown): string {
  if (typeof json !== 'object' || json === null) return JSON.stringify(json) ?? 'null'
  if (Array.isArray(json)) return `[${json.map(canonical).join(',')}]`
  const entries = Object.entries(json).filter(([, value]) => value !== undefined)
  entries.sort(([a], [b]) => (a < b ? -1 : 1))
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${canonical(value)}`).join(',')}}`
}
