import {
  array,
  arrayThrough,
  arrayUntil,
  bind,
  bits,
  bool,
  bytes,
  checksummed,
  CodecError,
  custom,
  decodeStream,
  lengthPrefixed,
  literal,
  magic,
  mapOf,
  msbFirst,
  optional,
  ranged,
  recursive,
  string,
  struct,
  tagged,
  u16,
  u32,
  u8,
  varuint,
  withLengths,
  type Codec,
  type CodecOptions,
} from 'bitloom'
import { since, versioned } from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { fromHex } from '../support/bytes.js'

function sourceOf(chunks: Iterable<Uint8Array>, cancel?: (reason: unknown) => void) {
  const iterator = chunks[Symbol.iterator]()
  return new ReadableStream<Uint8Array>({
    pull(controller) {
      const next = iterator.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
    ...(cancel && { cancel }),
  })
}

async function collect<T>(codec: Codec<T>, chunks: Iterable<Uint8Array>, options?: CodecOptions) {
  const values: T[] = []
  const sink = new WritableStream<T>({ write: (value) => void values.push(value) })
  const error = await sourceOf(chunks)
    .pipeThrough(decodeStream(codec, options))
    .pipeTo(sink)
    .catch((thrown) => thrown)
  return { values, error }
}

const byteByByte = (data: Uint8Array) => Array.from(data, (byte) => Uint8Array.of(byte))

type Tree = { children: Tree[] }
const Message = tagged('type', {
  bit: struct({ on: bool }),
  text: struct({ short: string(), wide: string({ encoding: 'utf16le', length: 'terminated' }) }),
  lists: struct({
    ids: arrayUntil(bits(5), 0),
    steps: arrayThrough(struct({ last: bool }), ({ last }) => last),
  }),
  block: lengthPrefixed(struct({ rest: bytes({ length: 'rest' }) })),
  summed: checksummed(struct({ scores: mapOf(u8, optional(varuint)), head: msbFirst(u16) })),
  bound: struct({ count: bits(3) }).pipe(bind('items', ({ count }) => array(string(), { length: count }))),
  apart: withLengths({ n: u8 }, ({ n }) => struct({ n: n.slot, id: u16, items: array(u16, { length: n }) })),
  tree: struct({ root: recursive<Tree>((self) => struct({ children: array(self, { maxLength: 2 }) })) }),
  old: struct({ save: versioned([1, 2], struct({ mana: since(2, u16, { default: 0 }) }), { header: u8 }) }),
})

describe('messages', () => {
  test('come out the same however the bytes are cut', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(arbitrary(Message), { maxLength: 5 }),
        fc.array(fc.nat(400)),
        async (values, cuts) => {
          const data = Buffer.concat(values.map((value) => Message.encode(value)))
          const edges = [0, ...cuts.sort((a, b) => a - b), Infinity]
          const chunks = edges.slice(1).map((end, at) => data.subarray(edges[at], end))
          expect(await collect(Message, chunks)).toEqual({ values })
        },
      ),
    ))

  test('are each delivered at their last byte, with no more input', () =>
    fc.assert(
      fc.asyncProperty(fc.array(arbitrary(Message), { maxLength: 3 }), async (values) => {
        const { readable, writable } = decodeStream(Message)
        const [reader, writer] = [readable.getReader(), writable.getWriter()]
        // One array for every chunk, as a sender may do once its write has settled.
        const chunk = new Uint8Array(1)
        for (const value of values) {
          const next = reader.read()
          for (const byte of Message.encode(value)) await writer.write(chunk.fill(byte))
          expect((await next).value).toEqual(value)
        }
      }),
      { numRuns: 50 },
    ))

  test('get the options, may be undefined, and come from a real TransformStream', async () => {
    const Grown = struct({ id: u8, mana: since(2, u8, { default: 9 }) })
    expect(await collect(Grown, [fromHex('01')], { version: 1 })).toEqual({ values: [{ id: 1, mana: 9 }] })
    expect((await collect(optional(bits(7)), [fromHex('00 03')])).values).toStrictEqual([undefined, 1])
    expect(decodeStream(u8)).toBeInstanceOf(TransformStream)
  })
})

describe('work, when an unframed message comes a byte at a time', () => {
  let reads = 0
  const counted = custom<number>({
    write: (writer, value) => writer.writeBits(value, 8),
    read: (reader) => (reads++, reader.readBits(8)),
  })
  const ones = Array.from({ length: 2000 }, () => 1)
  const wrapper = custom<number[]>({
    write: (writer, value) => writer.write(list, value),
    read: (reader) => reader.read(list),
  })
  const list = arrayUntil(counted, 0)

  test.each([
    ['a sentinel', list],
    ['a count', array(counted)],
    ['a custom codec around a list', wrapper],
    ['a checksum', checksummed(list)],
    [
      'a detached length',
      withLengths({ n: u16 }, ({ n }) => struct({ n: n.slot, items: array(counted, { length: n }) })),
      { items: ones },
    ],
    [
      'a list built by bind',
      struct({ n: u16 }).pipe(bind('items', ({ n }) => array(counted, { length: n }))),
      { n: 2000, items: ones },
    ],
    [
      'long text after a list',
      struct({ list, text: string({ length: 'terminated' }) }),
      { list: ones, text: 'x'.repeat(2000) },
    ],
  ] as [string, Codec<unknown>, unknown?][])('is linear with %s', async (_, codec, value = ones) => {
    const chunks = byteByByte(codec.encode(value))
    reads = 0
    expect(await collect(codec, chunks)).toEqual({ values: [value] })
    expect(reads).toBeLessThan(4 * ones.length)
  })
})

describe('failure', () => {
  const Level = struct({ id: u8, level: ranged(0, 200) })

  test('comes after the good messages of its chunk, with its place in the stream', async () => {
    const { values, error } = await collect(Level, [fromHex('01 01 02 02 03 ff 04 04')])
    expect(values.map(({ id }) => id)).toEqual([1, 2])
    expect(error).toBeInstanceOf(CodecError)
    expect(error).toMatchObject({ code: 'out_of_range', path: [2, 'level'], bitOffset: 40 })
  })

  test('an unfinished last message is truncated', async () => {
    const { values, error } = await collect(Level, byteByByte(fromHex('01 01 02')))
    expect(values).toHaveLength(1)
    expect(error).toMatchObject({ code: 'truncated', path: [1, 'level'], bitOffset: 24 })
  })

  test.each([
    ['a block too small for its content', lengthPrefixed(u32), '01 00', 'truncated'],
    ['a claimed size past the limit', bytes({ length: u32 }), 'ff ff ff ff', 'limit_exceeded'],
    ['a claimed count past the limit', array(u32, { length: u16 }), 'ff 00', 'limit_exceeded'],
    ['a list that never ends', arrayUntil(u8, 0), '01'.repeat(100), 'limit_exceeded'],
    ['text past its maxLength', string({ length: 'terminated', maxLength: 2 }), '61 61 61', 'limit_exceeded'],
    ['a bad item of a long list', arrayUntil(Level, magic([0])), '01 01 02 ff', 'out_of_range'],
  ] as [string, Codec<unknown>, string, string][])(
    '%s fails without waiting for more',
    async (_, codec, hex, code) => {
      const { readable, writable } = decodeStream(codec, { maxBytes: 100 })
      const writer = writable.getWriter()
      for (const chunk of byteByByte(fromHex(hex))) writer.write(chunk).catch(() => undefined)
      await expect(readable.getReader().read()).rejects.toMatchObject({ code })
    },
  )

  test('maxBytes limits a message, not a chunk', async () => {
    expect((await collect(u16, [new Uint8Array(100)], { maxBytes: 2 })).values).toHaveLength(50)
    expect((await collect(u32, [new Uint8Array(100)], { maxBytes: 3 })).error.code).toBe('limit_exceeded')
  })

  test('cancels the source, as the consumer does', async () => {
    const endless = (byte: number) => ({
      *[Symbol.iterator]() {
        for (;;) yield Uint8Array.of(0, byte)
      },
    })
    const reasonAfter = (byte: number, use: (reader: ReadableStreamDefaultReader) => Promise<unknown>) =>
      new Promise(
        (resolve) => void use(sourceOf(endless(byte), resolve).pipeThrough(decodeStream(Level)).getReader()),
      )
    expect(await reasonAfter(0xff, (reader) => reader.read().catch(() => undefined))).toBeInstanceOf(
      CodecError,
    )
    expect(await reasonAfter(0, (reader) => reader.read().then(() => reader.cancel('enough')))).toBe('enough')
  })

  test('a chunk that is not bytes', async () => {
    expect((await collect(u8, ['text' as never])).error).toMatchObject({ code: 'wrong_type' })
  })

  test('messages that have no end, or no bits', async () => {
    expect(() => decodeStream(bytes({ length: 'rest' }))).toThrow(
      'decodeStream: a message cannot take the rest',
    )
    expect(() => decodeStream(literal(1))).toThrow('decodeStream: a message must take at least one bit')
    expect((await collect(since(2, u8, { default: 0 }), [fromHex('00')], { version: 1 })).error.code).toBe(
      'invalid_value',
    )
  })
})

test('a slow consumer holds the source back', async () => {
  let sent = 0
  const source = sourceOf({
    *[Symbol.iterator]() {
      for (; ; sent++) yield new Uint8Array(100)
    },
  })
  const reader = source.pipeThrough(decodeStream(u8)).getReader()
  for (let count = 0; count < 1000; count++) await reader.read()
  await new Promise((resolve) => setTimeout(resolve))
  expect(sent).toBeLessThan(15)
  await reader.cancel()
})
