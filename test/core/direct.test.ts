import {
  array,
  bigEndian,
  bits,
  bool,
  bytes,
  f32,
  imap,
  optional,
  string,
  struct,
  tuple,
  u16,
  u32,
  u8,
  type Codec,
} from 'bitloom'
import { since } from 'bitloom/replication'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { BitCursor } from '../../src/bits/cursor.js'
import { fromHex, toHex } from '../support/bytes.js'

const compiles = process.env.BITLOOM_EXPECTED_BACKEND === 'compiler'

afterEach(() => vi.restoreAllMocks())

/** How many cursors the work sets up. */
function cursorsFor(work: () => unknown) {
  const begin = vi.spyOn(BitCursor.prototype, 'begin')
  work()
  const { length } = begin.mock.calls
  begin.mockRestore()
  return length
}

const Hero = struct({ id: u8, mana: since(2, u16, { default: 9 }) })
const parts = [
  ['UTF-8', string(), 'hé', '03 68 c3 a9'],
  ['long UTF-8', string(), 'a'.repeat(200), `c8 01 ${'61'.repeat(200)}`],
  ['UTF-16', string({ encoding: 'utf16le' }), 'hé', '02 68 00 e9 00'],
  ['Latin-1', string({ encoding: 'latin1', length: u16 }), 'hé', '02 00 68 e9'],
  ['ASCII', string({ encoding: 'ascii', length: 2 }), 'hi', '68 69'],
  ['padded text', string({ length: 3, pad: ' ' }), 'h', '68 20 20'],
  ['terminated text', string({ length: 'terminated' }), 'hi', '68 69 00'],
  ['the rest as text', string({ length: 'rest' }), 'hi', '68 69'],
  ['bytes', bytes(), fromHex('01 02'), '02 01 02'],
  ['fixed bytes', bytes({ length: 2 }), fromHex('01 02'), '01 02'],
  ['the rest as bytes', bytes({ length: 'rest' }), fromHex('01 02'), '01 02'],
  ['a list', array(u16), [1, 2], '02 01 00 02 00'],
  ['a list of text', array(optional(string()), { length: 1 }), ['a'], '03 c2 00'],
  [
    'bigEndian',
    bigEndian(tuple([u32, f32, string({ length: u16 })])),
    [1, 1, 'a'],
    '00000001 3f800000 0001 61',
  ],
  ['an old version', Hero, { id: 1, mana: 9 }, '01', 1],
  ['a new version', Hero, { id: 1, mana: 2 }, '01 02 00', 2],
] as [string, Codec<unknown>, unknown, string, number?][]
const inVersion = <T>(codec: Codec<T>, version?: number) => (version ? codec.with({ version }) : codec)

test.each(parts)('a struct with %s needs no cursor', (_, part, item, hex, version = undefined) => {
  const codec = inVersion(struct({ id: u8, part }), version)
  const [value, data] = [{ id: 7, part: item }, fromHex(`07 ${hex}`)]
  const target = new Uint8Array(data.length)
  const use = () => {
    expect(toHex(codec.encode(value))).toBe(toHex(data))
    expect([codec.encodeInto(value, target), target]).toEqual([data.length, data])
    expect(codec.decodeOrThrow(data)).toEqual(value)
  }
  use()
  expect(cursorsFor(use) === 0).toBe(compiles)
})

test.each(parts)(
  'encodeInto touches nothing around %s, at any bit phase',
  (name, part, item, _, version = undefined) => {
    for (let phase = 1; phase <= 8; phase++) {
      for (const tail of name.includes('the rest') ? [[]] : [[], [bool]]) {
        const codec = inVersion(tuple([bits(phase), part, ...tail]) as Codec<unknown>, version)
        const value = [1, item, ...tail.map(() => true)]
        const data = codec.encode(value, {})
        for (const spare of [0, 1, 700]) {
          const target = new Uint8Array(3 + data.length + spare).fill(0xa5)
          const expected = target.slice()
          expected.set(data, 3)
          expect([codec.encodeInto(value, target, 3), toHex(target)]).toEqual([data.length, toHex(expected)])
        }
        const memory = new Uint8Array(data.length + 4).fill(0xa5)
        expect(() => codec.encodeInto(value, memory.subarray(0, data.length - 1))).toThrow(
          expect.objectContaining({ code: 'no_room' }),
        )
        expect(toHex(memory.subarray(-5))).toBe('a5 a5 a5 a5 a5')
      }
    }
  },
)

describe('around the size of the scratch memory', () => {
  const sizes = Array.from({ length: 16 }, (_, at) => 500 + at)

  test.each([
    ['text', string(), (size: number) => 'a'.repeat(size)],
    ['terminated text', string({ length: 'terminated' }), (size: number) => 'a'.repeat(size)],
    ['bytes', bytes(), (size: number) => new Uint8Array(size).fill(0xff)],
    ['a list', array(u8), (size: number) => Array(size).fill(0xff)],
    ['a list of bits', array(bool), (size: number) => Array(size * 8 + 3).fill(true)],
  ] as [string, Codec<unknown>, (size: number) => unknown][])(
    '%s of alternating sizes',
    (_, part, itemOf) => {
      for (const lead of [3, 8]) {
        const codec = tuple([bits(lead), part, u32])
        for (const size of [...sizes, ...sizes.flatMap((each) => [2, each, 5000])]) {
          const value: [number, unknown, number] = [5, itemOf(size), 0xfedcba98]
          const data = codec.encode(value)
          // Options, even none, take the route with a cursor. Another codec keeps this one's idea of the size.
          expect(toHex(data)).toBe(toHex(tuple([bits(lead), part, u32]).encode(value, {})))
          const target = new Uint8Array(data.length)
          codec.encodeInto(value, target)
          expect(toHex(target)).toBe(toHex(data))
          expect(JSON.stringify(codec.decodeOrThrow(data))).toBe(JSON.stringify(value))
        }
      }
    },
  )

  test.runIf(compiles)('small messages go back to the direct path after a large one', () => {
    const codec = struct({ text: string() })
    const cursors = [1, 600, 600, 1, 1].map((size) =>
      cursorsFor(() => codec.encode({ text: 'a'.repeat(size) })),
    )
    expect(cursors.map((count) => count > 0)).toEqual([false, true, true, true, false])
  })
})

test("a user's function may encode in the middle of a write, with the same codec or another", () => {
  type Parcel = { id: number; inner: unknown; end: number }
  const Label = struct({ text: string() })
  const pack = (inner: unknown) =>
    typeof inner === 'string' ? Label.encode({ text: inner }) : Parcel.encode(inner as Parcel)
  const Parcel: Codec<Parcel> = struct({
    id: u16,
    inner: bytes().pipe(imap((data): unknown => data, pack)),
    end: u8,
  })
  const value = { id: 1, inner: { id: 2, inner: 'a', end: 3 }, end: 4 }
  const target = new Uint8Array(10)
  Parcel.encodeInto(value, target)
  expect([toHex(Parcel.encode(value)), toHex(target)]).toEqual(Array(2).fill('01 00 06 02 00 02 01 61 03 04'))
  expect(() => Parcel.encode({ ...value, inner: { ...value.inner, end: 256 } })).toThrow('inner.end')
  expect(cursorsFor(() => Label.encode({ text: 'a' })) === 0).toBe(compiles)
})
