import { counted, demand, demandInteger, demandOneOf, fail } from '../bits/fault.js'
import { checkRest } from '../bits/limits.js'
import type { ReadCursor } from '../bits/reader.js'
import { overwrite, putBits, putZeros, type WriteCursor } from '../bits/writer.js'
import { skipPadding } from '../codecs/fillers.js'
import { varuint } from '../codecs/integers.js'
import { prefixOf } from '../codecs/sizing.js'
import { writeApart } from '../runtime/aside.js'
import { LENGTH, type ReadStep, type WriteStep } from '../runtime/backend.js'
import type { AnyCodec, Codec, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { writeLength } from '../runtime/interpreter/counts.js'
import { nodeOf, wrapCodec } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { draftOf } from '../runtime/space.js'
import { backendOf } from '../runtime/warming.js'
import { hasFreePointer } from '../schema/children.js'
import { checkLength } from '../schema/codes.js'
import { fixedExtent } from '../schema/extent.js'
import type { FixedSizeNode, LengthPrefixedNode } from '../schema/frames.js'
import { extentOf, measureLengthPrefixed } from '../schema/measure.js'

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
  options: Omit<LengthPrefixedOptions, 'length'> & {
    readonly length?: Codec<number> | Codec<bigint> | undefined
  } = {},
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
  // The length is written after the content but read before it, which would upset the order of pointers in a kept
  // layout.
  demand(!hasFreePointer(prefix), 'lengthPrefixed', 'a length behind a pointer needs withLengths')
  const unitBits = unit === 'bytes' ? 8 : 1
  return wrapCodec(
    codec,
    runBy(LENGTH_PREFIXED, {
      kind: 'frame',
      frame: 'lengthPrefixed',
      child,
      prefix,
      unitBits,
      skipsTrailing: skips,
    }),
  )
}

const LENGTH_PREFIXED = /* @__PURE__ */ frameEngine<LengthPrefixedNode>(
  measureLengthPrefixed,
  ({ prefix, unitBits, skipsTrailing }) => {
    const reserved = extentOf(prefix).minBits
    // Whole bytes can be written over without touching their neighbours.
    const isInBytes = prefix.kind === 'int' && reserved % 8 === 0
    return {
      write(writer, value, writeChild) {
        const start = writer.position
        putZeros(writer, reserved)
        const bits = writeBlock(writer, value, writeChild, unitBits)
        const fill: WriteStep = (_, units) => {
          const end = writer.position
          if (isInBytes && start % 8 === 0) {
            writer.position = start
            backendOf(writer).writerOf(prefix)(writer, units)
            writer.position = end
          } else
            writeApart(prefix, units, writer, (apart) => {
              if (apart.position === reserved) overwrite(writer, start, apart.bytes, reserved)
              else widenPrefix(writer, start, apart, bits)
            })
        }
        writeLength(fill, writer, bits / unitBits)
      },
      read(reader, readChild) {
        const units = checkLength(backendOf(reader).readerOf(prefix, LENGTH)(reader), 'unit', Infinity)
        return readBlock(reader, units * unitBits, readChild, (left) => {
          if (skipsTrailing || left < unitBits) return
          const unread = counted(Math.floor(left / unitBits), unitBits === 8 ? 'byte' : 'bit')
          fail('trailing_data', `${unread} left over in the block`, reader.position)
        })
      },
    }
  },
)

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
  return wrapCodec(
    codec,
    runBy(FIXED_SIZE, { kind: 'frame', frame: 'fixedSize', child, byteLength, skipsTrailing: skips }),
  )
}

const FIXED_SIZE = /* @__PURE__ */ frameEngine<FixedSizeNode>(
  ({ byteLength, child }) => fixedExtent(byteLength * 8, child.extent.exact),
  ({ child, byteLength, skipsTrailing }) => ({
    write(writer, value, writeChild) {
      const end = writer.position + byteLength * 8
      let mustFill = extentOf(child).greedy
      const writeContent: WriteStep = () => {
        writeChild(writer, value)
        // A `'rest'` codec would read the padding as content, unless there is less than one of its units.
        mustFill ||= writer.restLimit > 0 && end >= writer.restLimit
        // The deferred checks must see the padding, as a reader will.
        if (writer.deferredChecks && !mustFill) putZeros(writer, Math.max(end - writer.position, 0))
      }
      const size = writeBlock(writer, value, writeContent, 8) / 8
      if (size > byteLength || (mustFill && size < byteLength)) {
        fail('wrong_length', `the content takes ${counted(size, 'byte')} in a block of ${byteLength}`)
      }
      putZeros(writer, (byteLength - size) * 8)
    },
    read: (reader, readChild) =>
      readBlock(reader, byteLength * 8, readChild, (left) => skipPadding(reader, left, !skipsTrailing)),
  }),
)

/** @internal */
export function skipsTrailing({ trailing = 'fail' }: BlockOptions, caller: string): boolean {
  demandOneOf(caller, 'trailing', trailing, ['fail', 'skip'])
  return trailing === 'skip'
}

/** @internal Writes content padded to whole units, with alignment counted from its start. Gives its bits. */
export function writeBlock(
  writer: WriteCursor,
  value: unknown,
  writeChild: WriteStep,
  unitBits: number,
): number {
  const { origin, position, restLimit } = writer
  writer.origin = position
  writer.restLimit = 0
  writeChild(writer, value)
  putZeros(writer, writer.gapTo(unitBits))
  checkRest(writer, writer.position)
  writer.deferredChecks?.settle(position, writer.position)
  writer.restLimit = restLimit
  writer.origin = origin
  return writer.position - position
}

/** Moves the `contentBits` at the writer's end up, behind a prefix that outgrew the room kept for it. */
function widenPrefix(writer: WriteCursor, start: number, prefix: WriteCursor, contentBits: number): void {
  const from = writer.position - contentBits
  const content = new Uint8Array(writer.bytes.subarray(Math.floor(from / 8), Math.ceil(writer.position / 8)))
  writer.rewind(start)
  putBits(writer, prefix.bytes, 0, prefix.position)
  const { writer: holding, pointers = [] } = draftOf(writer)?.holder ?? {}
  if (holding === writer)
    for (let at = pointers.length - 1; at >= 0 && pointers[at]!.position >= from; at--)
      pointers[at]!.position += writer.position - from
  putBits(writer, content, from % 8, contentBits)
}

/** @internal Reads content that is confined to the next `bits` bits. `checkUnread` gets the count left unread. */
export function readBlock(
  reader: ReadCursor,
  bits: number,
  readChild: ReadStep,
  checkUnread: (left: number) => void,
): unknown {
  reader.need(bits)
  const { origin, end, position, restLimit } = reader
  reader.origin = position
  reader.end = position + bits
  try {
    const value = readChild(reader)
    checkUnread(reader.remainingBits)
    reader.position = reader.end
    return value
  } catch (thrown) {
    // The block is all here, so more input would not help.
    reader.wanted = -Infinity
    throw thrown
  } finally {
    reader.origin = origin
    reader.end = end
    reader.restLimit = restLimit
  }
}
