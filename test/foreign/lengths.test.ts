import {
  array,
  bits,
  bool,
  bytes,
  checksummed,
  custom,
  imap,
  lengthPrefixed,
  mapOf,
  optional,
  recursive,
  sparse,
  string,
  struct,
  u16,
  u32,
  u8,
  varuint,
  withLengths,
  type Infer,
} from 'bitloom'
import { fingerprint, since } from 'bitloom/replication'
import { arbitrary, checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, expectTypeOf, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

const Entry = withLengths({ name: u8, rows: u16 }, ({ name, rows }) =>
  struct({
    rowCount: rows.slot,
    nameSize: name.slot,
    flags: u8,
    name: string({ length: name }),
    rows: array(u16, { length: rows }),
  }),
)
const Parallel = withLengths({ count: u8 }, ({ count }) =>
  struct({ count: count.slot, ids: array(u8, { length: count }), scores: array(u16, { length: count }) }),
)
const Sized = withLengths({ size: u32 }, ({ size }) =>
  struct({
    size: size.slot,
    kind: u8,
    body: lengthPrefixed(array(u16, { length: 'rest' }), { length: size }),
  }),
)

test('counts and byte sizes are computed, and are no part of the value', () => {
  expectBytes(Entry, { flags: 9, name: 'é', rows: [1, 2, 3] }, '03 00 02 09 c3 a9 01 00 02 00 03 00')
  expectBytes(Sized, { kind: 7, body: [1, 2] }, '04 00 00 00 07 01 00 02 00')
  expectTypeOf<Infer<typeof Entry>>().toEqualTypeOf<{ flags: number; name: string; rows: number[] }>()
})

test('a slot may have any width, at any bit offset', () => {
  const Odd = withLengths({ size: varuint }, ({ size }) =>
    struct({ kind: bits(4), size: size.slot, more: bits(4), data: bytes({ length: size }) }),
  )
  expectBytes(Odd, { kind: 1, more: 2, data: new Uint8Array(300) }, `c1 2a 20 ${'00'.repeat(300)}`)
})

test('a checksum over a header covers the true length', () => {
  const Packet = withLengths({ size: u8 }, ({ size }) =>
    struct({
      header: checksummed(struct({ kind: u8, size: size.slot }), { sum: u8, compute: ([a, b]) => a! + b! }),
      data: bytes({ length: size }),
    }),
  )
  expectBytes(Packet, { header: { kind: 0x10 }, data: fromHex('aa bb') }, '10 02 12 aa bb')
})

test('contents that share a length must agree', () => {
  expectBytes(Parallel, { ids: [1, 2], scores: [3, 4] }, '02 01 02 03 00 04 00')
  expect(issueOf(Parallel.tryEncode({ ids: [1], scores: [] }))).toMatchObject({
    code: 'wrong_length',
    message: 'scores: the length count is 0 here, but 1 before',
  })
})

test('a length that does not fit, or that is false', () => {
  expect(issueOf(Entry.tryEncode({ flags: 0, name: 'x'.repeat(256), rows: [] }))).toMatchObject({
    code: 'out_of_range',
    path: ['nameSize'],
    bitOffset: 16,
  })
  expect(issueOf(Sized.decode(fromHex('ff ff ff ff 07 00')))).toMatchObject({
    code: 'truncated',
    path: ['body'],
  })
})

test('with no content the length is 0', () => {
  const Maybe = withLengths({ size: u8 }, ({ size }) =>
    struct({ size: size.slot, data: optional(bytes({ length: size })) }),
  )
  expectBytes(Maybe, {}, '00 00')
  expect(issueOf(Maybe.decode(fromHex('03 00'))).message).toBe('the length size is 3, but has no content')
})

test('a slot behind its content is refused', () => {
  const Late = withLengths({ size: u8 }, ({ size }) =>
    struct({ data: bytes({ length: size }), size: size.slot }),
  )
  expect(issueOf(Late.tryEncode({ data: fromHex('01') })).message).toBe(
    'data: the slot of the length size must come first',
  )
  expect(issueOf(Late.decode(fromHex('01'))).code).toBe('wrong_length')
})

test('works with defaults and versions', () => {
  const Grown = withLengths({ count: u8 }, ({ count }) =>
    struct({
      count: since(2, count.slot),
      id: u8,
      tags: since(2, array(u8, { length: count }), { default: [] }),
    }),
  )
  expectBytes(Grown, { id: 7, tags: [] }, '07', { version: 1 })
  expectBytes(Grown, { id: 7, tags: [5] }, '01 07 05', { version: 2 })
  const Thin = withLengths({ size: u8 }, ({ size }) =>
    sparse(
      { size: size.slot, data: bytes({ length: size }) },
      { defaults: { data: fromHex('') }, maskBits: 8 },
    ),
  )
  expectBytes(Thin, { data: fromHex('') }, '00 00')
  expectBytes(Thin, { data: fromHex('09') }, '01 01 09')
})

test('nesting keeps each length apart, and does not double the work at each level', () => {
  type Tree = { id: number; children: Tree[] }
  let writes = 0
  const id = custom<number>({
    read: (reader) => reader.readBits(8),
    write: (writer, value) => (writes++, writer.writeBits(value, 8)),
  })
  const copy = (tree: Tree) => ({ ...tree })
  const Tree = recursive<Tree>((self) =>
    withLengths({ count: u8 }, ({ count }) =>
      struct({ count: count.slot, id, children: array(self, { length: count }) }),
    ).pipe(imap(copy, copy)),
  )
  const node = (id: number, ...children: Tree[]) => ({ id, children })
  expectBytes(Tree, node(10, node(11, node(12)), node(13)), '02 0a 01 0b 00 0c 00 0d')
  writes = 0
  Tree.encode(Array.from({ length: 19 }).reduce<Tree>((child) => node(1, child), node(1)))
  expect(writes).toBeLessThanOrEqual(20 * 20)
})

test('a failure leaves nothing behind for the next call', () => {
  expect(Entry.tryEncode({ flags: 0, name: 'abc', rows: [-1] })._tag).toBe('Left')
  expect(toHex(Entry.encode({ flags: 0, name: '', rows: [] }))).toBe('00 00 00 00')
})

test('the fingerprint tells which length counts what', () => {
  const layout = (first: 'a' | 'b', second: 'a' | 'b') =>
    fingerprint(
      withLengths({ a: u8, b: u8 }, (lengths) =>
        struct({
          a: lengths.a.slot,
          b: lengths.b.slot,
          x: bytes({ length: lengths[first] }),
          y: bytes({ length: lengths[second] }),
        }),
      ),
    )
  expect(layout('a', 'b')).not.toBe(layout('b', 'a'))
})

test('arbitrary varies the lengths, shared ones too', () => {
  expect(new Set(fc.sample(arbitrary(Entry), 60).map(({ rows }) => rows.length)).size).toBeGreaterThan(5)
  expect(new Set(fc.sample(arbitrary(Parallel), 60).map(({ ids }) => ids.length)).size).toBeGreaterThan(2)
})

test.each([
  ['counts', Entry],
  ['a shared count', Parallel],
  ['a byte size', Sized],
  [
    'a small slot',
    withLengths({ n: bits(2) }, ({ n }) =>
      struct({ n: n.slot, on: bool, map: mapOf(u8, bool, { length: n }) }),
    ),
  ],
])('a layout with %s is lawful', (_, codec) => checkLaws(codec as never, { runs: 40 }))
