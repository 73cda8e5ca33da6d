import { demand, fail, toError, toFault, toIssue } from '../../../bits/fault.js'
import { asBytes, type BytesLike } from '../../../bits/input.js'
import type { Path } from '../../../bits/issue.js'
import { checkBytes } from '../../../bits/limits.js'
import { MAX_BYTES, type CodecOptions } from '../../../bits/options.js'
import type { ReadCursor } from '../../../bits/reader.js'
import type { WriteCursor } from '../../../bits/writer.js'
import { MAX_DIRECT_OFFSET } from '../../../compiler/routines.js'
import type { ReadStep, WriteStep } from '../../../runtime/backend.js'
import type { ReadWhole, WriteInPlace } from '../../../runtime/direct.js'
import { left, right } from '../../../runtime/either.js'
import { checkObject } from '../../../schema/codes.js'
import type { StandaloneCodec } from './precompiled.js'

// This runs in a standalone module. In a fixed layout every field's path and offset are known in advance. So a failure
// can be explained by trying the interpreter's step of each field in turn, and the module needs no real cursors.

/** A struct, which has no bits of its own, or a leaf. `checkBits` is there if some bits are no value. */
export type Part = readonly [
  path: Path,
  start: number,
  end: number,
  write: WriteStep,
  checkBits?: (bytes: Uint8Array, start: number) => void,
]

/** A writer that drops what it is given. */
const NOWHERE = { ambient: {}, need() {}, put() {} } as unknown as WriteCursor

/** The `write` of a struct, whose fields are parts of their own. */
export function checkStruct(_: WriteCursor, value: unknown): void {
  checkObject(value)
}

/** The `checkBits` of a leaf that `read` reads. */
export function checkedBy(read: ReadStep): Part[4] {
  return (bytes, position) => {
    const take = (count: number): number => {
      let code = 0
      for (let bit = 0; bit < count; bit++, position++)
        code |= ((bytes[position >> 3]! >> (position & 7)) & 1) << bit
      return code >>> 0
    }
    read({ ...NOWHERE, take } as unknown as ReadCursor)
  }
}

export function fixedCodec(
  bits: number,
  write: WriteInPlace,
  read: ReadWhole,
  parts: readonly Part[],
): StandaloneCodec<unknown> {
  const size = Math.ceil(bits / 8)

  function checkEach(check: (part: Part) => void): void {
    for (const part of parts) {
      try {
        check(part)
      } catch (thrown) {
        const fault = toFault(thrown, part[1])
        fault.path.unshift(...part[0])
        throw fault
      }
    }
  }

  function explainWrite(value: unknown, room: number, maxBytes: number): void {
    checkEach(([path, , end, step]) => {
      const item = path.reduce((outer, key) => (outer as Record<string, unknown>)[key], value)
      // An offset past the buffer's end comes before all that is wrong with the value.
      if (room >= 0) step(NOWHERE, item)
      if (end > room * 8) fail('no_room', `needs ${size} bytes, but there are ${room}`)
      if (end) checkBytes(Math.ceil(end / 8), maxBytes)
    })
  }

  function explainRead(bytes: Uint8Array): void {
    checkEach(([, start, end, , checkBits]) => {
      if (end > bytes.length * 8) fail('truncated', `needs ${size} bytes, but there are ${bytes.length}`)
      checkBits?.(bytes, start)
    })
    fail('trailing_data', `needs ${size} bytes, but there are ${bytes.length}`, bits)
  }

  function writeAt(
    value: unknown,
    target: Uint8Array,
    at: number,
    options: CodecOptions | undefined,
  ): number {
    const maxBytes = options?.maxBytes ?? MAX_BYTES
    try {
      checkBytes(size, maxBytes)
      return write(
        value,
        at > MAX_DIRECT_OFFSET ? target.subarray(at) : target,
        at > MAX_DIRECT_OFFSET ? 0 : at,
      )
    } catch (thrown) {
      explainWrite(value, target.length - at, maxBytes)
      throw thrown
    }
  }

  function toValue(input: BytesLike, options: CodecOptions | undefined): unknown {
    const bytes = asBytes(input)
    checkBytes(bytes.length, options?.maxBytes ?? MAX_BYTES)
    try {
      return read(bytes)
    } catch {
      return explainRead(bytes)
    }
  }

  return {
    encode(value, options) {
      const bytes = new Uint8Array(size)
      try {
        writeAt(value, bytes, 0, options)
      } catch (thrown) {
        throw toError(thrown)
      }
      return bytes
    },
    encodeInto(value, target, byteOffset = 0, options) {
      demand(
        Number.isInteger(byteOffset) && byteOffset >= 0,
        'encodeInto',
        'byteOffset must be an integer of at least 0',
      )
      try {
        return writeAt(value, asBytes(target), byteOffset, options)
      } catch (thrown) {
        throw toError(thrown)
      }
    },
    decode(bytes, options) {
      try {
        return right(toValue(bytes, options))
      } catch (thrown) {
        return left(toIssue(thrown))
      }
    },
    decodeOrThrow(bytes, options) {
      try {
        return toValue(bytes, options)
      } catch (thrown) {
        throw toError(thrown)
      }
    },
  }
}
