import type { BitCursor } from '../bits/cursor.js'
import { demand, demandInteger, fail } from '../bits/fault.js'
import { hex } from '../bits/hex.js'
import { takeBytes, type ReadCursor } from '../bits/reader.js'
import { sameBytes } from '../bits/runs.js'
import { putBits, putZeros } from '../bits/writer.js'
import type { FillerCodec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { fillerCodec } from '../runtime/make.js'
import { demandType, knownOptions, noOptions } from '../runtime/options.js'
import { fixedExtent, repetition } from '../schema/extent.js'
import type { MagicNode, PaddingNode } from '../schema/node.js'
import { unsignedNode } from './integers.js'
import { tableNode } from './tables.js'

/** Settings for {@link padding} and {@link align}. */
export interface PaddingOptions {
  /**
   * Refuse bits that are not zero, since they would be lost on saving. With `false` they are passed over.
   * To keep them, use `bits` or `bytes` instead. Default: `true`.
   */
  readonly strict?: boolean | undefined
}

/**
 * Fixed bytes that mark a format, given as numbers or as Latin-1 text. Other bytes are `invalid_value`.
 *
 * @example const Wave = struct({ riff: magic('RIFF'), size: u32 }) // { size: number }
 */
export function magic(signature: string | ArrayLike<number>): FillerCodec {
  noOptions('magic', arguments[1])
  const given =
    typeof signature === 'string'
      ? Array.from(signature, (char) => char.codePointAt(0)!)
      : Array.from(signature)
  const areBytes = given.length > 0 && given.every((byte) => (byte & 0xff) === byte)
  demand(areBytes, 'magic', 'give at least one byte, as numbers from 0 to 255 or as Latin-1 text')
  return fillerCodec(runBy(MAGIC, { kind: 'magic', bytes: Uint8Array.from(given) }))
}

const MAGIC: Engine<MagicNode> = {
  measure: ({ bytes }) => fixedExtent(bytes.length * 8),
  writer: (node) => (writer) => putBits(writer, node.bytes, 0, node.bytes.length * 8),
  reader: (node) => (reader) => {
    const found = takeBytes(reader, node.bytes.length)
    if (sameBytes(found, node.bytes)) return undefined
    return fail('invalid_value', `expected the magic bytes ${hex(node.bytes)}, read ${hex(found)}`)
  },
}

/**
 * So many zero bits.
 *
 * @example const Flags = struct({ alive: bool, unused: padding(7) }) // { alive: boolean }
 */
export function padding(bits: number, options: PaddingOptions = {}): FillerCodec {
  const { strict = true } = knownOptions(options, 'padding', ['strict'])
  demandType('padding', 'strict', strict, 'boolean')
  demandInteger('padding', 'bits', bits, 0)
  if (strict && bits <= 53) return fillerCodec(tableNode(unsignedNode(bits), [undefined], [0]))
  return fillerCodec(runBy(PADDING, { kind: 'padding', bits, strict }))
}

/**
 * Zero bits up to the next multiple of `bits`, counted from the start of the message or of the sized block.
 *
 * @example const Packet = struct({ kind: bits(3), gap: align(), body: bytes() })
 */
export function align(bits = 8, options: PaddingOptions = {}): FillerCodec {
  const { strict = true } = knownOptions(options, 'align', ['strict'])
  demandType('align', 'strict', strict, 'boolean')
  demandInteger('align', 'bits', bits, 1)
  return fillerCodec(runBy(PADDING, { kind: 'align', bits, strict }))
}

const PADDING: Engine<PaddingNode> = {
  measure: ({ kind, bits }) =>
    kind === 'align' ? repetition(fixedExtent(1), 0, bits - 1) : fixedExtent(bits),
  writer: (node) => (writer) => putZeros(writer, paddingAt(node, writer)),
  reader: (node) => (reader) => skipPadding(reader, paddingAt(node, reader), node.strict),
}

function paddingAt({ kind, bits }: PaddingNode, cursor: BitCursor): number {
  return kind === 'align' ? cursor.gapTo(bits) : bits
}

/** @internal */
export function skipPadding(reader: ReadCursor, bits: number, strict: boolean): undefined {
  if (!strict) return void reader.skip(bits)
  const start = reader.position
  reader.need(bits)
  for (let left = bits; left > 0; left -= 32) {
    if (reader.take(Math.min(left, 32)) !== 0) fail('invalid_value', 'the padding is not all zeros', start)
  }
}
