import type { BitReader, BitWriter } from 'bitloom'
import fc from 'fast-check'
import { call, defined, named, piped } from './terms.js'

export const from = (min: number, max: number) => fc.integer({ min, max })
export const oneOf = fc.constantFrom
export const maybe = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined, freq: 2 })
const endian = oneOf(undefined, 'little', 'big')

export const integers = fc.oneof(
  { withCrossShrink: true },
  oneOf('u8', 'u16', 'u32', 'i8', 'i16', 'i32', 'varuint', 'varint').map(named),
  defined([oneOf('bits', 'uint', 'int'), from(1, 53)], call),
  defined([oneOf('bits', 'int'), from(1, 9)], call),
  defined([oneOf('uint', 'int'), from(1, 6), endian], (name, bytes, endian) =>
    call(name, bytes * 8, { endian }),
  ),
  defined(
    [fc.oneof(from(-9, 9), fc.maxSafeInteger()), fc.oneof(from(0, 300), fc.maxSafeNat())],
    (min, span) => call('ranged', min, min + span),
  ),
)

const bigints = fc.oneof(
  oneOf('u64', 'i64', 'varuint64', 'varint64').map(named),
  defined([oneOf('bigUint', 'bigInt'), from(1, 130)], call),
  defined([oneOf('bigUint', 'bigInt'), from(1, 12), endian], (name, bytes, endian) =>
    call(name, bytes * 8, { endian }),
  ),
  defined([fc.bigInt(), fc.bigInt({ min: 0n, max: 1n << 70n })], (min, span) =>
    call('bigRanged', min, min + span),
  ),
)

const range = fc.tuple(oneOf(0, -1, -512, 0.3, 1e6, -1e-3), oneOf(1, 2, 1024, 0.7, 1e-2, 12345.678))
const grid = fc.oneof(
  fc.record({ bits: from(2, 32) }),
  fc.record({ step: oneOf(0.01, 1, 0.25, 0.3, 1 / 3, 1e-5, 7, Math.PI / 100) }),
)

export const reals = fc.oneof(
  oneOf('half', 'f32', 'f64').map(named),
  defined([range, grid, fc.boolean()], ([min, span], grid, clamp) =>
    call('quantized', { min, max: min + span, ...grid, clamp }),
  ),
  defined([from(1, 32), oneOf('degrees', 'radians')], (bits, unit) => call('angle', { bits, unit })),
)

/** Names that generated source has to quote, or that objects inherit. */
export const names = fc.uniqueArray(
  oneOf(...'abcdefgh', 'a"b', 'x\ny', 'constructor', 'length', '${a}', 'é'),
  {
    minLength: 1,
    maxLength: 5,
  },
)

const tables = fc.oneof(
  fc.constant(named('bool')),
  defined([oneOf<unknown[]>('x', 7, 5n, true, null, undefined)], (value) => call('literal', value)),
  defined([names], (values) => call('enumeration', values)),
  defined([maybe(integers)], (tag) =>
    call('enumeration', [-1, 'b', 2.5], { tag, codes: { '-1': 5, b: 0, 2.5: 2 } }),
  ),
  defined([names, integers], (values, tag) => call('enumeration', values, { tag, open: true })),
  defined([integers], (tag) => call('withTag', named('bool'), tag)),
  defined([names], (values) => call('flags', values)),
  defined([from(0, 70)], (length) => call('bitSet', length)),
)

export const prefixes = fc.oneof(
  oneOf('varuint', 'u8', 'u16', 'u32', 'i16', 'varint', 'u64', 'varint64').map(named),
  fc.constantFrom(
    call('bits', 3),
    call('bits', 13),
    call('ranged', 1, 6),
    call('uint', 24, { endian: 'big' }),
  ),
  fc.constant(
    piped(
      named('u8'),
      'imap',
      (stored: number) => stored + 1,
      (count: number) => count - 1,
    ),
  ),
)

export const lengthOptions = fc.record({
  length: fc.oneof(fc.constant(undefined), prefixes, prefixes, from(0, 4), fc.constant('rest')),
  maxLength: maybe(oneOf(4, 7, 40)),
})

/** UTF-8 with each byte's highest bit turned over, so that no character keeps its bytes. */
const flipped = {
  name: 'flipped',
  encode: (text: string) => new TextEncoder().encode(text).map((byte) => byte ^ 0x80),
  decode: (bytes: Uint8Array) => new TextDecoder().decode(bytes.map((byte) => byte ^ 0x80)),
}

const encoding = oneOf<unknown[]>(undefined, 'ascii', 'latin1', 'windows1252', 'utf16le', 'utf16be', flipped)

export const strings = fc.oneof(
  fc.constant(call('string')),
  defined([encoding, lengthOptions], (encoding, options) => call('string', { encoding, ...options })),
  defined([encoding, maybe(from(0, 9))], (encoding, maxLength) =>
    call('string', { encoding, length: 'terminated', maxLength }),
  ),
  defined([encoding, from(0, 40), oneOf('\0', ' ')], (encoding, length, pad) =>
    call('string', { encoding, length, pad }),
  ),
  defined([oneOf('\n', '\r\n', 'aba'), encoding, maybe(from(0, 9))], (terminator, encoding, maxLength) =>
    call('stringUntil', terminator, { encoding, maxLength }),
  ),
  defined([from(0, 12), encoding, oneOf(undefined, 'fail')], (length, encoding, junk) =>
    call('charArray', length, { encoding, junk }),
  ),
)

const typedArrays = defined(
  [oneOf('u8', 'i8', 'u16', 'i16', 'u32', 'i32', 'u64', 'i64', 'f32', 'f64'), lengthOptions, endian],
  (element, options, endian) => call('typedArray', element, { ...options, endian }),
)

export const fillers = fc.oneof(
  defined([from(0, 70), fc.boolean()], (bits, strict) => call('padding', bits, { strict })),
  defined([oneOf(8, 1, 3, 16, 32), fc.boolean()], (bits, strict) => call('align', bits, { strict })),
  defined([oneOf<unknown[]>('RIFF', [0], [0xff, 1])], (signature) => call('magic', signature)),
)

const handWritten = call('custom', {
  minBits: 1,
  write: (writer: BitWriter, value: number) => {
    writer.writeBool(value > 0)
    if (value > 0) writer.writeBits(value - 1, 11)
  },
  read: (reader: BitReader) => (reader.readBool() ? reader.readBits(11) + 1 : 0),
  examples: [2048],
})

const rotations = fc.oneof(
  defined([from(5, 20)], (bits) => call('quatSmallest3', { bits })),
  defined([from(4, 24)], (bits) => call('unitVec3', { bits })),
  defined([reals], (component) => call('quat', component)),
)

const refined = fc.oneof(
  defined([from(1, 53)], (width) => piped(call('bits', width), 'refine', (n: number) => n % 3 !== 1, 'no')),
  fc.constant(piped(named('half'), 'refine', (n: number) => n > 0, 'must be positive')),
)

export const scalars = fc.oneof(
  { withCrossShrink: true },
  integers,
  reals,
  tables,
  bigints,
  rotations,
  refined,
)

export const leaves = fc.oneof(
  { withCrossShrink: true },
  { arbitrary: integers, weight: 3 },
  { arbitrary: scalars, weight: 8 },
  { arbitrary: strings, weight: 2 },
  defined([lengthOptions], (options) => call('bytes', options)),
  typedArrays,
  fc.oneof(
    defined([oneOf<unknown[]>([0], [0xff, 0xff], 'END'), maybe(from(0, 9))], (terminator, maxLength) =>
      call('bytesUntil', terminator, { maxLength }),
    ),
    defined([from(0, 12), encoding], (length, encoding) =>
      call('charArray', length, { encoding, junk: 'keep' }),
    ),
    defined([scalars, integers], (codec, tag) => call('withTag', call('nullable', codec), tag)),
    defined([oneOf('u64', 'varint64').map(named)], (codec) => call('asNumber', codec)),
  ),
  fc.constant(handWritten),
)
