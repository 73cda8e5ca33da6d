import {
  addressSpace,
  align,
  array,
  arrayThrough,
  arrayUntil,
  arrayWithState,
  bigEndian,
  BitReader,
  bind,
  bits,
  bool,
  bytes,
  checksummed,
  CodecError,
  context,
  custom,
  decodeStream,
  fixedSize,
  lengthPrefixed,
  literal,
  magic,
  mapOf,
  msbFirst,
  optional,
  pointer,
  provide,
  ranged,
  recursive,
  sparse,
  string,
  struct,
  switchOn,
  tagged,
  transformed,
  tuple,
  u16,
  u32,
  u8,
  varuint,
  withContext,
  withLengths,
  type AnyCodec,
  type Codec,
  type CodecOptions,
} from 'bitloom'
import { since, versioned } from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { ResumingReader } from '../../src/combinators/stream/resuming-reader.js'
import { fromHex } from '../support/bytes.js'
import { confined, runs, schemas } from '../support/schemas.js'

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

/** Writes the bytes one at a time and never ends the input, so this hangs if the stream waits for more. */
async function firstOf<T>(codec: Codec<T>, data: Uint8Array, options?: CodecOptions) {
  const { readable, writable } = decodeStream(codec, options)
  const writer = writable.getWriter()
  for (const chunk of byteByByte(data)) writer.write(chunk).catch(() => undefined)
  return (await readable.getReader().read()).value
}

/** Every way to cut the bytes in two, and into single bytes. */
const cuttings = (data: Uint8Array) => [
  byteByByte(data),
  ...Array.from(data, (_, at) => [data.subarray(0, at), data.subarray(at)]),
]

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

  test('of any schema, damaged or not, are those of whole decoding', () => {
    const options = { version: 3, maxItems: 200 }
    const damage = fc.option(fc.tuple(fc.nat(), fc.nat(255)))
    return fc.assert(
      fc.asyncProperty(
        schemas(3).map(confined),
        fc.noShrink(fc.nat()),
        damage,
        async (term, seed, damage) => {
          const codec = tuple([bits(3), term.value])
          const sent = fc.sample(arbitrary(codec, options), { seed, numRuns: 2 })
          const data = Buffer.concat(sent.map((value) => codec.encode(value, options)))
          if (damage) data[damage[0] % data.length] = damage[1]
          const values = []
          let issue
          for (let at = 0; at < data.length && !issue;) {
            const result = codec.decodePrefix(data.subarray(at), options)
            if (result._tag === 'Left') issue = { ...result.left, bitOffset: result.left.bitOffset + at * 8 }
            else {
              values.push(result.right.value)
              at += Math.ceil(result.right.bitsRead / 8)
            }
          }
          if (values.length > 0) expect(await firstOf(codec, data, options)).toEqual(values[0])
          for (const chunks of [byteByByte(data), [data.subarray(0, seed % 9), data.subarray(seed % 9)]]) {
            const { values: got, error } = await collect(codec, chunks, options)
            expect(got).toEqual(values)
            // A stream refuses a claim beyond its limit without reading on.
            if (issue && error?.message.includes('the message takes at least')) continue
            expect(error && [error.code, error.path, error.bitOffset]).toEqual(
              issue && [issue.code, [values.length, ...issue.path], issue.bitOffset],
            )
          }
        },
      ),
      runs(150),
    )
  })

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

describe('steps, when a message comes a byte at a time', () => {
  type Chain = { next?: Chain }
  const chainOf = (depth: number): Chain => (depth > 0 ? { next: chainOf(depth - 1) } : {})
  const through = <T>(codec: Codec<T>) =>
    custom<T>({ write: (writer, value) => writer.write(codec, value), read: (reader) => reader.read(codec) })
  const tried = <T>(codec: Codec<T>) =>
    custom<T>({
      write: (writer, value) => writer.write(codec, value),
      read(reader) {
        const result = reader.tryRead(codec)
        return result._tag === 'Right' ? result.right : reader.fail('invalid_value', 'no alternative fits')
      },
    })
  const deep = (wrap: (codec: Codec<Chain>) => Codec<Chain>) => (size: number) => [
    recursive<Chain>((self) => wrap(struct({ mark: magic('ab'), next: optional(self), gap: align() }))),
    chainOf(size),
  ]
  const wide = <T>(size: number, each: T) =>
    Object.fromEntries(Array.from({ length: size }, (_, at) => [`f${at}`, each]))

  /** How often the reader is asked for bits, or for a step that it may remember. */
  async function workFor([codec, value]: unknown[]) {
    const data = (codec as Codec<unknown>).encode(value)
    const need = vi.spyOn(BitReader.prototype, 'need')
    const once = vi.spyOn(ResumingReader.prototype, 'once')
    try {
      expect(await firstOf(codec as Codec<unknown>, data)).toEqual(value)
      return need.mock.calls.length + once.mock.calls.length
    } finally {
      vi.restoreAllMocks()
    }
  }

  test.each([
    ['depth', deep((level) => level)],
    ['nested checksums', deep(checksummed)],
    ['nested byte orders', deep((level) => bigEndian(level))],
    ['nested versions', deep((level) => versioned(1, level, { header: u16 }))],
    ['nested options', deep((level) => level.with({ maxItems: 5 }))],
    ['nested custom codecs', deep(through)],
    ['nested tries', deep(tried)],
    [
      'nested detached lengths',
      (size: number) => {
        const Nest = recursive<[undefined, unknown[]]>((self) =>
          withLengths({ n: u16 }, ({ n }) => tuple([n.slot, array(self as Codec<unknown>, { length: n })])),
        )
        const nest = (depth: number): unknown[] => [undefined, depth > 0 ? [nest(depth - 1)] : []]
        return [Nest, nest(size)]
      },
    ],
    ['a wide struct', (size: number) => [struct(wide(size, u16)), wide(size, 7)]],
    [
      'a wide sparse struct',
      (size: number) => [sparse(wide(size, u16), { defaults: wide(size, 0) }), wide(size, 7)],
    ],
    [
      'many dependent fields',
      (size: number) => [
        Object.keys(wide(size, 0)).reduce<Codec<object>>(
          (base, key) => base.pipe(bind(key, () => array(u8))) as never,
          struct({}),
        ),
        wide(size, [1, 2]),
      ],
    ],
    ['terminated text', (size: number) => [string({ length: 'terminated' }), 'x'.repeat(size)]],
    ['a last item', (size: number) => [arrayThrough(u16, (item) => item === 0), [...Array(size).fill(1), 0]]],
  ])('are linear in %s', async (_, build) => {
    const [small, large] = [await workFor(build(40)), await workFor(build(160))]
    expect(large).toBeLessThan(small * 4.5)
  })

  test('do not overflow the stack where whole decoding would not', async () => {
    const [codec, value] = deep((level) => level)(990) as [Codec<Chain>, Chain]
    const data = codec.encode(value)
    const [head, tail] = [data.subarray(0, -200), byteByByte(data.subarray(-200))]
    const need = vi.spyOn(BitReader.prototype, 'need')
    const { values } = await collect(codec, [head, ...tail])
    const reads = need.mock.calls.length
    vi.restoreAllMocks()
    expect(codec.encode(values[0]!)).toEqual(data)
    expect(reads).toBeLessThan(data.length * 8)
  })
})

describe('tryRead', () => {
  const firstFitting = (...choices: Pick<Codec<unknown>, 'decodeOrThrow'>[]) =>
    custom<unknown>({
      write: (writer) => writer.fail('invalid_value', 'is only read'),
      read(reader) {
        for (const choice of choices) {
          const result = reader.tryRead(choice)
          if (result._tag === 'Right') return result.right
        }
        return reader.fail('invalid_value', 'no alternative fits')
      },
    })
  const Long = struct({ mark: magic([1]), id: u16 })
  const LongOrShort = firstFitting(Long, u8)

  test('chooses as on the whole input, however that is cut', async () => {
    for (const chunks of cuttings(fromHex('01 05 00  02  01 06 00  01 07')))
      expect(await collect(LongOrShort, chunks)).toEqual({ values: [{ id: 5 }, 2, { id: 6 }, 1, 7] })
  })

  test.each([
    ['an alternative that is ruled out', LongOrShort, '02', 2],
    ['the end of a block', lengthPrefixed(LongOrShort), '01 01', 1],
    ['a block that is too small', firstFitting(fixedSize(varuint, 1), u8), '80', 128],
    ['a claim past maxBytes', firstFitting(bytes(), array(u8), u8), '7f', 127],
    ['the later items of a bad list', firstFitting(array(ranged(0, 200)), u16), '10 ff', 0xff10],
    [
      'a length that a failed alternative has read',
      withLengths({ n: u8 }, ({ n }) =>
        firstFitting(
          tuple([n.slot, magic([9])]),
          struct({ id: u8, n: n.slot, ids: array(u8, { length: n }) }),
        ),
      ),
      '05 02 03 04',
      { id: 5, ids: [3, 4] },
    ],
  ] as [string, Codec<unknown>, string, unknown][])('does not wait for %s', async (_, codec, hex, value) => {
    expect(await firstOf(codec, fromHex(hex), { maxBytes: 100 })).toEqual(value)
  })
})

describe('failure', () => {
  test.each([
    ['bytes', bytes({ length: 'rest' })],
    ['text that is cut inside a character', string({ length: 'rest' })],
    ['text that is too long', string({ length: 'rest', maxLength: 1 })],
    ['a list', array(u16, { length: 'rest' })],
    ['a checksum', checksummed(bytes({ length: 'rest' }))],
    [
      'a custom codec',
      custom({ write() {}, read: (reader) => reader.tryRead(array(u16, { length: 'rest' })) }),
    ],
  ] as [string, Codec<unknown>][])(
    "a 'rest' that bind chooses is the same error at every cut: %s",
    async (_, rest) => {
      const codec = struct({ kind: u8 }).pipe(bind('body', ({ kind }) => (kind ? rest : u8)))
      const data = fromHex('00 07 01 c3 a9 c3 a9 41')
      const issue = {
        code: 'invalid_value',
        path: [1],
        bitOffset: 24,
        message: expect.stringContaining('the rest'),
      }
      for (const chunks of cuttings(data))
        expect(await collect(codec, chunks)).toMatchObject({ values: [{ kind: 0, body: 7 }], error: issue })
    },
  )

  test('items that take no bits are counted across chunks', async () => {
    const lists = array(array(literal(0)))
    await expect(firstOf(lists, fromHex('09 03 03'), { maxEmptyItems: 5 })).rejects.toThrow('maxEmptyItems')
  })

  test('depth is counted across chunks', async () => {
    const Nest = recursive<Tree>((self) => struct({ children: array(self) }))
    await expect(firstOf(Nest, fromHex('01 01 01 01'), { maxDepth: 3 })).rejects.toThrow('maxDepth')
  })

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
      await expect(firstOf(codec, fromHex(hex), { maxBytes: 100 })).rejects.toMatchObject({ code })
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

describe('the readable side ends with the writable side, though nothing more is read', () => {
  function open() {
    const { readable, writable } = decodeStream(u8)
    return { reader: readable.getReader(), writer: writable.getWriter() }
  }

  test('when it is closed', async () => {
    const { reader, writer } = open()
    await writer.close()
    await expect(reader.closed).resolves.toBeUndefined()
  })

  test('when it is aborted', async () => {
    const { reader, writer } = open()
    await writer.abort('gone')
    await expect(reader.closed).rejects.toBe('gone')
  })

  test.each([
    ['close', 'closed'],
    ['abort', 'gone'],
  ] as const)('but after the messages that wait, on %s', async (end, outcome) => {
    const { reader, writer } = open()
    const [first] = await Promise.all([reader.read(), writer.write(Uint8Array.of(1, 2, 3))])
    await writer[end]('gone')
    const values = [first, await reader.read(), await reader.read()].map(({ value }) => value)
    expect(values).toEqual([1, 2, 3])
    expect(await reader.closed.then(() => 'closed', String)).toBe(outcome)
  })
})

describe('the combinators for files', () => {
  const wide = context<boolean>('wide')
  const flip = (data: Uint8Array) => data.map((byte) => ~byte)
  const inverted = { name: 'inverted', decode: flip, encode: flip, length: u8 }
  const Sized = withLengths({ n: u8 }, ({ n }) =>
    struct({ n: n.slot, flags: u16, data: array(u8, { length: n }) }),
  )
  const peeking = custom<unknown>({
    write() {},
    read: (reader) => (reader.peek(Sized).data.length > 0 ? reader.read(Sized) : reader.readBytes(99)),
  })
  const indirect = custom<number>({ write() {}, read: (reader) => reader.readAt(reader.read(u8), u8) })

  test.each<[string, AnyCodec, string, unknown]>([
    [
      'a switch',
      struct({ k: u8 }).pipe(switchOn('v', 'k', { 1: u8, 2: string() })),
      '02 01 61',
      { k: 2, v: 'a' },
    ],
    [
      'a context',
      provide(array(withContext(wide, (is) => (is ? u16 : u8))), wide, true),
      '02 01 00 02 00',
      [1, 2],
    ],
    [
      'a list with state',
      arrayWithState((size: number) => string({ length: size }), {
        initial: () => 3,
        next: (size) => size - 1,
      }),
      '03 61 61 61 62 62 63',
      ['aaa', 'bb', 'c'],
    ],
    ['a transform', array(transformed(string(), inverted)), '02 02 fe 9e 01 ff', ['a', '']],
    ['pointers in a block', lengthPrefixed(addressSpace(pointer(u8, { offset: u8 }))), '03 02 ee 09', 9],
    ['readAt in a block', lengthPrefixed(addressSpace(indirect)), '03 02 ee 09', 9],
    ['peek', provide(peeking, wide, true), '02 00 00 07 08', { flags: 0, data: [7, 8] }],
  ])('read %s however the input is cut, and without waiting for more', async (_, any, hex, value) => {
    const codec = any as Codec<unknown>
    for (const chunks of cuttings(fromHex(hex + hex)))
      expect(await collect(codec, chunks)).toEqual({ values: [value, value] })
    expect(await firstOf(codec, fromHex(hex))).toEqual(value)
  })

  test('refuse readAt outside an address space, however the input is cut', async () => {
    for (const chunks of cuttings(fromHex('01 00')))
      expect((await collect(indirect, chunks)).error.message).toContain('readAt needs all of its message')
  })

  test('count what a message inflates to across chunks', async () => {
    const bomb = transformed(bytes({ length: 'rest' }), { ...inverted, decode: () => new Uint8Array(400) })
    await expect(firstOf(array(bomb), fromHex('09 00 00 00'), { maxBytes: 1000 })).rejects.toMatchObject({
      code: 'limit_exceeded',
      path: [0, 2],
    })
  })

  test('do not wait for more when the stored bytes of a transform are cut short inside', async () => {
    const codec = transformed(u8, { ...inverted, decode: (data) => bytes().decodeOrThrow(data) })
    await expect(firstOf(codec, fromHex('01 05'))).rejects.toMatchObject({ code: 'truncated' })
  })
})
