import {
  addressSpace,
  array,
  bigEndian,
  bits,
  bool,
  bytes,
  custom,
  f32,
  imap,
  msbFirst,
  nullable,
  optional,
  pointer,
  presentIf,
  quatSmallest3,
  recursive,
  string,
  struct,
  typedArray,
  u16,
  u32,
  u8,
  unitVec3,
  varuint,
  withLengths,
  type AnyCodec,
  type Codec,
} from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { formatTraceHtml, trace } from 'bitloom/inspect'
import { removed, versioned } from 'bitloom/replication'
import { inflateRawSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { GzippedNbt } from '../../examples/nbt.js'
import { Region } from '../../examples/region.js'
import { Wad } from '../../examples/wad.js'
import { deflate } from '../../src/inspect/html/deflate.js'
import { fieldAt, fieldsMatching, parseOffset, parsePath } from '../../src/inspect/viewer/find.js'
import type { Tree } from '../../src/inspect/viewer/tree.js'
import { contentsOf, labelOf, pathOf } from '../../src/inspect/viewer/words.js'
import { fromHex } from '../support/bytes.js'
import { hasFiles, realFile } from '../support/files.js'
import { noise } from './noise.js'
import { expectCompletePage, pageOf, treeOf } from './page-tree.js'

const valueAt = (tree: Tree, path: string) => contentsOf(tree, fieldAt(tree, parsePath(path)!)!)
const rowsOf = (tree: Tree) =>
  [...tree.children(tree.root)].map((row) => `${labelOf(row)} ${tree.valueOf(row)}`)

describe('deflate', () => {
  const skewed = noise(100_000).map((byte, at) => (at % 2 ? Math.clz32(byte * at) : 0))
  it.each([
    ['nothing', new Uint8Array()],
    ['one byte', Uint8Array.of(7)],
    ['zeros that end with a block', new Uint8Array(2 * 131_072)],
    ['noise', noise(140_000)],
    ['bytes of very uneven frequency', skewed],
    [
      'repeats at the far end of the window',
      Buffer.concat([32_767, 32_768, 32_769, 300].map((size) => noise(size))),
    ],
  ])('gives zlib back %s', (_, data) => {
    const packed = deflate(data)
    expect(inflateRawSync(packed).equals(data)).toBe(true)
    expect(packed.length).toBeLessThan(data.length * 1.01 + 40)
  })
})

describe("a page's values", () => {
  it('has those of a detached length, a removed field and what is absent', async () => {
    const Sized = withLengths({ size: u8 }, ({ size }) =>
      struct({ size: size.slot, data: bytes({ length: size }) }),
    )
    expect(rowsOf(await pageOf(Sized, fromHex('02 aa bb')))).toEqual(['size 2', 'data <aa bb>'])
    const Save = versioned([1, 2], struct({ old: removed(2, u8, { default: 0 }) }), { header: u8 })
    expect(rowsOf(await pageOf(Save, fromHex('01 09')))).toEqual(['(version) 1', 'old 9'])
    const Gaps = addressSpace(
      struct({ a: presentIf(false, u8), b: pointer(u8, { offset: u8, absent: 0 }), c: optional(u8) }),
    )
    expect(rowsOf(await pageOf(Gaps, fromHex('00 00')))).toEqual(['a absent', 'b absent', 'c absent'])
  })

  it('works out rotations and directions, in either order of bits and bytes', async () => {
    const Pose = struct({ lead: bits(3), turn: quatSmallest3(), aim: unitVec3(), rest: bits(5) })
    const pose = {
      lead: 1,
      turn: { x: 0.1, y: -0.7, z: 0.1, w: 0.7 },
      aim: { x: 0.6, y: 0, z: -0.8 },
      rest: 0,
    }
    for (const codec of [Pose, msbFirst(Pose), bigEndian(Pose)])
      await expectCompletePage(codec, codec.encode(pose))
  })

  it("has what a user's functions give, also where the same bits give another value", async () => {
    const byPlace = custom({
      write: () => {},
      read: (reader) => reader.readBits(8) + reader.bitOffset,
      minBits: 8,
    })
    const seventh = u32.pipe(
      imap(
        (n) => n / 7,
        (n) => n * 7,
      ),
    )
    await expectCompletePage(
      array(struct({ byPlace, seventh }), { length: 50 }),
      noise(250).map((byte) => byte & 1),
    )
  })

  it('has the numbers of a typed array as items', async () => {
    const tree = await pageOf(
      typedArray('f32'),
      array(f32).encode(Array.from({ length: 500 }, (_, at) => at / 10)),
    )
    expect([valueAt(tree, '[1]'), valueAt(tree, '[499]')]).toEqual(['0.1', '49.9'])
  })

  it('has what a copied trace holds, since that cannot be read again', async () => {
    const copy = structuredClone(trace(array(u8), fromHex('03 07 08 09'), { foldAfter: 1 }))
    expect(rowsOf(await treeOf(formatTraceHtml(copy)))).toEqual(['(length) 3', '[0] 7', '[1…] 2 more items'])
  })

  it('goes deeper than a trace', async () => {
    type Chain = { next: Chain | null }
    const Chain: Codec<Chain> = recursive((self) => struct({ next: nullable(self) }))
    const tree = await pageOf(Chain, Uint8Array.from([...Array(124).fill(0xff), 0]))
    expect(fieldAt(tree, Array(200).fill('next'))).toMatchObject({ start: 199, end: 993 })
  })
})

describe("a page's size", () => {
  const SIZE = 60_000
  const empty = formatTraceHtml(trace(u8, Uint8Array.of(0))).length
  const exactFloat = custom({
    minBits: 32,
    write: () => {},
    read: (reader) => new Float32Array(Uint32Array.of(reader.readBits(32)).buffer)[0],
  })
  const Loose = struct({ id: varuint, name: string(), target: optional(u16), tags: array(u8) })
  const loose = [...noise(6000)].map((byte, at) => ({
    id: byte * at,
    name: (byte * at ** 3).toString(36).slice(byte % 8),
    target: byte & 1 ? at : undefined,
    tags: Array(byte % 3).fill(at % 256),
  }))
  const turns = Array.from({ length: SIZE / 4 }, (_, at) => {
    const [x, y] = [Math.sin(at ** 2) * Math.cos(at), Math.sin(at ** 2) * Math.sin(at)]
    return { x, y, z: Math.cos(at ** 2) * 0.6, w: Math.cos(at ** 2) * 0.8 }
  })
  const Flags = struct({ a: optional(bits(3)), b: optional(bool), c: optional(bits(5)) })

  it.each<[string, AnyCodec, Uint8Array]>([
    ['noise', array(struct({ a: u32, b: f32 }), { length: SIZE / 8 }), noise(SIZE)],
    ['bit-packed items', array(struct({ a: bits(3), b: bool }), { length: SIZE * 2 }), noise(SIZE)],
    ['optional bits', array(Flags, { length: 20_000 }), noise(18_000)],
    ['items of many sizes', array(Loose), array(Loose).encode(loose)],
    ['rotations', array(quatSmallest3()), array(quatSmallest3()).encode(turns)],
    ["a custom codec's floats", array(exactFloat, { length: SIZE / 4 }), noise(SIZE)],
  ])('grows by less than 2.5 times a payload of %s', (_, codec, payload) => {
    // The table for readers without JavaScript has a fixed number of rows.
    const html = formatTraceHtml(trace(codec, payload)).replace(/<noscript>.*<\/noscript>/s, '')
    expect((html.length - empty) / payload.length).toBeLessThan(2.5)
  })
})

describe('finding', () => {
  it('reads offsets and paths', () => {
    expect(['4096', '4,096', '0x1000', '1a', ''].map(parseOffset)).toEqual([
      4096,
      4096,
      4096,
      undefined,
      undefined,
    ])
    expect(['a[3].b', '["a.\\"b"].c', 'a[', 'a..b'].map(parsePath)).toEqual([
      ['a', '3', 'b'],
      ['a."b', 'c'],
      undefined,
      undefined,
    ])
  })

  it('takes any text as a path without throwing', () => {
    for (const query of ['["\x01"]', '["\\x"]', '["\\u12"]', ']', '.'])
      expect(() => parsePath(query)).not.toThrow()
  })

  it('finds keys and text, and an item by its name', async () => {
    const Bag = struct({ gold: u8, items: array(struct({ name: string(), note: string() })) })
    const items = [
      { name: 'Axe', note: 'not GOLDEN' },
      { name: 'Gold ring', note: '' },
    ]
    const tree = await pageOf(Bag, Bag.encode({ gold: 1, items }))
    expect([...fieldsMatching(tree, 'gold')].map((field) => pathOf(field!))).toEqual([
      'gold',
      'items[0].note',
      'items[1]',
    ])
  })
})

describe.skipIf(!hasFiles)('the page of a real file', () => {
  it.each<[string, AnyCodec]>([
    ['gvas/Slot1.sav', gvas()],
    ['gvas/SaveSlot_03.sav', gvas()],
    ['gvas/vector2d.sav', gvas()],
    ['nbt/bigtest.nbt.gz', GzippedNbt],
    ['nbt/r.4.-4.mca', Region],
    ['wad/dm03.wad', Wad],
  ])('has every field of %s, whole or cut', async (name, codec) => {
    const file = realFile(name)
    await expectCompletePage(codec, file)
    await expectCompletePage(codec, file.subarray(0, Math.floor(file.length * 0.9)))
  })
})
