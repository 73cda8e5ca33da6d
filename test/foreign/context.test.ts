import {
  addressSpace,
  array,
  arrayUntil,
  arrayWithState,
  asReceived,
  bind,
  BitReader,
  bytes,
  context,
  custom,
  equals,
  f32,
  f64,
  pointer,
  provide,
  quantized,
  recursive,
  string,
  struct,
  u16,
  u8,
  varuint,
  withContext,
  withLengths,
  type Codec,
} from 'bitloom'
import { toType } from 'bitloom/io-ts'
import { delta, fingerprint, interpolator } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test, vi } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const wide = context<boolean>('wide')
const count = withContext(wide, (isWide) => (isWide ? u16 : u8))

describe('context', () => {
  const Body = array(struct({ n: count }))
  const File = struct({ version: u8 }).pipe(bind('body', ({ version }) => provide(Body, wide, version >= 5)))

  test('lets a header choose a codec at any depth', () => {
    expectBytes(File, { version: 4, body: [{ n: 1 }, { n: 2 }] }, '04 02 01 02')
    expectBytes(File, { version: 5, body: [{ n: 1 }, { n: 2 }] }, '05 02 01 00 02 00')
    expect(issueOf(File.decode(fromHex('05 02 01 00 02')))).toMatchObject({
      code: 'truncated',
      path: ['body', 1, 'n'],
      bitOffset: 32,
    })
  })

  test('takes the innermost value, and only inside its provide', () => {
    const codec = provide(struct({ a: count, b: provide(count, wide, false), c: count }), wide, true)
    expectBytes(codec, { a: 1, b: 2, c: 3 }, '01 00 02 03 00')
  })

  test('keeps two contexts of one name apart', () => {
    expect(issueOf(provide(count, context<boolean>('wide'), true).decode(fromHex('00 00')))).toMatchObject({
      code: 'invalid_value',
      message: 'the context "wide" has no value here: wrap the codec in provide',
    })
  })

  test('does not outlast a failed read', () => {
    const reader = new BitReader(fromHex('01'))
    expect(issueOf(reader.tryRead(provide(count, wide, true))).code).toBe('truncated')
    expect(issueOf(reader.tryRead(count)).code).toBe('invalid_value')
  })

  test('falls back on its default', () => {
    const size = context('size', { default: 2 })
    const data = withContext(size, (length) => bytes({ length }))
    expectBytes(data, fromHex('01 02'), '01 02')
    expectBytes(provide(data, size, 1), fromHex('01'), '01')
  })

  test('needs no memo, for a primitive, an object or a default', () => {
    const options = context<{ size: number } | number>('options', { default: { size: 1 } })
    const choose = vi.fn(() => struct({ n: u8 }))
    const List = array(withContext(options, choose))
    for (const codec of [List, provide(List, options, 1), provide(List, options, { size: 1 })]) {
      choose.mockClear()
      codec.decodeOrThrow(fromHex('03 01 02 03'))
      expect(choose).toHaveBeenCalledTimes(1)
    }
    expect(provide(List, options, 1)).toBe(provide(List, options, 1))
  })

  test('sees an object as it is when it is provided again', () => {
    const settings = { size: 1 }
    const key = context<typeof settings>('settings')
    const codec = provide(
      withContext(key, ({ size }) => bytes({ length: size })),
      key,
      settings,
    )
    expectBytes(codec, fromHex('01'), '01')
    settings.size = 2
    expectBytes(codec, fromHex('01 02'), '01 02')
  })

  test("decides a terminator's bits", () => {
    const key = context('wide', { default: false })
    const List = arrayUntil(
      withContext(key, (isWide) => (isWide ? u16 : u8)),
      0,
    )
    expectBytes(List, [1], '01 00')
    expectBytes(provide(List, key, true), [1], '01 00 00 00')
  })

  test('refuses what is no context, function or codec', () => {
    expect(() => withContext('wide' as never, () => u8)).toThrow('expected a context')
    expect(() => provide(u8, u8 as never, 1)).toThrow('expected a context')
    expect(() => withContext(wide, u8 as never)).toThrow('give a function')
    const broken = provide(
      withContext(wide, () => undefined as never),
      wide,
      true,
    )
    expect(issueOf(broken.decode(fromHex(''))).message).toContain('withContext: the result')
  })

  test('works with the other tools', () => {
    const Point = struct({ x: withContext(wide, (isWide) => (isWide ? f64 : f32)), n: count })
    const [Narrow, Wide] = [provide(Point, wide, false), provide(Point, wide, true)]
    const [from, to] = [
      { x: 1, n: 1 },
      { x: 3, n: 1 },
    ]
    checkLaws(Narrow, { runs: 20 })
    expect(fingerprint(Narrow)).not.toBe(fingerprint(Wide))
    expect(asReceived(Narrow)({ x: 0.1, n: 0 }).x).toBe(Math.fround(0.1))
    expect([Narrow, Wide].map((codec) => equals(codec)(from, { x: 1 + 1e-12, n: 1 }))).toEqual([true, false])
    expect(valueOf(delta(Wide).patch(from, delta(Wide).diff(from, to)))).toEqual(to)
    expect(interpolator(Wide)(from, to, 0.5)).toEqual({ x: 2, n: 1 })
    expect(toType(Wide).is({ x: 0, n: 300 })).toBe(true)
    expect(toType(Narrow).decode({ x: 0, n: 300 })).toMatchObject({ left: [{ context: [{}, { key: 'n' }] }] })
  })
})

describe('arrayWithState', () => {
  /** An index, which is followed by a name the first time that it is used. */
  const entry = (seen: Set<number>) =>
    struct({ id: u8 }).pipe(bind('name', ({ id }) => string(seen.has(id) ? { length: 0 } : {})))
  const table = {
    initial: () => new Set<number>(),
    next: (seen: Set<number>, { id }: { id: number }) => seen.add(id),
  }
  const Names = arrayWithState(entry, table)
  const names = [
    { id: 1, name: 'a' },
    { id: 1, name: '' },
    { id: 2, name: 'b' },
  ]
  const hex = '03 01 01 61 01 02 01 62'

  test('chooses each item by those before it, afresh in each call and each list', () => {
    expectBytes(Names, names, hex)
    expectBytes(array(Names), [names, names], `02 ${hex} ${hex}`)
  })

  test('chooses anew after the state has changed in place', () => {
    const Growing = arrayWithState((all: string[]) => string({ length: all.length + 1 }), {
      initial: (): string[] => [],
      next: (all, item) => (all.push(item), all),
    })
    expectBytes(Growing, ['a', 'bb'], '02 61 62 62')
  })

  test('starts afresh when a failure is explained', () => {
    expect(issueOf(Names.decode(fromHex(hex).slice(0, -1)))).toMatchObject({
      code: 'truncated',
      path: [2, 'name'],
    })
    expect(issueOf(Names.tryEncode([...names, { id: 256, name: '' }])).path).toEqual([3, 'id'])
  })

  test('starts afresh in a second pass', () => {
    const Counted = withLengths({ n: u8 }, ({ n }) =>
      struct({ n: n.slot, list: arrayWithState(entry, { ...table, length: n }) }),
    )
    expectBytes(Counted, { list: names }, hex)
    expectBytes(addressSpace(pointer(Names, { offset: u8 })), names, `01 ${hex}`)
  })

  test('starts afresh after a failed tryRead and after a peek', () => {
    const retrying = custom<typeof names>({
      write: (writer, value) => writer.write(Names, value),
      read(reader) {
        expect(issueOf(reader.tryRead(struct({ list: Names, more: u8 }))).path).toEqual(['more'])
        expect(reader.peek(Names)).toEqual(names)
        return reader.read(Names)
      },
    })
    expectBytes(retrying, names, hex)
  })

  test('gives a list inside itself a state of its own', () => {
    type Node = { n: number; kids: Node[] }
    const Forest = recursive<Node[]>((self) =>
      arrayWithState((index: number) => struct({ n: index ? u16 : u8, kids: self }), {
        initial: () => 0,
        next: (index) => index + 1,
      }),
    )
    expectBytes(
      Forest,
      [
        { n: 1, kids: [{ n: 2, kids: [] }] },
        { n: 3, kids: [] },
      ],
      '02 01 01 02 00 03 00 00',
    )
  })

  test('follows an item as the reader will see it, behind a pointer too', () => {
    const rough = quantized({ min: 0, max: 255, step: 1 })
    const listOf = (first: Codec<number>) =>
      arrayWithState((last: number) => (last >= 2 ? u16 : first), {
        initial: () => 0,
        next: (_, item) => item,
      })
    expect(toHex(listOf(rough).encode([1.9, 5]))).toBe('02 02 05 00')
    expect(toHex(addressSpace(listOf(pointer(rough, { offset: varuint }))).encode([1.9, 5]))).toBe(
      '02 04 05 00 02',
    )
  })

  test('keeps to maxLength, and reports what its functions throw', () => {
    expect(
      issueOf(arrayWithState(entry, { ...table, maxLength: 2, length: u8 }).decode(fromHex(hex))).code,
    ).toBe('limit_exceeded')
    const next = () => {
      throw new Error('no room in the table')
    }
    expect(issueOf(arrayWithState(entry, { ...table, next }).decode(fromHex(hex)))).toMatchObject({
      code: 'invalid_value',
      path: [0],
    })
    expect(() => arrayWithState(u8 as never, table as never)).toThrow('give a function')
    expect(() => arrayWithState(entry, { ...table, initial: new Set() as never })).toThrow(
      'must be functions',
    )
  })

  test('works with the other tools', () => {
    checkLaws(Names, { runs: 20 })
    const shorter = names.slice(1).map(({ id }) => ({ id, name: 'x' }))
    expect(valueOf(delta(Names).patch(names, delta(Names).diff(names, shorter)))).toEqual(shorter)
    expect(equals(Names)(names, structuredClone(names))).toBe(true)
    expect(interpolator(Names)(names, shorter, 0.5)).toBe(names)
    expect(toType(Names).decode([names[0], names[0]])._tag).toBe('Left')
  })
})
