import * as b from 'bitloom'
import { marshalers } from 'bitloom/formats/gridmate'
import { packedVector, serializeInt } from 'bitloom/formats/unreal'
import { trace } from 'bitloom/inspect'
import { keyedList, removed, since, until, versioned } from 'bitloom/replication'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { expectBytes, issueOf, valueOf } from '../support/bytes.js'

const { u8, u32 } = b
type Choose = (n: number) => b.AnyCodec
const claiming = (choose: Choose) =>
  b.struct({ n: u32 }).pipe(b.bind('data', ({ n }) => choose(n))) as b.AnyCodec as b.Codec<unknown>
const CLAIMS = [5e6, 2 ** 32 - 1]

/** Counts the bytes that cursors are granted, the calls that ask for them, and the characters of padding. */
function meter() {
  const work = { units: 0 }
  for (const { prototype } of [b.BitWriter, b.BitReader]) {
    const { need } = prototype
    prototype.need = function (bits) {
      need.call(this, bits)
      work.units += 1 + bits / 8
    }
    restorers.push(() => (prototype.need = need))
  }
  const { repeat } = String.prototype
  vi.spyOn(String.prototype, 'repeat').mockImplementation(function (this: string, count) {
    work.units += count
    return repeat.call(this, count)
  })
  return work
}
const restorers: (() => unknown)[] = [() => vi.restoreAllMocks()]
afterEach(() => {
  for (const restore of [restorers[0]!, ...restorers.splice(1).reverse()]) restore()
})

/** Far less than the smallest claim, which is 625,000 bytes if it counts bits. */
const LITTLE = 150_000

/** Codecs that put a small value in a space of the claimed size. */
const roomy: [string, Choose, unknown][] = [
  ['fixedSize', (n) => b.fixedSize(u8, n), 1],
  ['padding', (n) => b.struct({ a: u8, gap: b.padding(n) }), { a: 1 }],
  ['align', (n) => b.struct({ a: u8, gap: b.align(n) }), { a: 1 }],
  ['bigUint', (n) => b.bigUint(n), 1n],
  ['bigInt', (n) => b.bigInt(n), -1n],
  ['padded text', (n) => b.string({ length: n, pad: ' ' }), 'a'],
  ['a mask', (n) => b.sparse({ a: u8 }, { defaults: { a: 0 }, maskBits: n }), { a: 1 }],
  ['a length', (n) => b.lengthPrefixed(u8, { length: b.fixedSize(u8, n) }), 1],
  ['a sum', (n) => b.checksummed(u8, { sum: b.fixedSize(u32, n), position: 'before' }), 1],
  ['msbFirst', (n) => b.msbFirst(b.bigUint(n - (n % 8))), 1n],
  ['bytes in a block', (n) => b.fixedSize(b.bytes(), n), Uint8Array.of(1)],
  ['recursive', (n) => b.recursive(() => b.fixedSize(u8, n)), 1],
  ['bind', (n) => b.struct({}).pipe(b.bind('a', () => b.fixedSize(u8, n))), { a: 1 }],
  [
    'a slot',
    (n) =>
      b.withLengths({ size: b.fixedSize(u8, n) }, ({ size }) =>
        b.struct({ slot: size.slot, a: b.bytes({ length: size }) }),
      ),
    { a: Uint8Array.of(1) },
  ],
]

const gridMate = marshalers({ endian: 'big' })
const unreadable: [string, Choose][] = [
  ...roomy.map(([name, choose]): [string, Choose] => [name, choose]),
  ...roomy.map(([name, choose, value]): [string, Choose] => [
    `a terminator with ${name}`,
    (n) => b.arrayUntil(choose(n) as b.Codec<unknown>, value),
  ]),
  ['a filler as a terminator', (n) => b.arrayUntil(u8, b.padding(n))],
  ['a tag', (n) => b.enumeration(['a', 'b'], { tag: b.fixedSize(u8, n) })],
  ['a tag of text', (n) => b.tagged('type', { a: b.struct({}) }, { tag: b.string({ length: n, pad: ' ' }) })],
  [
    'a tag of classes',
    (n) => b.interfaceUnion(b.struct({}), { Object }, { codes: { Object: 1 }, tag: b.fixedSize(u8, n) }),
  ],
  ['a header', (n) => versioned([1, 2], u8, { header: b.fixedSize(u8, n) })],
  ['since', (n) => since(0, b.fixedSize(u8, n), { default: 1 })],
  ['until', (n) => until(9, b.fixedSize(u8, n), { default: 1 })],
  ['removed', (n) => removed(9, b.fixedSize(u8, n), { default: 1 })],
  ['bytes', (n) => b.bytes({ length: n })],
  ['string', (n) => b.string({ length: n, encoding: 'utf16le' })],
  ['array', (n) => b.array(b.vec3(b.f32), { length: n })],
  ['nested arrays', (n) => b.array(b.array(u8, { length: n }), { length: n })],
  ['bitSet', (n) => b.bitSet(n)],
  ['setOf', (n) => b.setOf(u32, { length: n })],
  ['mapOf', (n) => b.mapOf(u32, u8, { length: n })],
  ['recordOf', (n) => b.recordOf(u8, { length: n })],
  ['keyedList', (n) => keyedList(b.struct({ id: u32 }), 'id', { length: n })],
  ['msbFirst items', (n) => b.msbFirst(b.array(b.tuple([b.bits(4), b.bits(4)]), { length: n }))],
  ['lax padding', (n) => b.padding(n, { strict: false })],
  ['bits', (n) => b.bits(n)],
  ['ranged', (n) => b.ranged(0, n)],
  ['bigRanged', (n) => b.bigRanged(0n, BigInt(n))],
  ['quantized', (n) => b.quantized({ min: 0, max: n, step: 1 })],
  ['quantized bits', (n) => b.quantized({ min: 0, max: 1, bits: n })],
  ['serializeInt', (n) => serializeInt(n)],
  ['packedVector', (n) => packedVector(n, n)],
  ["GridMate's bitSet", (n) => gridMate.bitSet(n)],
  ["GridMate's float16", (n) => gridMate.float16(0, n)],
]

describe.each(CLAIMS)('four bytes that claim %d', (n) => {
  const input = u32.encode(n)
  const options = { version: 1 }

  it.each(unreadable)('are refused with little work: %s', async (_, choose) => {
    const codec = claiming(choose)
    const work = meter()
    const issue = issueOf(codec.decode(input, options))
    expect(issue.path[0]).toBe('data')
    expect(issue.message).toMatch(/the input has \d+ left|\(max\w+\)|must be an integer/)
    expect(trace(codec, input, options).issue).toEqual(issue)
    const source = new ReadableStream({ start: (queue) => (queue.enqueue(input), queue.close()) })
    await expect(source.pipeThrough(b.decodeStream(codec, options)).getReader().read()).rejects.toThrow(
      /^\[0\]\.data/,
    )
    expect(work.units).toBeLessThan(LITTLE)
  })

  it.each(unreadable)('are refused with little work by a codec that is kept: %s', (_, choose) => {
    let kept: b.AnyCodec | undefined
    const codec = claiming(() => (kept ??= choose(n)))
    const work = meter()
    // Often enough for it to be compiled.
    for (let use = 0; use < 40; use++) expect(issueOf(codec.decode(input, options)).path[0]).toBe('data')
    expect(work.units).toBeLessThan(40 * LITTLE)
  })

  it('make no more items of no bits than maxEmptyItems', () => {
    const codec = claiming(() => b.array(b.literal(0), { length: n }))
    const work = meter()
    expect(issueOf(codec.decode(input, { maxEmptyItems: 100 })).code).toBe('limit_exceeded')
    expect(work.units).toBeLessThan(1000)
  })

  it.each(roomy)('give a default with little work: %s', (_, choose, value) => {
    const codec = claiming(() => b.sparse({ a: choose(n) }, { defaults: { a: value } }))
    const work = meter()
    expect(valueOf(codec.decode(Uint8Array.of(...input, 0)))).toEqual({ n, data: { a: value } })
    expect(work.units).toBeLessThan(LITTLE)
  })

  it.each(roomy)('are not written past maxBytes: %s', (_, choose, data) => {
    const work = meter()
    expect(issueOf(claiming(choose).tryEncode({ n, data }, { maxBytes: 1000 })).code).toBe('limit_exceeded')
    expect(work.units).toBeLessThan(LITTLE)
  })
})

describe('a definition that really is large', () => {
  const size = 3000
  const block = (first: string) => first + ' 00'.repeat(size - 1)

  it('keeps its bytes', () => {
    const Slot = b.fixedSize(u8, size)
    expectBytes(b.arrayUntil(Slot, 9), [1], `${block('01')} ${block('09')}`)
    expectBytes(b.enumeration(['a', 'b'], { tag: Slot }), 'b', block('01'))
    expectBytes(versioned(2, u8, { header: Slot }), 7, `${block('02')} 07`)
  })

  it('takes a default that needs the room', () => {
    const defaults = { text: 'a'.repeat(size - 1), big: 1n << 20_000n }
    const fields = { text: b.string({ length: size, pad: ' ' }), big: b.bigUint(size * 8) }
    expectBytes(b.sparse(fields, { defaults }), defaults, '00')
  })

  it('still refuses a value that does not fit', () => {
    expect(() => b.arrayUntil(b.fixedSize(u8, size), 300)).toThrow('the terminator does not fit: 300')
    expect(() => b.arrayUntil(b.string({ length: size, pad: ' ' }), 'a'.repeat(size + 1))).toThrow(
      'expected at most 3000 bytes',
    )
  })
})
