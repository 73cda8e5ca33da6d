// Like the definitions, this also runs in browsers and workers, which have no `Buffer`.
import type { Definition } from './definition.js'

export const hexOf = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')

export const payloadsOf = (definition: Definition) => definition.write().map(hexOf)

export const bytesOf = (payloads: string[]) =>
  payloads.map((hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16)))
