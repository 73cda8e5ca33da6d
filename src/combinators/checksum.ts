import { demand, demandOneOf, fail, show } from '../bits/fault.js'
import { hex } from '../bits/hex.js'
import { isUint8Array } from '../bits/input.js'
import { markRest } from '../bits/limits.js'
import type { ReadCursor } from '../bits/reader.js'
import { overwrite, putZeros } from '../bits/writer.js'
import { skipPadding } from '../codecs/fillers.js'
import { u32 } from '../codecs/integers.js'
import { writeApart } from '../runtime/aside.js'
import type { ReadStep, WriteStep } from '../runtime/backend.js'
import type { AnyCodec, Codec, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { bytesAt } from '../runtime/look-back.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { demandType, knownOptions } from '../runtime/options.js'
import { sameBits } from '../runtime/same.js'
import { backendOf } from '../runtime/warming.js'
import type { ChecksummedNode } from '../schema/frames.js'
import { extentOf, fixedBitsOf, measureChecksummed } from '../schema/measure.js'
import { readBlock, writeBlock } from './block.js'
import { crc32 } from './crc32.js'

/** Settings for {@link checksummed}. */
export interface ChecksumOptions<Sum = number> {
  /** A pure function, which must neither change nor keep the bytes. Default: `crc32`. */
  readonly compute?: ((bytes: Uint8Array) => Sum) | undefined
  /** The codec of the checksum, of a fixed size. Default: `u32`. */
  readonly sum?: Codec<Sum> | undefined
  /** On which side of the content the checksum is. Default: `'after'`. */
  readonly position?: 'before' | 'after' | undefined
  /** Stands for `compute` in descriptions and fingerprints. Default: `'crc32'`, or else `'custom'`. */
  readonly name?: string | undefined
}

/**
 * Content, padded with zeros to whole bytes, and a checksum of those bytes. The checksum is no part of the
 * value: encoding computes it, and decoding fails with `checksum_mismatch` if it differs.
 *
 * @example const Save = checksummed(struct({ gold: u32, name: string() })) // 32 bits more
 */
export function checksummed<C extends AnyCodec, Sum = number>(
  codec: C,
  options: ChecksumOptions<Sum> = {},
): Wrapped<C> {
  knownOptions(options, 'checksummed', ['compute', 'sum', 'position', 'name'])
  const { compute = crc32, position = 'after', name = compute === crc32 ? 'crc32' : 'custom' } = options
  const child = nodeOf(codec, 'checksummed')
  const sum = nodeOf(options.sum ?? u32, 'checksummed', 'sum')
  const sumBits = fixedBitsOf(sum)
  demand(sumBits, 'checksummed', 'sum must have a fixed size')
  demand(
    compute !== crc32 || sumBits >= 32,
    'checksummed',
    `a CRC-32 does not fit in ${sumBits} bits: give compute too`,
  )
  demand(typeof compute === 'function', 'checksummed', 'compute must be a function')
  demandOneOf('checksummed', 'position', position, ['before', 'after'])
  demandType('checksummed', 'name', name, 'string')
  const settings = { name, compute, sum, position }
  return wrapCodec(codec, runBy(CHECKSUMMED, { kind: 'frame', frame: 'checksummed', child, ...settings }))
}

const CHECKSUMMED = /* @__PURE__ */ frameEngine<ChecksummedNode>(
  measureChecksummed,
  ({ child, compute, sum, position }) => {
    const leads = position === 'before'
    const sumBits = fixedBitsOf(sum)!
    const same = sameBits(sum)
    const { greedy } = extentOf(child)
    const readSum = (reader: ReadCursor): unknown => backendOf(reader).readerOf(sum, 'checksum')(reader)
    return {
      write(writer, value, writeChild) {
        if (leads) putZeros(writer, sumBits)
        const start = writer.position
        // A reader can stop `'rest'` content short of the checksum only if the definition shows that the content takes
        // the rest.
        let restLimit = 0
        const writeContent: WriteStep = () => {
          writeChild(writer, value)
          restLimit = writer.restLimit
        }
        const bits = writeBlock(writer, value, writeContent, 8)
        const computed = compute(bytesAt(writer, start, bits / 8))
        if (!leads) backendOf(writer).writerOf(sum, 'checksum')(writer, computed)
        else
          writeApart(sum, computed, writer, (aside) =>
            overwrite(writer, start - sumBits, aside.bytes, sumBits),
          )
        if (greedy) markRest(writer, 8)
        else writer.restLimit ||= restLimit
      },
      read(reader, readChild) {
        const leading = leads ? readSum(reader) : undefined
        const start = reader.position
        const value = greedy
          ? readAllBut(reader, leads ? 0 : sumBits, readChild)
          : readPadded(reader, readChild)
        const end = reader.position
        const stored = leads ? leading : readSum(reader)
        if (greedy) markRest(reader, 8)
        const computed = compute(bytesAt(reader, start, (end - start) / 8))
        if (same(computed, stored, reader)) return value
        const reason = `the checksum is ${showSum(stored)}, but the content gives ${showSum(computed)}`
        return fail('checksum_mismatch', reason, leads ? start - sumBits : end)
      },
    }
  },
)

function readPadded(reader: ReadCursor, readChild: ReadStep): unknown {
  const { origin } = reader
  reader.origin = reader.position
  const value = readChild(reader)
  skipPadding(reader, reader.gapTo(8), true)
  reader.origin = origin
  return value
}

/** Reads with the end of the block moved in, so that `'rest'` content does not swallow the checksum after it. */
function readAllBut(reader: ReadCursor, keptBits: number, readChild: ReadStep): unknown {
  reader.need(keptBits)
  const bits = Math.floor((reader.remainingBits - keptBits) / 8) * 8
  return readBlock(reader, bits, readChild, (left) => skipPadding(reader, left, true))
}

function showSum(sum: unknown): string {
  if (isUint8Array(sum)) return hex(sum, '')
  return (typeof sum === 'number' || typeof sum === 'bigint') && sum >= 0
    ? `0x${sum.toString(16)}`
    : show(sum)
}
