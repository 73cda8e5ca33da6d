import {
  addressSpace,
  array,
  bind,
  bytes,
  placedAt,
  pointer,
  string,
  struct,
  u16,
  u8,
  varuint,
  type AnyCodec,
  type Codec,
  type FileLayout,
} from 'bitloom'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { fromHex, issueOf, toHex } from '../support/bytes.js'

const keep = { keep: true } as const
const rest = bytes({ length: 'rest' })
const name = pointer(string(), { offset: u8 })
const Names = addressSpace(array(name), keep)
const Blocks = addressSpace(array(pointer(rest, { offset: u8, size: u8 })), keep)

/** The file after an edit of its value. */
function edited<T>(codec: Codec<{ value: T; layout?: FileLayout }>, hex: string, edit: (value: T) => void) {
  const file = codec.decodeOrThrow(fromHex(hex))
  edit(file.value)
  const written = codec.encode(file)
  expect(codec.decodeOrThrow(written).value).toEqual(file.value)
  return toHex(written)
}

const sector = { offset: u8, size: u8, unit: 4 }
const Varints = addressSpace(
  struct({ head: bytes({ length: 126 }), p: pointer(u8, { offset: varuint }) }),
  keep,
)

test.each<[string, AnyCodec, string, FileLayout]>([
  [
    'gaps and another order',
    Names,
    '02 07 04 ee 01 62 dd 01 61 cc',
    {
      targets: [
        { pointer: 1, gap: 'ee' },
        { pointer: 0, gap: 'dd' },
      ],
      tail: 'cc',
    },
  ],
  ['a shared target', Names, '02 03 03 01 61', { targets: [{ pointer: 0 }, { pointer: 1, overlap: 2 }] }],
  [
    'overlapping targets',
    Blocks,
    '02 05 02 06 02 aa bb cc',
    { targets: [{ pointer: 0 }, { pointer: 1, overlap: 1 }] },
  ],
  ['an empty target at 0', Blocks, '01 00 00', { targets: [{ pointer: 0, overlap: 3 }] }],
  ['a target in the root', Blocks, '01 00 03', { targets: [{ pointer: 0, overlap: 3 }] }],
  [
    'an absent target',
    addressSpace(array(pointer(u8, { offset: u8, absent: 0 })), keep),
    '02 00 03 09',
    { targets: [{ pointer: 1 }] },
  ],
  [
    'junk in a last unit',
    addressSpace(pointer(u8, sector), keep),
    '01 01 00 00 09 aa bb cc',
    { targets: [{ pointer: 0, slack: 'aabbcc' }] },
  ],
  [
    'a skipped end',
    addressSpace(pointer(u8, { offset: u8, size: u8, trailing: 'skip' }), keep),
    '02 02 09 00',
    { targets: [{ pointer: 0, slack: '00' }] },
  ],
  [
    'a target out of line',
    addressSpace(pointer(u8, { offset: u8, align: 4 }), keep),
    '01 09',
    { targets: [{ pointer: 0, unaligned: true }] },
  ],
  [
    'a footer',
    addressSpace(struct({ n: u8, end: placedAt(u8, -2) }), keep),
    '01 ee 09 dd',
    { targets: [{ pointer: 0, gap: 'ee' }], tail: 'dd' },
  ],
  [
    'a varint that could be shorter',
    Varints,
    `${'00'.repeat(126)} 80 01 09`,
    { targets: [{ pointer: 0, offsetBits: 16 }] },
  ],
])('a file with %s comes back identical, after cloning and JSON too', (_, any, hex, layout) => {
  const codec = any as Codec<{ value: unknown; layout: FileLayout }>
  const file = codec.decodeOrThrow(fromHex(hex))
  expect(file.layout).toStrictEqual(layout)
  for (const copy of [
    file,
    structuredClone(file),
    { ...file, layout: JSON.parse(JSON.stringify(file.layout)) },
  ])
    expect(codec.encode(copy)).toEqual(fromHex(hex))
})

describe('after an edit', () => {
  test('the order and the bytes in between stay, and new targets come last', () => {
    const hex = '02 07 04 ee 01 62 dd 01 61 cc'
    expect(edited(Names, hex, (names) => (names[1] = 'bbb'))).toBe('02 09 04 ee 03 62 62 62 dd 01 61 cc')
    expect(edited(Names, hex, (names) => names.push('c'))).toBe('03 08 05 0a ee 01 62 dd 01 61 01 63 cc')
    expect(edited(Names, hex, (names) => names.pop())).toBe('01 04 ee dd 01 61 cc')
  })

  test('one user of a shared target gets its own, and the others still share', () => {
    expect(edited(Names, '03 04 04 04 01 61', (names) => (names[1] = 'b'))).toBe('03 04 06 04 01 61 01 62')
    expect(edited(Names, '02 03 03 01 61', (names) => (names[0] = 'b'))).toBe('02 03 05 01 62 01 61')
  })

  test('a target that was shared does not slide into the bytes in between', () => {
    expect(edited(Blocks, '02 07 02 07 02 ee dd aa bb', (blocks) => (blocks[0] = fromHex('')))).toBe(
      '02 07 00 07 02 ee dd aa bb',
    )
  })

  test('shared targets part at every level above the change', () => {
    const deep = Array.from({ length: 70 }).reduce<Codec<number>>(
      (inner) => pointer(inner, { offset: u8 }),
      u8,
    )
    const codec = addressSpace(struct({ a: deep, b: deep }), keep)
    const hex = toHex(Uint8Array.from({ length: 72 }, (_, at) => Math.max(at + 1, 2)))
    expect(edited(codec, hex, () => {})).toBe(hex)
    edited(codec, hex, (value) => (value.b = 0))
  })

  test('a footer stays at the end, and a part at a fixed place where it is', () => {
    const codec = addressSpace(struct({ name, fixed: placedAt(u8, 3), end: placedAt(u8, -1) }), keep)
    expect(edited(codec, '01 01 61 08 09', (value) => (value.name = 'abc'))).toBe(
      '04 00 00 08 03 61 62 63 09',
    )
  })

  test('a part that now takes the rest does not take the old bytes in between', () => {
    const Body = struct({ open: u8 }).pipe(bind('data', ({ open }) => (open ? rest : bytes({ length: 1 }))))
    expect(edited(addressSpace(Body, keep), '00 aa ee', (value) => (value.open = 1))).toBe('01 aa')
    expect(
      edited(addressSpace(pointer(Body, { offset: u8 }), keep), '01 00 aa ee', (value) => (value.open = 1)),
    ).toBe('01 01 aa')
  })
})

test('with no layout, the targets are in the order of their pointers', () => {
  expect(toHex(Names.encode({ value: ['a', 'a'] }))).toBe('02 03 05 01 61 01 61')
})

test('spaces inside each other keep a layout each', () => {
  const codec = addressSpace(pointer(Names, { offset: u8, size: u8 }), keep)
  expect(edited(codec, '03 05 ee 01 03 dd 01 61 cc', (inner) => (inner.value[0] = ''))).toBe(
    '03 04 ee 01 03 dd 00 cc',
  )
})

test.each([
  [7, []],
  [{}, ['targets']],
  [{ targets: [null] }, ['targets', 0]],
  [{ targets: [{ pointer: -1 }] }, ['targets', 0, 'pointer']],
  [{ targets: [{ pointer: 0, gap: 'xy' }] }, ['targets', 0, 'gap']],
  [{ targets: [{ pointer: 0, overlap: 0.5 }] }, ['targets', 0, 'overlap']],
  [{ targets: [{ pointer: 0, offsetBits: 'wide' }] }, ['targets', 0, 'offsetBits']],
  [{ targets: [], tail: 'abc' }, ['tail']],
])('%j is no layout', (layout, path) => {
  expect(issueOf(Names.tryEncode({ value: ['a'], layout } as never)).path).toEqual(['layout', ...path])
})

describe('random files', () => {
  const Entry = struct({
    block: pointer(rest, { offset: u16, size: u8 }),
    word: pointer(u16, { offset: varuint, align: 2, absent: 0 }),
    sector: pointer(u8, { offset: u16, size: u8, unit: 2, trailing: 'skip' }),
  })
  const File = addressSpace(
    struct({ entries: array(Entry), first: placedAt(u8, 150), last: placedAt(u16, -3) }),
    keep,
  )
  const Raw = array(struct({ block: u16, blockSize: u8, word: varuint, sector: u16, sectorSize: u8 }))

  /** Few distinct bytes and places, so that targets often meet and often agree. */
  const upTo = (max: number) =>
    fc.oneof(
      fc.nat(max),
      fc.nat(5).map((step) => Math.floor((max * step) / 5)),
    )
  const entry = fc.record({
    block: upTo(180),
    blockSize: upTo(20),
    word: upTo(198),
    sector: upTo(95),
    sectorSize: fc.integer({ min: 1, max: 5 }),
  })
  const files = fc
    .tuple(fc.array(entry, { maxLength: 8 }), fc.uint8Array({ minLength: 200, maxLength: 200, max: 2 }))
    .map(([entries, noise]) => Uint8Array.from([...Raw.encode(entries), ...noise]).slice(0, 200))

  test('come back identical', () => {
    fc.assert(
      fc.property(files, (file) => {
        const { value, layout } = File.decodeOrThrow(file)
        expect(toHex(File.encode({ value, layout: JSON.parse(JSON.stringify(layout)) }))).toBe(toHex(file))
      }),
      { numRuns: 300 },
    )
  })

  test("are right after an edit, and with another file's layout", () => {
    fc.assert(
      fc.property(files, files, fc.nat(7), fc.uint8Array({ maxLength: 30 }), (file, other, at, block) => {
        const { value, layout } = File.decodeOrThrow(file)
        value.entries[Math.min(at, value.entries.length)] = { block, sector: 9 }
        value.last ^= at & 1
        for (const each of [layout!, File.decodeOrThrow(other).layout!])
          expect(File.decodeOrThrow(File.encode({ value, layout: each })).value).toEqual(value)
      }),
      { numRuns: 300 },
    )
  })

  test('are right with any layout of the right shape', () => {
    const hex = fc.uint8Array({ maxLength: 9 }).map((data) => toHex(data).replaceAll(' ', ''))
    const target = fc.record(
      {
        pointer: fc.nat(12),
        gap: hex,
        slack: hex,
        overlap: fc.nat(200),
        unaligned: fc.constant(true as const),
        offsetBits: fc.nat(),
      },
      { requiredKeys: ['pointer'] },
    )
    fc.assert(
      fc.property(files, fc.record({ targets: fc.array(target), tail: hex }), (file, layout) => {
        const { value } = File.decodeOrThrow(file)
        expect(File.decodeOrThrow(File.encode({ value, layout })).value).toEqual(value)
      }),
      { numRuns: 300 },
    )
  })
})
