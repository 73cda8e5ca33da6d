import { tagOf, wrongType } from './fault.js'

/** Bytes to decode: a `Uint8Array` (so a `Buffer`), an `ArrayBuffer` or any other view. */
export type BytesLike = ArrayBufferView | ArrayBufferLike

/** @internal The same memory as a `Uint8Array`. Tags are tested so that other realms' buffers pass. */
export function asBytes(input: BytesLike): Uint8Array {
  if (input instanceof Uint8Array) return input
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
  if (tagOf(input).endsWith('ArrayBuffer')) return new Uint8Array(input)
  return wrongType('a Uint8Array, an ArrayBuffer or a view', input)
}

/** @internal */
export function isUint8Array(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || tagOf(value) === 'Uint8Array'
}
