import { counted, demand, demandInteger, demandOneOf, fail } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import type { BitWriter } from '../bits/writer.js'
import { skipPadding } from '../codecs/fillers.js'
import { varuint } from '../codecs/integers.js'
import { knownOptions } from '../codecs/options.js'
import { prefixOf } from '../codecs/sizing.js'
import { writeAside } from '../core/aside.js'
import { backendOf, LENGTH } from '../core/backend.js'
import type { AnyCodec, Codec, Wrapped } from '../core/codec.js'
import { FRAME } from '../core/engines.js'
import { extentOf, fixedExtent, prefixExtent, repetition, sequence } from '../core/extent.js'
import { checkLength, writeLength } from '../core/length.js'
import { nodeOf, wrapCodec } from '../core/make.js'
import type { ReadStep, WriteStep } from '../core/node.js'

/** Settings for a sized block. */
export interface BlockOptions {
  /**
   * What to do with content that the codec leaves unread. `'skip'` lets an old reader pass over fields that a
   * newer writer appended. Default: `'fail'`.
   */
  readonly trailing?: 'fail' | 'skip' | undefined
}

/** Settings for {@link lengthPrefixed}. */
export interface LengthPrefixedOptions extends BlockOptions {
  /** The codec of the length. Default: `varuint`. */
  readonly length?: Codec<number> | undefined
  /** What the length counts. Content is padded with zeros to whole units. Default: `'bytes'`. */
  readonly unit?: 'bytes' | 'bits' | undefined
}

/**
 * A block: its length, filled in once the content is written, then the content. The content cannot read past
 * the block, `'rest'` ends with it, and `align` counts from its start.
 *
 * @example const Section = lengthPrefixed(Inventory, { length: u32, trailing: 'skip' })
 */
export function lengthPrefixed<C extends AnyCodec>(
  codec: C,
  options: LengthPrefixedOptions = {},
): Wrapped<C> {
  const { length = varuint, unit = 'bytes' } = knownOptions(options, 'lengthPrefixed', [
    'length',
    'unit',
    'trailing',
  ])
  demandOneOf('lengthPrefixed', 'unit', unit, ['bytes', 'bits'])
  const skips = skipsTrailing(options, 'lengthPrefixed')
  const child = nodeOf(codec, 'lengthPrefixed')
  const prefix = prefixOf(length, 'lengthPrefixed')
  const reserved = extentOf(prefix).minBits
  const unitBits = unit === 'bytes' ? 8 : 1
  return wrapCodec(codec, {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'lengthPrefixed', unit, skipsTrailing: skips, parts: { length: prefix } },
    child,
    extent({ minBits, maxBits, exact }) {
      const most = skips ? Infinity : Math.ceil(maxBits / unitBits)
      const content = repetition(fixedExtent(unitBits), Math.ceil(minBits / unitBits), most)
      return { ...sequence(prefixExtent(prefix, most), content), exact }
    },
    write(writer, value, writeChild) {
      const start = writer.position
      writer.putZeros(reserved)
      const bits = writeBlock(writer, value, writeChild, unitBits)
      const fill: WriteStep = (_, units) =>
        writeAside(prefix, units, writer, (aside) => {
          if (aside.position === reserved) writer.overwrite(start, aside.bytes, reserved)
          else widenPrefix(writer, start, aside, bits)
        })
      writeLength(fill, writer, bits / unitBits)
    },
    read(reader, readChild) {
      const units = checkLength(backendOf(reader).readerOf(prefix, LENGTH)(reader), 'unit', Infinity)
      return readBlock(reader, units * unitBits, readChild, (left) => {
        if (skips || left < unitBits) return
        fail(
          'trailing_data',
          `${counted(Math.floor(left / unitBits), unit.slice(0, -1))} left over in the block`,
          reader.position,
        )
      })
    },
  })
}

/**
 * A block of exactly `byteLength` bytes, filled up with zeros. Larger content is `wrong_length`, and a filling
 * that is not zeros is `invalid_value` unless it is skipped.
 *
 * @example const Slot = fixedSize(string({ length: 'terminated' }), 32, { trailing: 'skip' })
 */
export function fixedSize<C extends AnyCodec>(
  codec: C,
  byteLength: number,
  options: BlockOptions = {},
): Wrapped<C> {
  demandInteger('fixedSize', 'the size', byteLength, 0)
  const skips = skipsTrailing(knownOptions(options, 'fixedSize', ['trailing']), 'fixedSize')
  const child = nodeOf(codec, 'fixedSize')
  demand(
    extentOf(child).minBits <= byteLength * 8,
    'fixedSize',
    `the content never fits in ${counted(byteLength, 'byte')}`,
  )
  // Content that reads to the end would take the filling for its own.
  const mustFill = extentOf(child).greedy
  return wrapCodec(codec, {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'fixedSize', byteLength, skipsTrailing: skips },
    child,
    extent: ({ exact }) => fixedExtent(byteLength * 8, exact),
    write(writer, value, writeChild) {
      const size = writeBlock(writer, value, writeChild, 8) / 8
      if (size > byteLength || (mustFill && size < byteLength)) {
        fail('wrong_length', `the content takes ${counted(size, 'byte')} in a block of ${byteLength}`)
      }
      writer.putZeros((byteLength - size) * 8)
    },
    read: (reader, readChild) =>
      readBlock(reader, byteLength * 8, readChild, (left) => skipPadding(reader, left, !skips)),
  })
}

function skipsTrailing({ trailing = 'fail' }: BlockOptions, caller: string): boolean {
  demandOneOf(caller, 'trailing', trailing, ['fail', 'skip'])
  return trailing === 'skip'
}

/** @internal Writes content padded to whole units, with alignment counted from its start. Gives its bits. */
export function writeBlock(
  writer: BitWriter,
  value: unknown,
  writeChild: WriteStep,
  unitBits: number,
): number {
  const { origin, position } = writer
  writer.origin = position
  writeChild(writer, value)
  writer.putZeros(writer.gapTo(unitBits))
  writer.origin = origin
  return writer.position - position
}

/** Moves the `contentBits` at the writer's end up, behind a prefix that outgrew the room kept for it. */
function widenPrefix(writer: BitWriter, start: number, prefix: BitWriter, contentBits: number): void {
  const from = writer.position - contentBits
  const content = new Uint8Array(writer.bytes.subarray(Math.floor(from / 8), Math.ceil(writer.position / 8)))
  writer.rewind(start)
  writer.putBits(prefix.bytes, 0, prefix.position)
  writer.putBits(content, from % 8, contentBits)
}

/** @internal Reads content that is confined to the next `bits` bits. `checkRest` gets the count left unread. */
export function readBlock(
  reader: BitReader,
  bits: number,
  readChild: ReadStep,
  checkRest: (left: number) => void,
): unknown {
  reader.need(bits)
  const { origin, end, position } = reader
  reader.origin = position
  reader.end = position + bits
  try {
    const value = readChild(reader)
    checkRest(reader.remainingBits)
    reader.position = reader.end
    return value
  } catch (thrown) {
    // The block is all here, so more input would not help.
    reader.wanted = -Infinity
    throw thrown
  } finally {
    reader.origin = origin
    reader.end = end
  }
}
