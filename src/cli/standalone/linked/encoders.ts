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

interface Memory {
  readonly bytes: Uint8Array
  /** A view of each small length. Copying one is far quicker than `slice` or a loop. */
  readonly prefixes: Uint8Array[]
}

const MAX_SPARE_BYTES = 2 ** 20
let spare: Memory | undefined

function memoryOf(size: number): Memory {
  return { bytes: new Uint8Array(size), prefixes: [] }
}

/** For messages whose size depends on the value. */
export const throughSpare: Encoder = (write, measure) => (value, maxBytes) => {
  let memory = spare ?? memoryOf(512)
  // A getter of the value may encode too.
  spare = undefined
  let size
  try {
    checkBytes((size = write(value, memory.bytes, 0)), maxBytes)
  } catch {
    memory = memoryOf(measure(value, maxBytes) * 2)
    size = write(value, memory.bytes, 0)
  } finally {
    if (memory.bytes.length <= MAX_SPARE_BYTES) spare = memory
  }
  const { bytes, prefixes } = memory
  return size > 512 ? bytes.slice(0, size) : new Uint8Array((prefixes[size] ??= bytes.subarray(0, size)))
}
