import { checkBytes } from '../../../bits/limits.js'
import type { WriteInPlace } from '../../../runtime/direct.js'

// This runs in a standalone module: the two ways in which a flat codec's `encode` gets memory to write to.

/** Gives the bytes of a value. `measure` gives their count or throws the value's issue, and is slow. */
export type Encoder = (
  write: WriteInPlace,
  measure: (value: unknown, maxBytes: number) => number,
) => (value: unknown, maxBytes: number) => Uint8Array<ArrayBuffer>

/** For messages of one size. */
export function exactly(size: number): Encoder {
  return (write, measure) => (value, maxBytes) => {
    const bytes = new Uint8Array(size)
    try {
      checkBytes(write(value, bytes, 0), maxBytes)
    } catch {
      measure(value, maxBytes)
      write(value, bytes, 0)
    }
    return bytes
  }
}

const MAX_SPARE_BYTES = 2 ** 20
let spare: Uint8Array<ArrayBuffer> | undefined

/** For messages whose size depends on the value. */
export const throughSpare: Encoder = (write, measure) => (value, maxBytes) => {
  let bytes = spare ?? new Uint8Array(1024)
  // A getter of the value may encode too.
  spare = undefined
  let size
  try {
    checkBytes((size = write(value, bytes, 0)), maxBytes)
  } catch {
    size = write(value, (bytes = new Uint8Array(measure(value, maxBytes) * 2)), 0)
  } finally {
    if (bytes.length <= MAX_SPARE_BYTES) spare = bytes
  }
  if (size > 64) return bytes.slice(0, size)
  const copy = new Uint8Array(size)
  while (size--) copy[size] = bytes[size]!
  return copy
}
