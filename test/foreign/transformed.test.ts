import { gunzipSync, gzipSync } from 'node:zlib'
import {
  addressSpace,
  array,
  asReceived,
  bigEndian,
  bind,
  bits,
  bytes,
  checksummed,
  context,
  custom,
  equals,
  f32,
  lengthPrefixed,
  pointer,
  provide,
  recursive,
  sizeBounds,
  string,
  struct,
  transformed,
  u16,
  u32,
  u8,
  varuint,
  withContext,
  withLengths,
  type Codec,
  type ByteTransform,
} from 'bitloom'
import { toType } from 'bitloom/io-ts'
import { decodeVersioned, delta, fingerprint, interpolator, since, versioned } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test, vi } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const rest = bytes({ length: 'rest' })

/** Works in place, as a user's may. */
function xor(key: number): ByteTransform {
  const flip = (data: Uint8Array) => (data.forEach((byte, at) => (data[at] = byte ^ key)), data)
  return { name: 'xor', decode: flip, encode: flip }
}
const inverted = xor(0xff)
const gzip: ByteTransform = {
  name: 'gzip',
  decode: (data, { maxBytes }) => gunzipSync(data, { maxOutputLength: maxBytes }),
  encode: gzipSync,
}

describe('bytes', () => {
  test('are stored under each rule for their length', () => {
    expectBytes(transformed(u16, inverted), 1, 'fe ff')
    expectBytes(transformed(u16, { ...inverted, length: u8 }), 1, '02 fe ff')
    expectBytes(transformed(u16, { ...inverted, length: 2 }), 1, 'fe ff')
    expectBytes(
      struct({ a: bits(4), b: transformed(bits(4), { ...inverted, length: 1 }) }),
      { a: 1, b: 2 },
      'd1 0f',
    )
    expect(issueOf(transformed(u16, { ...inverted, length: 3 }).tryEncode(1)).code).toBe('wrong_length')
    expect(sizeBounds(transformed(string(), { ...inverted, length: 4 }))).toEqual({
      minBits: 32,
      maxBits: 32,
    })
  })

  test("are zlib's own", () => {
    const codec = transformed(string(), gzip)
    expect(toHex(gunzipSync(codec.encode('hi')))).toBe('02 68 69')
    expect(codec.decodeOrThrow(gzipSync(fromHex('02 68 69')))).toBe('hi')
  })

  test('may have both their sizes in a header', () => {
    const codec = withLengths({ plain: u8, packed: u8 }, ({ plain, packed }) =>
      struct({
        plain: plain.slot,
        packed: packed.slot,
        body: transformed(lengthPrefixed(u16, { length: plain }), {
          name: 'doubled',
          decode: (data) => data.slice(data.length / 2),
          encode: (data) => Uint8Array.of(...data, ...data),
          length: packed,
        }),
      }),
    )
    expectBytes(codec, { body: 1 }, '02 04 01 00 01 00')
  })

  test('may hold an address space, and be the target of a pointer', () => {
    const Inner = transformed(addressSpace(pointer(u8, { offset: u8 })), inverted)
    expectBytes(addressSpace(pointer(Inner, { offset: u8, size: u8 })), 9, '02 02 fe f6')
  })

  test('get the version, the byte order, the context and the limits', () => {
    const wide = context<boolean>('wide')
    const Content = struct({
      n: withContext(wide, (isWide) => (isWide ? u16 : u8)),
      extra: since(2, u8, { default: 0 }),
    })
    const codec = versioned([1, 2], bigEndian(provide(transformed(Content, inverted), wide, true)), {
      header: u8,
    })
    expectBytes(codec, { n: 1, extra: 0 }, '01 ff fe', { version: 1 })
    expectBytes(codec, { n: 1, extra: 5 }, '02 ff fe fa')
    const Inside = transformed(versioned([1, 2], u8, { header: u8 }), inverted)
    expect(valueOf(decodeVersioned(Inside, fromHex('fd f6')))).toEqual({ value: 9, version: 2 })
    expect(issueOf(transformed(array(u8), inverted).decode(fromHex('fd 00 00'), { maxItems: 1 })).code).toBe(
      'limit_exceeded',
    )
  })

  test('of the caller never change', () => {
    for (const input of [fromHex('01 02'), Buffer.alloc(600, 1)]) {
      const before = toHex(input)
      const plain = transformed(rest, inverted).decodeOrThrow(input)
      const Kept = transformed(rest, { ...inverted, keep: true })
      const kept = Kept.decodeOrThrow(input)
      expect(toHex(transformed(rest, inverted).encode(plain))).toBe(before)
      expect(toHex(Kept.encode({ value: kept.value, stored: input }))).toBe(before)
      expect([toHex(input), toHex(kept.stored!), plain[0]]).toEqual([before, before, 0xfe])
    }
  })
})

describe('one encode compresses once', () => {
  type Data = Codec<Uint8Array>
  const counted = (inner: Data) =>
    withLengths({ n: varuint }, ({ n }) => struct({ n: n.slot, data: lengthPrefixed(inner, { length: n }) }))
  const data = Uint8Array.from({ length: 100_000 }, (_, at) => (at * at) >> 5)

  test.each<[string, (inner: Data) => Uint8Array]>([
    ['in a buffer that grows', (inner) => struct({ head: u32, inner }).encode({ head: 0, inner: data })],
    ['under withLengths', (inner) => counted(inner).encode({ data })],
    ['under a varuint length', (inner) => lengthPrefixed(inner).encode(data)],
    ['under a checksum', (inner) => checksummed(inner, { position: 'before' }).encode(data)],
    [
      'in an address space',
      (inner) =>
        addressSpace(pointer(counted(inner), { offset: varuint, size: varuint, align: 256 })).encode({
          data,
        }),
    ],
    ['inside another transform', (inner) => counted(transformed(inner, inverted)).encode({ data })],
    [
      'before a field that looks at it',
      (inner) =>
        struct({ a: lengthPrefixed(struct({ x: f32, inner })) })
          .pipe(bind('b', ({ a }) => (a.x ? u8 : u16)))
          .encode({ a: { x: 1, inner: data }, b: 0 }),
    ],
  ])('%s', (_, write) => {
    const encode = vi.fn(inverted.encode)
    write(transformed(rest, { ...inverted, encode }))
    expect(encode).toHaveBeenCalledTimes(1)
  })

  test('when bind builds the transform for each pass', () => {
    const calls = vi.fn(inverted.encode)
    const Built = struct({}).pipe(
      bind('n', () => transformed(u8, { ...inverted, encode: (data) => calls(data), length: 1 })),
    )
    expect(toHex(addressSpace(pointer(Built, { offset: u8 })).encode({ n: 1 }))).toBe('01 fe')
    expect(calls).toHaveBeenCalledTimes(1)
  })

  test("but never takes another transform's result", () => {
    const keyed = custom<number>({
      write: (writer, value) => writer.write(transformed(u8, xor(writer.blockOffset / 8)), value),
      read: (reader) => reader.read(transformed(u8, xor(reader.blockOffset / 8))),
    })
    const codec = withLengths({ n: varuint }, ({ n }) =>
      struct({ n: n.slot, data: bytes({ length: n }), keyed }),
    )
    const value = { data: new Uint8Array(128), keyed: 0 }
    expect(codec.encode(value).at(-1)).toBe(130)
  })
})

describe('keep', () => {
  const Kept = transformed(string(), { ...gzip, keep: true })
  const file = new Uint8Array(gzipSync(string().encode('aaaaaaaa'), { level: 0 }))

  test('writes the stored bytes again while they stand for the value', () => {
    const kept = Kept.decodeOrThrow(file)
    expect(kept).toStrictEqual({ value: 'aaaaaaaa', stored: file })
    expect(Kept.encode(structuredClone(kept))).toEqual(file)
    expect(Kept.encode({ value: kept.value })).not.toEqual(file)
  })

  test('passes over stored bytes that are stale, damaged or a bomb', () => {
    for (const stored of [file, file.slice(0, 9), gzipSync(new Uint8Array(2 ** 20))])
      expect(Kept.encode({ value: 'aaaaaaab', stored })).toEqual(Kept.encode({ value: 'aaaaaaab' }))
    expect(issueOf(Kept.tryEncode({ value: '', stored: [1] as never }))).toMatchObject({
      code: 'wrong_type',
      path: ['stored'],
    })
  })

  test('is not in the fingerprint, unlike the name, the length and the content', () => {
    const prints = [
      transformed(string(), gzip),
      transformed(u8, gzip),
      transformed(string(), inverted),
      transformed(string(), { ...gzip, length: u8 }),
    ].map((codec) => fingerprint(codec))
    expect(new Set(prints).size).toBe(4)
    expect(fingerprint(Kept)).toBe(prints[0])
  })
})

describe('issues', () => {
  const fileOf = (transform: ByteTransform) =>
    struct({ head: u8, body: transformed(struct({ a: u8, b: u16 }), transform) })
  const File = fileOf(inverted)

  test('in the content have its path, and the place of the stored bytes', () => {
    expect(issueOf(File.decode(fromHex('00 01 02')))).toEqual({
      code: 'truncated',
      path: ['body', 'b'],
      bitOffset: 8,
      message: 'body.b: needs 16 bits, but the input has 8 left (at byte 1 of what xor gives)',
    })
    expect(issueOf(File.decode(fromHex('00 01 02 03 04')))).toMatchObject({
      code: 'trailing_data',
      path: ['body'],
    })
    expect(issueOf(File.tryEncode({ head: 0, body: { a: 0, b: -1 } }))).toMatchObject({
      path: ['body', 'b'],
      bitOffset: 8,
    })
  })

  test('of the functions carry their name', () => {
    expect(issueOf(fileOf(gzip).decode(fromHex('00 01 02 03')))).toMatchObject({
      code: 'invalid_value',
      bitOffset: 8,
      message: expect.stringContaining('body: gzip: '),
    })
    const later = (async () => fromHex('')) as never
    const Later = transformed(rest, { name: 'later', decode: later, encode: later })
    const message = 'later must give a Uint8Array, and at once, but gave a Promise'
    expect([
      issueOf(Later.decode(fromHex(''))).message,
      issueOf(Later.tryEncode(fromHex(''))).message,
    ]).toEqual([message, message])
  })

  test('a RangeError is limit_exceeded, and keeps its words', () => {
    const decode = () => {
      throw new RangeError('the run is too long')
    }
    expect(issueOf(transformed(u8, { ...inverted, decode }).decode(fromHex('00')))).toMatchObject({
      code: 'limit_exceeded',
      message: 'xor: the run is too long',
    })
  })

  test('a pointer cannot point out of the content', () => {
    const near = pointer(u8, { offset: u8 })
    expect(() => transformed(near, inverted)).toThrow('a pointer cannot point out of it')
    const Hidden = addressSpace(transformed(struct({}).pipe(bind('p', () => near)), inverted))
    expect(issueOf(Hidden.decode(fromHex('ff'))).message).toContain('needs an addressSpace')
    expect(issueOf(Hidden.tryEncode({ p: 0 })).message).toContain('needs an addressSpace')
    expect(() => transformed(u8, { name: 'half', decode: inverted.decode } as never)).toThrow(
      'give decode and encode',
    )
  })
})

describe('data that inflates', () => {
  const limit = { maxBytes: 10_000 }
  const zeros = (count: number) => new Uint8Array(count)

  test('is stopped at maxBytes, also if the function ignores it', () => {
    for (const decode of [gzip.decode, (data: Uint8Array) => gunzipSync(data)]) {
      const codec = transformed(rest, { ...gzip, decode })
      expect(codec.decodeOrThrow(gzipSync(zeros(10_000)), limit)).toHaveLength(10_000)
      expect(issueOf(codec.decode(gzipSync(zeros(10_001)), limit))).toMatchObject({
        code: 'limit_exceeded',
        message: 'the data expands to more than 10000 bytes (maxBytes)',
      })
    }
  })

  test('shares one limit, side by side and nested, in both directions', () => {
    const Many = array(transformed(transformed(rest, gzip), { ...gzip, length: varuint }))
    const value = Array.from({ length: 50 }, () => zeros(3000))
    expect(issueOf(Many.decode(Many.encode(value), limit))).toMatchObject({
      code: 'limit_exceeded',
      path: [3],
    })
    expect(issueOf(Many.tryEncode(value, limit))).toMatchObject({ code: 'limit_exceeded', path: [3] })
  })

  test('is counted for each pointer at it', () => {
    const codec = addressSpace(
      array(pointer(transformed(rest, { ...gzip, length: u8 }), { offset: u8 }), { length: 4 }),
    )
    const bomb = gzipSync(zeros(3000))
    expect(issueOf(codec.decode(Uint8Array.of(4, 4, 4, 4, bomb.length, ...bomb), limit)).path).toEqual([3])
  })

  test('into itself ends at maxDepth', () => {
    const again = { name: 'again', decode: () => fromHex('00'), encode: inverted.encode, length: 1 }
    const Quine = recursive<unknown>((self) => transformed(self, again))
    expect(issueOf(Quine.decode(fromHex('00'), { maxDepth: 50 })).message).toContain('maxDepth')
  })
})

test('the other tools look inside', () => {
  const Point = struct({ x: f32, n: u8 })
  const codec = transformed(Point, { ...gzip, length: u8 })
  const [from, to] = [
    { x: 1, n: 0 },
    { x: 3, n: 0 },
  ]
  checkLaws(codec, { runs: 20 })
  checkLaws(transformed(Point, { ...inverted, keep: true }), { runs: 20 })
  expect(valueOf(delta(codec).patch(from, delta(codec).diff(from, to)))).toEqual(to)
  expect([{ x: 1 + 1e-12, n: 0 }, to].map((other) => equals(codec)(from, other))).toEqual([true, false])
  expect(asReceived(codec)({ x: 0.1, n: 0 }).x).toBe(Math.fround(0.1))
  expect(interpolator(codec)(from, to, 0.5).x).toBe(2)
  expect(toType(codec).decode({ x: 0, n: -1 })).toMatchObject({ left: [{ context: [{}, { key: 'n' }] }] })
})
