import { bigEndian, BitReader, BitWriter, bits, equals, padding, tuple, type Codec } from 'bitloom'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sameBits } from '../../src/runtime/same.js'
import { damagedBytes, damagedValue, damages } from '../../src/testing/laws/damage.js'
import { Probe } from '../../src/testing/probe/probe.js'
import { issueOf } from '../support/bytes.js'
import { confined, flatSchemas, runs, schemas } from '../support/schemas.js'
import type { Term } from '../support/terms.js'

const anySchema = fc.oneof({ withCrossShrink: true }, schemas(2), schemas(1), flatSchemas())
const seeds = fc.noShrink(fc.nat())
const newest = { version: Infinity }
const samples = <T>(codec: Codec<T>, seed: number, numRuns: number) =>
  fc.sample(arbitrary(codec), { seed, numRuns })

/** Enough for cursors to use a `DataView`, and a multiple of every alignment in the schemas. */
const LARGE = 600

function bitsOf(codec: Codec<unknown>, value: unknown, lead = 0) {
  const writer = new BitWriter()
  writer.writeBits(0, lead)
  writer.write(codec, value)
  const digits = Array.from(writer.toBytes(), (byte) =>
    [...byte.toString(2).padStart(8, '0')].reverse().join(''),
  )
  return digits.join('').slice(lead, writer.bitOffset)
}

test('a value has the same bits at every offset, unless it aligns', () => {
  const unaligned = anySchema.filter(({ text }) => !text.includes('align('))
  fc.assert(
    fc.property(unaligned, seeds, fc.integer({ min: 1, max: 39 }), ({ value: codec }, seed, lead) => {
      for (const value of samples(codec, seed, 3))
        expect(bitsOf(codec, value, lead)).toBe(bitsOf(codec, value))
    }),
    runs(50),
  )
})

test('codecs in sequence are their tuple, in either byte order and on any kind of writer', () => {
  const parts = fc.tuple(anySchema.map(confined), anySchema)
  const room = fc.constantFrom({ initialCapacity: 1 }, { initialCapacity: LARGE }, { capacity: 2 ** 18 })
  const property = (terms: Term[], lead: number, endian: 'little' | 'big', room: object, seed: number) => {
    const codecs = [bits(lead) as Codec<unknown>, ...terms.map(({ value }) => value)]
    const whole = endian === 'big' ? bigEndian(tuple(codecs)) : tuple(codecs)
    for (const values of samples(whole, seed, 2)) {
      const writer = new BitWriter({ ...room, endian })
      codecs.forEach((codec, at) => writer.write(codec, values[at]))
      expect(writer.toBytes()).toEqual(whole.encode(values))
      const reader = new BitReader(writer.toBytes(), { endian, ...newest })
      expect(codecs.map((codec) => reader.read(codec))).toEqual(whole.decodeOrThrow(writer.toBytes(), newest))
      expect(reader.bitOffset).toBe(writer.bitOffset)
    }
  }
  fc.assert(
    fc.property(
      parts,
      fc.integer({ min: 1, max: 16 }),
      fc.constantFrom('little', 'big'),
      room,
      seeds,
      property,
    ),
    runs(40),
  )
})

test('a large input reads as a small one does, damaged or not', () => {
  const property = ({ value: inner }: Term, lead: number, isBig: boolean, seed: number) => {
    const codec = isBig ? bigEndian(inner) : inner
    const small = tuple([padding(lead, { strict: false }), codec])
    const large = tuple([padding(lead + LARGE * 8, { strict: false }), codec])
    const grown = (bytes: Uint8Array) => Uint8Array.of(...new Uint8Array(LARGE), ...bytes)
    const [value] = samples(small, seed, 1)
    const bytes = small.encode(value!)
    expect(large.encode(value!)).toEqual(grown(bytes))
    const damaged = fc
      .sample(damages(), { seed, numRuns: 1 })[0]!
      .flatMap((each) => damagedBytes(bytes, each))
    for (const input of [bytes, ...damaged].filter(({ length }) => length * 8 >= lead)) {
      const expected = small.decode(input, newest)
      expect(large.decode(grown(input), newest)).toEqual(
        expected._tag === 'Right'
          ? expected
          : { ...expected, left: { ...expected.left, bitOffset: expected.left.bitOffset + LARGE * 8 } },
      )
    }
  }
  fc.assert(fc.property(anySchema, fc.nat(8), fc.boolean(), seeds, property), runs(50))
})

test('encodeInto writes the bytes of encode, touches no others, and needs no more room', () => {
  const spares = fc.constantFrom(0, 3, LARGE)
  const settings = fc.constantFrom(undefined, newest)
  fc.assert(
    fc.property(
      anySchema,
      seeds,
      fc.nat(5),
      spares,
      settings,
      ({ value: codec }, seed, offset, spare, options) => {
        for (const value of samples(codec, seed, 3)) {
          const bytes = codec.encode(value)
          const memory = new Uint8Array(1 + offset + bytes.length + spare + 1).fill(0xff)
          const expected = memory.slice()
          expected.set(bytes, 1 + offset)
          expect(codec.encodeInto(value, memory.subarray(1, -1), offset, options)).toBe(bytes.length)
          expect(memory).toEqual(expected)
          const view = memory.subarray(1 + offset, 1 + offset + bytes.length)
          expect(codec.decode(view, newest)).toEqual(codec.decode(bytes, newest))
          if (bytes.length === 0) continue
          expect(() => codec.encodeInto(value, view.subarray(1), 0, options)).toThrow(
            expect.objectContaining({ code: 'no_room' }),
          )
        }
      },
    ),
    runs(50),
  )
})

test('equals and the walk behind it say whether the bits are the same', () => {
  const probe = Probe.of({})
  fc.assert(
    fc.property(anySchema, seeds, damages(), ({ value: codec }, seed, damage) => {
      const [first, second] = samples(codec, seed, 2)
      const nearby = damage.map((each) => damagedValue(first, each))
      const others = [first, second, codec.decodeOrThrow(codec.encode(first), newest), ...nearby]
      for (const other of others.filter((each) => codec.tryEncode(each)._tag === 'Right')) {
        const expected = bitsOf(codec, first) === bitsOf(codec, other)
        expect(equals(codec)(first, other)).toBe(expected)
        expect(probe.writing((writer) => sameBits(codec.node)(first, other, writer))).toBe(expected)
      }
    }),
    runs(80),
  )
})

test('every cut of a message is truncated, unless the codec reads to the end', () => {
  fc.assert(
    fc.property(anySchema.map(confined), seeds, ({ value: codec }, seed) => {
      const bytes = codec.encode(samples(codec, seed, 1)[0])
      for (let length = 0; length < bytes.length; length += 1 + (length >> 3)) {
        expect(issueOf(codec.decode(bytes.subarray(0, length), newest)).code).toBe('truncated')
      }
    }),
    runs(50),
  )
})
