import { gunzipSync, gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import {
  BedrockLevel,
  BedrockNbt,
  child,
  GzippedNbt,
  JavaNbt,
  NetworkNbt,
  type Tag,
} from '../../examples/nbt.js'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'
import { takeFallbacks } from '../support/fallbacks.js'
import { hasFiles, realFile } from '../support/files.js'
import { byPrismarine } from './prismarine.js'

const dialects = { big: JavaNbt, little: BedrockNbt, littleVarint: NetworkNbt }
type Format = keyof typeof dialects
const formats = Object.keys(dialects) as Format[]

const root = (...value: Tag[]): Tag => ({ type: 'compound', name: '', value })

describe('every type of tag', () => {
  // A tag, and then its bytes in Java's, Bedrock's and the network's dialect.
  // prettier-ignore
  const samples: [Tag, string, string, string][] = [
    [{ type: 'byte', name: 'a', value: -2 }, '01 0001 61 fe', '01 0100 61 fe', '01 01 61 fe'],
    [{ type: 'short', name: 'b', value: -2 }, '02 0001 62 fffe', '02 0100 62 feff', '02 01 62 feff'],
    [{ type: 'int', name: 'c', value: -(2 ** 31) }, '03 0001 63 80000000', '03 0100 63 00000080', '03 01 63 ffffffff0f'],
    [{ type: 'long', name: 'd', value: 2n ** 63n - 1n },
      '04 0001 64 7fffffffffffffff', '04 0100 64 ffffffffffffff7f', '04 01 64 feffffffffffffffff01'],
    [{ type: 'float', name: 'e', value: -0 }, '05 0001 65 80000000', '05 0100 65 00000080', '05 01 65 00000080'],
    [{ type: 'double', name: 'f', value: 1.5 },
      '06 0001 66 3ff8000000000000', '06 0100 66 000000000000f83f', '06 01 66 000000000000f83f'],
    [{ type: 'byteArray', name: 'g', value: Int8Array.of(-1) },
      '07 0001 67 00000001 ff', '07 0100 67 01000000 ff', '07 01 67 02 ff'],
    [{ type: 'string', name: 'h', value: 'é' }, '08 0001 68 0002 c3a9', '08 0100 68 0200 c3a9', '08 01 68 02 c3a9'],
    [{ type: 'list', name: 'i', value: { type: 'list', items: [{ type: 'compound', items: [[]] }] } },
      '09 0001 69 09 00000001 0a 00000001 00', '09 0100 69 09 01000000 0a 01000000 00', '09 01 69 09 02 0a 02 00'],
    [{ type: 'compound', name: 'j', value: [] }, '0a 0001 6a 00', '0a 0100 6a 00', '0a 01 6a 00'],
    [{ type: 'intArray', name: 'k', value: Int32Array.of(-2) },
      '0b 0001 6b 00000001 fffffffe', '0b 0100 6b 01000000 feffffff', '0b 01 6b 02 03'],
    [{ type: 'longArray', name: 'l', value: BigInt64Array.of(64n) },
      '0c 0001 6c 00000001 0000000000000040', '0c 0100 6c 01000000 4000000000000000', '0c 01 6c 02 8001'],
  ]

  test.each(samples)('%o', (tag, ...hexes) => {
    formats.forEach((format, index) => expectBytes(dialects[format], tag, hexes[index]!))
  })

  test.each(formats)('prismarine-nbt reads them all, and writes the same bytes: %s', (format) => {
    // It takes the items of a network array for fixed-width numbers. Bedrock servers use varints.
    const tags = samples.slice(0, format === 'littleVarint' ? -2 : undefined).map(([tag]) => tag)
    const file = dialects[format].encode(root(...tags))
    const theirs = byPrismarine(file, format)
    expect(theirs.plain).toMatchObject({ a: -2, c: -(2 ** 31), f: 1.5, h: 'é', i: [[{}]] })
    expect(toHex(theirs.written)).toBe(toHex(file))
  })

  test.each(formats)('every cut is truncated: %s', (format) => {
    const file = dialects[format].encode(root(...samples.map(([tag]) => tag)))
    for (let size = 0; size < file.length; size++)
      expect(issueOf(dialects[format].decode(file.subarray(0, size))).code).toBe('truncated')
  })
})

describe('what a plain object would lose', () => {
  test.each([
    ['end', '00'],
    ['short', '02'],
    ['compound', '0a'],
  ] as const)('an empty list of %s', (type, code) => {
    expectBytes(JavaNbt, { type: 'list', name: '', value: { type, items: [] } }, `09 0000 ${code} 00000000`)
  })

  test('the order of names, whatever they are, and a repeated one', () => {
    const value = root(
      ...['b', '1', '__proto__', '', 'b'].map((name, value): Tag => ({ type: 'byte', name, value })),
    )
    expectBytes(NetworkNbt, value, '0a00 01016200 01013101 0109 5f5f70726f746f5f5f 02 010003 01016204 00')
    expect([child(value, '__proto__', 'byte').value, child(value, 'b', 'byte').value]).toEqual([2, 4])
    expect(() => child(value, 'b', 'int')).toThrow('There is no int named "b"')
  })
})

describe("Java's strings", () => {
  const text = (value: string): Tag => ({ type: 'string', name: '', value })

  test.each([
    ['a\0', '0003 61 c080'],
    ['\x7f\x80\u07ff\u0800\uffff', '000b 7f c280 dfbf e0a080 efbfbf'],
    ['😀', '0006 eda0bd edb880'],
    ['\ud83d', '0003 eda0bd'],
  ])('%j', (value, hex) => expectBytes(JavaNbt, text(value), `08 0000 ${hex}`))

  test.each(['0001 00', '0001 80', '0001 c3', '0002 c328', '0002 c181', '0004 f09f9880'])(
    'bytes that Java never writes are refused: %s',
    (hex) =>
      expect(issueOf(JavaNbt.decode(fromHex(`08 0000 ${hex}`)))).toMatchObject({
        code: 'invalid_text',
        path: ['value'],
      }),
  )

  test('the length is of bytes, and unsigned', () => {
    const longest = text('€'.repeat(21845))
    expect(JavaNbt.decodeOrThrow(JavaNbt.encode(longest))).toEqual(longest)
    expect(() => JavaNbt.encode(text('€'.repeat(21846)))).toThrow('65538')
  })

  test("Bedrock's are plain UTF-8", () => expectBytes(BedrockNbt, text('😀\0'), '08 0000 0500 f09f9880 00'))
})

describe('damage', () => {
  const nested = (depth: number) => fromHex('0a0000'.repeat(depth) + '00'.repeat(depth))

  test("the game's 512 levels are read, and endless nesting is refused", () => {
    expect(toHex(JavaNbt.encode(JavaNbt.decodeOrThrow(nested(512))))).toBe(toHex(nested(512)))
    // Compiled code that is not yet optimized may run out of stack this deep, and leave the work to the interpreter.
    takeFallbacks()
    for (const file of [nested(50_000), fromHex(`09 0000 ${'09 00000001'.repeat(50_000)}`)])
      expect(issueOf(JavaNbt.decode(file)).code).toBe('limit_exceeded')
  })

  test.each([
    ['an unknown type', '0a0000 0d0000 00', 'unknown_tag', ['value', 0]],
    ['items of the type end', '090000 00 00000001', 'limit_exceeded', ['value', 'items']],
    ['a negative count', '0b0000 ffffffff', 'out_of_range', ['value']],
    ['a false count', '0c0000 00ffffff', 'truncated', ['value']],
    ['bytes after the root', '0a0000 00 00', 'trailing_data', []],
  ])('%s', (_, hex, code, path) =>
    expect(issueOf(JavaNbt.decode(fromHex(hex)))).toMatchObject({ code, path }),
  )

  test('a network int has 32 bits', () => {
    expect(issueOf(NetworkNbt.decode(fromHex('0b00 02 8080808010'))).code).toBe('invalid_value')
    expect(() => NetworkNbt.encode({ type: 'int', name: '', value: 2 ** 31 })).toThrow('32 bits')
  })
})

test("Bedrock's level.dat has a header", () =>
  expectBytes(BedrockLevel, { version: 10, root: root() }, '0a000000 04000000 0a 0000 00'))

describe('gzip', () => {
  const file = new Uint8Array(gzipSync(fromHex('0a0000 03 0001 78 00000007 00'), { level: 0 }))

  test('an untouched file keeps its compression, and an edited one is compressed again', () => {
    const save = GzippedNbt.decodeOrThrow(file)
    expect(GzippedNbt.encode(save)).toEqual(file)
    child(save.value, 'x', 'int').value++
    expect(byPrismarine(gunzipSync(GzippedNbt.encode(save))).plain).toEqual({ x: 8 })
  })

  test('inflating stops at maxBytes', () => {
    const bomb = gzipSync(new Uint8Array(1e6))
    expect(issueOf(GzippedNbt.decode(bomb, { maxBytes: 1e4 })).code).toBe('limit_exceeded')
  })
})

describe.skipIf(!hasFiles)('real files', () => {
  test.each([
    ['bigtest.nbt', 'big'],
    ['chunk.nbt', 'big'],
    ['level.dat', 'little'],
    ['biome_definitions.le.nbt', 'littleVarint'],
  ] as const)('%s comes back identical, and prismarine-nbt reads an edit', (name, format) => {
    const [file, codec] = [realFile(`nbt/${name}`), dialects[format]]
    const tag = codec.decodeOrThrow(file) as Tag<'compound'>
    expect(toHex(codec.encode(tag))).toBe(toHex(file))

    const [first, ...others] = Object.entries(byPrismarine(file, format).tags)
    expect(tag.value.shift()!.name).toBe(first![0])
    tag.value.push({ type: 'list', name: 'Notes', value: { type: 'string', items: ['Größe', '€'] } })
    expect(Object.entries(byPrismarine(codec.encode(tag), format).tags)).toEqual([
      ...others,
      ['Notes', { type: 'list', value: { type: 'string', value: ['Größe', '€'] } }],
    ])
  })

  test('bigtest.nbt.gz has its known values, and comes back identical', () => {
    const file = realFile('nbt/bigtest.nbt.gz')
    const save = GzippedNbt.decodeOrThrow(file)
    expect(child(save.value, 'longTest', 'long').value).toBe(9223372036854775807n)
    expect(child(save.value, 'shortTest', 'short').value).toBe(32767)
    expect(GzippedNbt.encode(save)).toEqual(file)
  })
})
