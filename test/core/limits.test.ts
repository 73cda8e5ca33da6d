import {
  array,
  bool,
  bytes,
  custom,
  imap,
  literal,
  optional,
  recursive,
  setOf,
  string,
  struct,
  u8,
  type Codec,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { testDecodeFailures, testEncodeFailures } from '../codecs/rows.js'
import { fromHex, issueOf } from '../support/bytes.js'

describe('depth', () => {
  type Chain = { next?: Chain }
  const Chain = recursive<Chain>((self) => struct({ next: optional(self) }))
  const chain = (depth: number) => Array.from({ length: depth }).reduce<Chain>((next) => ({ next }), {})
  const tooDeep = {
    code: 'limit_exceeded',
    message: expect.stringMatching(/^.{0,100}: nested more than 1000 deep \(maxDepth\)$/),
  }

  test('1,000 levels pass, and one more does not', () => {
    const wire = Chain.encode(chain(1000))
    expect(wire).toEqual(fromHex(`${'ff'.repeat(125)} 00`))
    expect(Chain.encode(Chain.decodeOrThrow(wire))).toEqual(wire)
    expect(issueOf(Chain.tryEncode(chain(1001)))).toMatchObject(tooDeep)
  })

  test('a million levels and a cycle are refused', () => {
    const cycle: Chain = {}
    cycle.next = cycle
    expect(issueOf(Chain.tryEncode(cycle))).toMatchObject(tooDeep)
    expect(issueOf(Chain.tryEncode(chain(1e6)))).toMatchObject(tooDeep)
    expect(issueOf(Chain.decode(new Uint8Array(125_000).fill(0xff)))).toMatchObject(tooDeep)
  })

  test('the limit can be raised', () => {
    const wire = Chain.encode(chain(1200), { maxDepth: 1200 })
    expect(issueOf(Chain.decode(wire))).toMatchObject(tooDeep)
    expect(Chain.decode(wire, { maxDepth: 1200 })._tag).toBe('Right')
  })

  test('siblings do not add up', () => {
    expect(array(Chain).encode(Array(8).fill(chain(2)), { maxDepth: 2 })).toEqual(fromHex('08 db b6 6d'))
  })

  test('sets of sets cost no more than the square of their depth', () => {
    let visits = 0
    const visit = (set: Set<unknown>) => (visits++, set)
    const Sets = recursive<Set<unknown>>((self) => setOf(self as Codec<unknown>).pipe(imap(visit, visit)))
    const wire = fromHex(`${'01'.repeat(16)} 00`)
    expect(Sets.encode(Sets.decodeOrThrow(wire))).toEqual(wire)
    expect(visits).toBeLessThan(2 * 17 ** 2)
  })

  test('running out of stack is an issue too', () => {
    const endless: Codec<null> = custom({ write() {}, read: (reader) => reader.read(endless) })
    expect(issueOf(endless.decode(fromHex(''))).code).toBe('limit_exceeded')
    expect(issueOf(Chain.decode(new Uint8Array(125_000).fill(0xff), { maxDepth: Infinity })).code).toBe(
      'limit_exceeded',
    )
  })
})

describe('items', () => {
  const nothing = literal(0)
  const tooMany = '4294967295 items are more than 67108864 (maxItems)'
  const tooManyEmpty = 'more than 65536 items take no bits (maxEmptyItems)'
  const unlimited = { maxItems: Infinity }

  testDecodeFailures([
    [array(u8), 'ff ff ff ff 0f', 'limit_exceeded', tooMany],
    [array(nothing), 'ff ff ff ff 0f', 'limit_exceeded', tooMany],
    [
      array(u8),
      'ff ff ff ff 0f',
      'truncated',
      '[0]: needs 8 bits, but the input has 0 left',
      { path: [0], bitOffset: 40, options: unlimited },
    ],
    [
      array(nothing),
      'ff ff ff ff 0f',
      'limit_exceeded',
      `[65536]: ${tooManyEmpty}`,
      { path: [65536], bitOffset: 40, options: unlimited },
    ],
    [
      array(array(nothing)),
      '02 80 80 04 01',
      'limit_exceeded',
      `[1][0]: ${tooManyEmpty}`,
      { path: [1, 0], bitOffset: 40 },
    ],
    [
      array(u8, { length: 'rest' }),
      '01 02 03',
      'limit_exceeded',
      '3 items are more than 2 (maxItems)',
      { options: { maxItems: 2 } },
    ],
  ])
  testEncodeFailures([
    [
      array(u8),
      [1, 2, 3],
      'limit_exceeded',
      '3 items are more than 2 (maxItems)',
      { options: { maxItems: 2 } },
    ],
    [
      array(nothing),
      Array(65537).fill(0),
      'limit_exceeded',
      `[65536]: ${tooManyEmpty}`,
      { path: [65536], bitOffset: 24 },
    ],
  ])

  test('the limit on empty items can be raised', () => {
    expect(array(nothing).decodeOrThrow(fromHex('81 80 04'), { maxEmptyItems: 65537 })).toHaveLength(65537)
  })

  test('a million items pass by default', () => {
    expect(array(bool).decodeOrThrow(array(bool).encode(Array(1e6).fill(true)))).toHaveLength(1e6)
  })

  test('a false count allocates nothing like its claim', () => {
    const claim = fromHex('ff ff ff 1f 00')
    const used = () => process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers
    for (const codec of [array(u8), array(string()), bytes()]) {
      const before = used()
      expect(issueOf(codec.decode(claim)).code).toBe('truncated')
      expect(used() - before).toBeLessThan(16 << 20)
    }
  })
})

describe('size', () => {
  const rest = bytes({ length: 'rest' })
  const options = { maxBytes: 2 }

  testEncodeFailures([
    [
      rest,
      fromHex('01 02 03'),
      'limit_exceeded',
      'the message takes more than 2 bytes (maxBytes)',
      { options },
    ],
  ])
  testDecodeFailures([
    [rest, '01 02 03', 'limit_exceeded', '3 bytes are more than 2 (maxBytes)', { options }],
  ])

  test("the limit counts the message, not the caller's array", () => {
    expect(rest.encodeInto(fromHex('01 02'), new Uint8Array(9), 5, options)).toBe(2)
    expect(() => rest.encodeInto(fromHex('01 02 03'), new Uint8Array(9), 5, options)).toThrow('(maxBytes)')
  })

  test('a limit of NaN refuses everything', () => {
    expect(issueOf(u8.tryEncode(1, { maxBytes: NaN })).code).toBe('limit_exceeded')
    expect(issueOf(u8.decode(fromHex('01'), { maxBytes: NaN })).code).toBe('limit_exceeded')
  })

  test('it is 256 MiB, and can be raised', () => {
    const huge = new Uint8Array(2 ** 28 + 1)
    expect(u8.decodePrefix(huge.subarray(1))._tag).toBe('Right')
    expect(issueOf(u8.decodePrefix(huge)).code).toBe('limit_exceeded')
    expect(u8.decodePrefix(huge, { maxBytes: 2 ** 29 })._tag).toBe('Right')
  })
})
