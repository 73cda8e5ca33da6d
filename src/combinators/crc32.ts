import { demand, show } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import { noOptions } from '../runtime/options.js'

const POLYNOMIAL = 0xedb88320

let tables: Int32Array | undefined

/**
 * The CRC-32 of PNG, zip and gzip, from 0 to 2^32 − 1. Give the result for earlier bytes as `previous` to
 * continue it.
 *
 * @example crc32(new TextEncoder().encode('123456789')) // 0xcbf43926
 */
export function crc32(bytes: Uint8Array, previous = 0): number {
  if (!isUint8Array(bytes)) demand(false, 'crc32', `expected a Uint8Array, got ${show(bytes)}`)
  noOptions('crc32', previous)
  const table = (tables ??= buildTables())
  let crc = ~previous
  let at = 0
  // Four lookups that do not wait for each other take little longer than one.
  for (; at + 4 <= bytes.length; at += 4) {
    crc =
      table[768 + ((crc ^ bytes[at]!) & 0xff)]! ^
      table[512 + (((crc >>> 8) ^ bytes[at + 1]!) & 0xff)]! ^
      table[256 + (((crc >>> 16) ^ bytes[at + 2]!) & 0xff)]! ^
      table[(crc >>> 24) ^ bytes[at + 3]!]!
  }
  for (; at < bytes.length; at++) crc = table[(crc ^ bytes[at]!) & 0xff]! ^ (crc >>> 8)
  return ~crc >>> 0
}

/** Entry 256 × k + b is the remainder of the byte b followed by k zero bytes. */
function buildTables(): Int32Array {
  const table = new Int32Array(1024)
  for (let entry = 0; entry < table.length; entry++) {
    let crc = entry < 256 ? entry : table[entry - 256]!
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0)
    table[entry] = crc
  }
  return table
}
