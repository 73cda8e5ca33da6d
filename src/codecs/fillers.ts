import { demand, demandInteger, fail } from '../bits/fault.js'
import { hex } from '../bits/hex.js'
import type { BitReader } from '../bits/reader.js'
import type { FillerCodec } from '../core/codec.js'
import { fixedExtent } from '../core/extent.js'
import { makeCodec } from '../core/make.js'
import type { Node } from '../core/node.js'
import { unsignedNode } from './integers.js'
import { knownOptions } from './options.js'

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
  const given =
    typeof signature === 'string'
      ? Array.from(signature, (char) => char.codePointAt(0)!)
      : Array.from(signature)
  const areBytes = given.length > 0 && given.every((byte) => (byte & 0xff) === byte)
  demand(areBytes, 'magic', 'give at least one byte, as numbers from 0 to 255 or as Latin-1 text')
  const expected = Uint8Array.from(given)
  return filler({
    kind: 'custom',
    description: { type: 'magic', hex: hex(expected) },
    extent: fixedExtent(expected.length * 8),
    examples: [undefined],
    write: (writer) => writer.writeBytes(expected),
    read(reader) {
      const found = reader.readBytes(expected.length)
      if (found.every((byte, index) => byte === expected[index])) return undefined
      return fail('invalid_value', `expected the magic bytes ${hex(expected)}, read ${hex(found)}`)
    },
  })
}

/**
 * So many zero bits.
 *
 * @example const Flags = struct({ alive: bool, unused: padding(7) }) // { alive: boolean }
 */
export function padding(bits: number, options: PaddingOptions = {}): FillerCodec {
  const { strict = true } = knownOptions(options, 'padding', ['strict'])
  demandInteger('padding', 'bits', bits, 0)
  if (strict && bits <= 53)
    return filler({ kind: 'table', tag: unsignedNode(bits), values: [undefined], codes: [0] })
  return filler({
    kind: 'custom',
    description: { type: 'padding', bits, strict },
    extent: fixedExtent(bits),
    examples: [undefined],
    write: (writer) => writer.putZeros(bits),
    read: (reader) => skipPadding(reader, bits, strict),
  })
}

/**
 * Zero bits up to the next multiple of `bits`, counted from the start of the message or of the sized block.
 *
 * @example const Packet = struct({ kind: bits(3), gap: align(), body: bytes() })
 */
export function align(bits = 8, options: PaddingOptions = {}): FillerCodec {
  const { strict = true } = knownOptions(options, 'align', ['strict'])
  demandInteger('align', 'bits', bits, 1)
  return filler({
    kind: 'custom',
    description: { type: 'align', bits, strict },
    extent: { ...fixedExtent(0), maxBits: bits - 1, wholeBytes: bits === 1 },
    aligns: bits % 8 === 0,
    examples: [undefined],
    write: (writer) => writer.putZeros(writer.gapTo(bits)),
    read: (reader) => skipPadding(reader, reader.gapTo(bits), strict),
  })
}

/** @internal */
export function skipPadding(reader: BitReader, bits: number, strict: boolean): undefined {
  if (!strict) return void reader.skipBits(bits)
  const start = reader.position
  reader.need(bits)
  for (let left = bits; left > 0; left -= 32) {
    if (reader.take(Math.min(left, 32)) !== 0) fail('invalid_value', 'the padding is not all zeros', start)
  }
}

function filler(node: Node): FillerCodec {
  return makeCodec(node, { presence: 'filler' as const })
}
