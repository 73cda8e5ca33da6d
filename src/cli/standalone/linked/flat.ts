import { demand, fail, Fault, isFault, show } from '../../../bits/fault.js'
import { asBytes, type BytesLike } from '../../../bits/input.js'
import { CodecError, type CodecIssue, type Path } from '../../../bits/issue.js'
import { checkBytes } from '../../../bits/limits.js'
import { MAX_BYTES } from '../../../bits/options.js'
import { MAX_DIRECT_OFFSET } from '../../../compiler/routines.js'
import type { BitReaderOptions } from '../../../runtime/bit-reader.js'
import type { ReadWhole, WriteInPlace } from '../../../runtime/direct.js'
import { left, right } from '../../../runtime/either.js'
import type { Check, Probe } from './checks.js'
import type { Encoder } from './encoders.js'
import type { StandaloneCodec } from './precompiled.js'

// This runs in a standalone module, and is written for size. A flat codec is two compiled functions, which only know
// that they failed. To explain a failure, it checks each of its parts in turn on a probe.

/** A field, or a struct just before its fields. */
export type Part = readonly [path: Path, write: Check, read: Check]

/** `ignoresEndian` says that the codec has the same bytes in either byte order. */
export function flatCodec(
  write: WriteInPlace,
  read: ReadWhole,
  encoder: Encoder,
  parts: readonly Part[],
  ignoresEndian: boolean,
): StandaloneCodec<unknown> {
  /** Gives the position after the last part. `checkSize` sees the count of bytes as it grows. */
  function checkParts(
    bytes: Uint8Array,
    checkSize: (size: number) => void,
    check: (part: Part, probe: Probe) => unknown,
  ): number {
    const probe: Probe = {
      ambient: {},
      bytes,
      position: 0,
      fail,
      need: (bits) => checkSize(Math.ceil((probe.position + bits) / 8)),
      put: (_, bits) => probe.take(bits),
      settle: (count) => (probe.position += count * 8),
      take(bits) {
        probe.need(bits)
        let code = 0
        for (let bit = 0; bit < bits; bit++)
          code |= ((bytes[(probe.position / 8) >>> 0]! >> (probe.position++ & 7)) & 1) << bit
        return code >>> 0
      },
    }
    for (const part of parts) {
      const { position } = probe
      try {
        check(part, probe)
      } catch (thrown) {
        const fault = faultOf(thrown)
        fault.path.unshift(...part[0])
        fault.bitOffset ??= position
        throw fault
      }
    }
    return probe.position
  }

  function measure(value: unknown, maxBytes: number, room = Infinity): number {
    if (room < 0) fail('no_room', 'byteOffset is past the end')
    const bits = checkParts(
      new Uint8Array(),
      (size) => {
        if (size > room) fail('no_room', `needs at least ${size} bytes, but there are ${room}`)
        checkBytes(size, maxBytes)
      },
      ([path, check], probe) =>
        check(
          probe,
          path.reduce((outer, key) => (outer as Record<string, unknown>)[key], value),
        ),
    )
    return Math.ceil(bits / 8)
  }

  function maxBytesOf(options: BitReaderOptions | undefined): number {
    demand(ignoresEndian || options?.endian !== 'big', 'endian', 'wrap the codec in bigEndian')
    return options?.maxBytes ?? MAX_BYTES
  }

  function toValue(input: BytesLike, options: BitReaderOptions | undefined): unknown {
    const maxBytes = maxBytesOf(options)
    const bytes = asBytes(input)
    const room = bytes.length
    checkBytes(room, maxBytes)
    try {
      return read(bytes)
    } catch {
      const end = checkParts(
        bytes,
        (size) => {
          if (size > room) fail('truncated', `needs at least ${size} bytes, but there are ${room}`)
        },
        ([, , check], probe) => check(probe),
      )
      return fail('trailing_data', 'bytes are left over', end)
    }
  }

  const toBytes = encoder(write, measure)
  return {
    encode(value, options) {
      try {
        return toBytes(value, maxBytesOf(options))
      } catch (thrown) {
        throw new CodecError(issueOf(thrown))
      }
    },
    encodeInto(value, target, at = 0, options) {
      demand(Number.isSafeInteger(at) && at >= 0, 'encodeInto', 'byteOffset must be an integer of at least 0')
      try {
        const maxBytes = maxBytesOf(options)
        const bytes = asBytes(target)
        try {
          const size = at > MAX_DIRECT_OFFSET ? write(value, bytes.subarray(at), 0) : write(value, bytes, at)
          checkBytes(size, maxBytes)
          return size
        } catch (thrown) {
          measure(value, maxBytes, bytes.length - at)
          throw thrown
        }
      } catch (thrown) {
        throw new CodecError(issueOf(thrown))
      }
    },
    decode(bytes, options) {
      try {
        return right(toValue(bytes, options))
      } catch (thrown) {
        return left(issueOf(thrown))
      }
    },
    decodeOrThrow(bytes, options) {
      try {
        return toValue(bytes, options)
      } catch (thrown) {
        throw new CodecError(issueOf(thrown))
      }
    },
  }
}

// These two are `toFault` and `toIssue`, less what only users' functions and long paths need.

function faultOf(thrown: unknown): Fault {
  return isFault(thrown)
    ? thrown
    : new Fault('invalid_value', (thrown as Error | undefined)?.message ?? show(thrown))
}

function issueOf(thrown: unknown): CodecIssue {
  const { code, path, reason, bitOffset = 0 } = faultOf(thrown)
  return { code, path, bitOffset, message: path.length > 0 ? `${path.join('.')}: ${reason}` : reason }
}
