import { wrongType } from '../fault.js'
import type { TextConversion } from './encoding.js'

// Converts a whole string to and from a byte array, for codecs that search the bytes for the end of the text.

export function encodeText(encoding: TextConversion, text: unknown): Uint8Array {
  if (typeof text !== 'string') return wrongType('a string', text)
  const packed = encoding.pack?.(text) ?? text
  const bytes = new Uint8Array(encoding.measure(packed) * encoding.unitBytes)
  encoding.encode(packed, bytes, 0, bytes.length)
  return bytes
}

export function decodeText(encoding: TextConversion, bytes: Uint8Array): string {
  const packed = encoding.decode(bytes, 0, bytes.length)
  return encoding.unpack?.(packed) ?? packed
}
