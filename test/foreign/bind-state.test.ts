import * as b from 'bitloom'
import { decodeVersioned, versioned } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { expectBytes, fromHex, valueOf } from '../support/bytes.js'

const { u8, u16, u32, f32 } = b

describe('a look at an earlier field', () => {
  function counting() {
    const count = { writes: 0 }
    const scale = f32.pipe(
      b.imap(
        (x) => x,
        (x: number) => (count.writes++, x),
      ),
    )
    return { count, scale }
  }

  it('does not write a tree again at each level', () => {
    const { count, scale } = counting()
    interface Tree {
      scale: number
      kids: Tree[]
      visible: Uint8Array
    }
    const Tree = b.recursive<Tree>((self) =>
      b
        .struct({ scale, kids: b.array(self, { length: u8 }) })
        .pipe(b.bind('visible', ({ kids }) => b.bytes({ length: kids.length }))),
    )
    let tree: Tree = { scale: 1, kids: [], visible: new Uint8Array(0) }
    for (let level = 1; level < 18; level++) tree = { scale: 1, kids: [tree], visible: new Uint8Array(1) }
    expect(Tree.decodeOrThrow(Tree.encode(tree))).toEqual(tree)
    expect(count.writes).toBe(18)
  })

  it('does not write a table again for each row', () => {
    const { count, scale } = counting()
    const Table = b
      .struct({ scales: b.array(scale) })
      .pipe(
        b.bind('rows', (table) =>
          b.array(b.struct({}).pipe(b.bind('cell', () => (table.scales[0]! > 0 ? u8 : u16)))),
        ),
      )
    Table.encode({ scales: Array(50).fill(1), rows: Array(50).fill({ cell: 1 }) })
    expect(count.writes).toBe(50)
  })

  it('passes over a slot whose size counts its own header', () => {
    const { count, scale } = counting()
    const total = u32.pipe(
      b.imap(
        (size) => size - 8,
        (size: number) => size + 8,
      ),
    )
    const Chunk = b.withLengths({ size: total }, ({ size }) =>
      b
        .struct({ head: b.struct({ size: size.slot, version: scale }) })
        .pipe(b.bind('body', ({ head }) => b.lengthPrefixed(head.version >= 1 ? u16 : u8, { length: size }))),
    )
    expectBytes(Chunk, { head: { version: 1 }, body: 7 }, '0a000000 0000803f 0700')
    // Once to find the length, and once with it.
    expect(count.writes).toBe(2)
  })
})

describe('a failure that a custom codec recovers from', () => {
  const Either = b.withLengths({ n: u8 }, ({ n }) => {
    const Old = b.struct({ n: n.slot, mark: b.magic('A'), data: b.bytes({ length: n }), small: u8 })
    const New = b.struct({ kind: b.magic([9]), n: n.slot, data: b.array(u16, { length: n }), small: u16 })
    return b.custom<{ data: Uint8Array; small: number }>({
      read(reader) {
        const old = reader.tryRead(Old)
        if (old._tag === 'Right') return old.right
        const { data, small } = reader.read(New)
        return { data: new Uint8Array(Uint16Array.from(data).buffer), small }
      },
      write(writer, { data, small }) {
        try {
          writer.write(Old, { data, small })
        } catch {
          writer.write(New, { data: [...new Uint16Array(data.buffer)], small })
        }
      },
    })
  })

  it('leaves no length behind, in a read or in a write', () => {
    expectBytes(Either, { data: Uint8Array.of(1, 1), small: 3 }, '02 41 0101 03')
    expectBytes(Either, { data: Uint8Array.of(1, 1), small: 256 }, '09 01 0101 0001')
  })

  it('leaves no version behind', () => {
    const First = versioned(1, b.struct({ mark: b.magic('A') }), { header: u8 })
    const Second = b.struct({ kind: u8, body: versioned(7, u8, { header: u8 }) })
    const Save = b.custom<unknown>({
      read: (reader) => (reader.tryRead(First)._tag === 'Right' ? 'first' : reader.read(Second)),
      write() {},
    })
    expect(valueOf(decodeVersioned(Save, fromHex('01 07 05')))).toEqual({
      value: { kind: 1, body: 5 },
      version: 7,
    })
  })

  it("leaves no 'rest' behind", () => {
    const Tail = b.struct({ text: b.string({ length: 'rest' }), end: b.literal(0) })
    const Lenient = b.custom<number>({
      read: (reader) => reader.read(u8),
      write(writer, value) {
        expect(() => writer.write(Tail, { text: 'a', end: 1 as 0 })).toThrow()
        writer.write(u8, value)
      },
    })
    expectBytes(b.tuple([Lenient, u16]), [1, 2], '01 0200')
  })
})

it.each<[string, (length: never) => unknown]>([
  ['bytes', (length) => b.bytes({ length })],
  ['string', (length) => b.string({ length })],
  ['array', (length) => b.array(u8, { length })],
  ['setOf', (length) => b.setOf(u8, { length })],
  ['mapOf', (length) => b.mapOf(u8, u8, { length })],
  ['recordOf', (length) => b.recordOf(u8, { length })],
  ['lengthPrefixed', (length) => b.lengthPrefixed(u8, { length })],
  ['withLengths', (length) => b.withLengths({ length }, () => u8)],
])('%s refuses a length of text as it is defined', (name, define) => {
  for (const length of [b.string(), b.bigEndian(b.string())])
    expect(() => define(length as never)).toThrow(
      new TypeError(`${name}: length must be a codec of integers`),
    )
  expect(define(b.u64.pipe(b.imap(Number, BigInt)) as never)).toBeDefined()
})
