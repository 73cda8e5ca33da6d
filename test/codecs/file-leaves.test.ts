import * as b from 'bitloom'
import { u8 } from 'bitloom'
import { formatTrace, trace } from 'bitloom/inspect'
import { delta, describeLayout, fingerprint, interpolator } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { expect, expectTypeOf, test } from 'vitest'
import { valueOf } from '../support/bytes.js'

const kana = b.textEncoding({
  name: 'kana',
  encode: (text: string) =>
    Uint8Array.from(text, (char) => char.charCodeAt(0) - (char < '\x80' ? 0 : 0xfec0)),
  decode: (bytes: Uint8Array) =>
    Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : byte + 0xfec0)).join(''),
})
const Pet = b.enumeration(['dog', 'cat'], { tag: u8, open: true })
const fields = {
  odd: b.bits(3),
  heights: b.typedArray('f32', { length: b.u64 }),
  pet: Pet,
  isTame: b.withTag(b.bool, b.u32),
  age: b.withTag(b.optional(u8), u8),
  seed: b.varint64,
  line: b.stringUntil('\r\n'),
  scan: b.bytesUntil([0xff, 0xff]),
  name: b.charArray(4, { encoding: kana }),
  kept: b.charArray(4, { junk: 'keep' }),
  title: b.string({ encoding: kana, length: 3 }),
}
const All = b.struct(fields)
const value: b.Infer<typeof All> = {
  odd: 5,
  heights: Float32Array.of(1, 2),
  pet: 9,
  isTame: true,
  age: 3,
  seed: -(2n ** 60n),
  line: 'a\rb',
  scan: Uint8Array.of(0xff, 1),
  name: 'ｱ',
  kept: { text: 'a', junk: Uint8Array.of(7) },
  title: 'ｱｲa',
}

test('the types are precise', () => {
  expectTypeOf(Pet).toEqualTypeOf<b.Codec<'dog' | 'cat' | number>>()
  expectTypeOf(fields.heights).toEqualTypeOf<b.Codec<Float32Array>>()
  expectTypeOf(fields.age).toEqualTypeOf<b.OptionalCodec<number>>()
  expectTypeOf(fields.kept).toEqualTypeOf<b.Codec<b.TextWithJunk>>()
  // An overload would turn these into `unknown`.
  expectTypeOf(u8.pipe(b.optional)).toEqualTypeOf<b.OptionalCodec<number>>()
  expectTypeOf(u8.pipe(b.array)).toEqualTypeOf<b.Codec<number[]>>()
})

test.each(Object.entries({ ...fields, All }))('%s obeys the laws', (_, codec) => {
  checkLaws(codec as b.Codec<unknown>, { seed: 1, runs: 60 })
})

test('a stream takes them byte by byte', async () => {
  const bytes = [...All.encode(value), ...All.encode(value)]
  const source = new ReadableStream({
    start(controller) {
      for (const byte of bytes) controller.enqueue(Uint8Array.of(byte))
      controller.close()
    },
  })
  const reader = source.pipeThrough(b.decodeStream(All)).getReader()
  const results = [await reader.read(), await reader.read(), await reader.read()]
  expect(results.map((result) => result.value)).toEqual([value, value, undefined])
})

test('a delta carries a change of each, and nothing for a copy', () => {
  const changes = delta(All)
  const next = {
    ...value,
    heights: Float32Array.of(1, 3),
    pet: 'dog' as const,
    seed: 1n,
    line: '',
    kept: { text: 'a' },
  }
  expect(valueOf(changes.patch(value, changes.diff(value, next)))).toEqual(next)
  expect(changes.diff(value, All.decodeOrThrow(All.encode(value)))).toEqual(changes.diff(value, value))
})

test('typed arrays blend by element, and codes do not blend', () => {
  const later = { ...value, heights: Float32Array.of(2, 4), pet: 11 }
  expect(interpolator(All)(value, later, 0.5)).toEqual({ ...value, heights: Float32Array.of(1.5, 3) })
})

test('a trace names them', () => {
  const text = formatTrace(trace(All, All.encode(value)))
  for (const name of ['f32[]', '2 items', 'varint64', 'char[4]', 'enumeration']) expect(text).toContain(name)
})

test('descriptions are pinned', () => {
  const byte = { type: 'uint', bits: 8 }
  const { age, seed, line, scan, name } = fields
  const codecs: b.AnyCodec[] = [
    b.typedArray('f32', { length: 2, endian: 'big' }),
    Pet,
    age,
    b.optional(u8),
    seed,
    line,
    scan,
    name,
  ]
  expect(codecs.map((codec) => describeLayout(codec))).toEqual([
    { type: 'typedArray', length: 2, item: { type: 'float', bits: 32, endian: 'big' } },
    {
      type: 'enumeration',
      tag: byte,
      values: [
        { code: 0, value: 'dog' },
        { code: 1, value: 'cat' },
      ],
      open: true,
    },
    { type: 'optional', tag: byte, layout: byte },
    { type: 'optional', layout: byte },
    { type: 'varint64' },
    { type: 'stringUntil', encoding: 'utf8', terminator: '0d 0a' },
    { type: 'bytesUntil', terminator: 'ff ff' },
    { type: 'charArray', encoding: 'custom:kana', byteLength: 4, strict: false },
  ])
})

test('what changes the bytes changes the fingerprint', () => {
  const codecs: b.AnyCodec[] = [
    b.typedArray('u32'),
    b.typedArray('i32'),
    b.bigEndian(b.typedArray('u32')),
    b.typedArray('u32', { length: b.u64 }),
    b.bool,
    b.withTag(b.bool, u8),
    b.withTag(b.bool, b.u32),
    b.string(),
    b.string({ encoding: kana }),
    b.string({ encoding: b.textEncoding({ name: 'utf8', encode: () => Uint8Array.of(), decode: () => '' }) }),
  ]
  expect(new Set(codecs.map((codec) => fingerprint(codec))).size).toBe(codecs.length)
})
