import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, describe, expect, test } from 'vitest'
import { root } from '../docs/pages.js'
import { hasFiles, realFile } from '../support/files.js'
import { bitloom, inEmptyFolders, write } from './support.js'

inEmptyFolders()

beforeEach(() =>
  write({
    'game.ts': `
      import * as b from 'bitloom'
      import { since, until, versioned } from 'bitloom/replication'
      export const Hero = b.struct({ name: b.string(), id: b.u64, at: b.struct({ x: b.f32 }), items: b.array(b.u8) })
      export const Lossy = b.struct({
        volume: b.quantized({ min: 0, max: 1, step: 0.25, clamp: true }),
        speed: b.f32,
        luck: until(2, b.optional(b.u8)),
      })
      export const Spelt = b.struct({
        id: b.u64, data: b.bytes(), speed: b.f32, prices: b.inKeyOrder(b.mapOf(b.u8, b.u8)),
      })
      export const Sorted = b.inKeyOrder(b.setOf(b.u8))
      export const Speeds = b.array(b.f32)
      export const Bare = b.struct({ gold: b.u8, mana: since(2, b.u8, { default: 9 }) })
      export const Headed = versioned([1, 2], Bare, { header: b.u8 })
      export const Skipping = b.lengthPrefixed(b.u8, { trailing: 'skip' })
      export const Kept = b.addressSpace(b.pointer(b.string(), { offset: b.u8 }), { keep: true })
      export const OneWay = b.u8.pipe(b.imap((code) => (code > 9 ? b.failWith('out_of_range', 'too high') : code), (value) => value))`,
  }),
)

const bytesOf = (path: string) => [...readFileSync(path)]
const decode = (name: string, bytes: number[], flags = '') =>
  bitloom(`decode game.ts#${name} - ${flags}`, { stdin: Uint8Array.from(bytes) })
const encode = (name: string, stdin: string, flags = '') =>
  bitloom(`encode game.ts#${name} - -o - ${flags}`, { stdin })

const HERO = [2, 0x41, 0x6c, ...Array(8).fill(255), 0xcd, 0xcc, 0xcc, 0x3d, 2, 7, 8]
const HERO_JSON = `{
  "name": "Al",
  "id": "18446744073709551615",
  "at": { "x": 0.1 },
  "items": [7, 8]
}
`

describe('decode and encode', () => {
  test('go through standard input and output', async () => {
    expect(await decode('Hero', HERO)).toMatchObject({ code: 0, stdout: HERO_JSON, stderr: '' })
    expect(await encode('Hero', HERO_JSON)).toMatchObject({ code: 0, bytes: HERO, stderr: '' })
  })

  test('may write over their input', async () => {
    write({ hero: Uint8Array.from(HERO) })
    expect(await bitloom('decode game.ts#Hero hero -o hero')).toMatchObject({ code: 0, stdout: '' })
    expect(readFileSync('hero', 'utf8')).toBe(HERO_JSON)
    expect(await bitloom('encode game.ts#Hero hero -o hero')).toMatchObject({ code: 0, stdout: '' })
    expect(bytesOf('hero')).toEqual(HERO)
  })

  test("take a payload's version", async () => {
    expect((await decode('Bare', [5])).stderr).toContain('(see --payload-version)')
    expect(await decode('Bare', [5], '--payload-version 1')).toMatchObject({
      stdout: '{ "gold": 5, "mana": 9 }\n',
      stderr: '',
    })
    expect(await encode('Bare', '{"gold": 5, "mana": 9}', '--payload-version 1')).toMatchObject({
      bytes: [5],
      stderr: '',
    })
    expect(await encode('Bare', '{"gold": 5, "mana": 9}')).toMatchObject({ bytes: [5, 9], stderr: '' })
  })
})

describe('decode', () => {
  test.each([
    [HERO.slice(0, 13), '', /^error: <stdin>: byte 11: at\.x: .*\n$/],
    [[...HERO, 0], '', /^error: <stdin>: byte 18: 1 byte left over after the value\n$/],
    [[], '', /^error: <stdin> is empty\n$/],
    [HERO, '--max-items 1', /items: 2 items are more than 1 \(--max-items raises the limit\)\n$/],
  ])('says where bad data is, and harms no file: case %#', async (bytes, flags, message) => {
    write({ 'out.json': 'old' })
    const result = await decode('Hero', bytes, `-o out.json ${flags}`)
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(message) })
    expect(readFileSync('out.json', 'utf8')).toBe('old')
  })

  test.each([
    ['Headed', [2, 5, 9], /^$/],
    [
      'Headed',
      [1, 5],
      /^warning: <stdin> is in version 1: to keep it so, encode with --payload-version 1\n$/,
    ],
    ['Skipping', [2, 5, 6], /^warning: encoding this JSON will not give the very bytes of <stdin>/],
  ])('warns if encoding would change the file: %s %j', async (name, bytes, warning) => {
    expect(await decode(name, bytes)).toMatchObject({ code: 0, stderr: expect.stringMatching(warning) })
  })
})

describe('encode', () => {
  test.each([
    ['"name"', '"nmae"', '2:3: nmae: unknown key: did you mean "name"?'],
    ['{ "x": 0.1 }', '{}', '4:3: at.x: the key is missing'],
    ['7, 8', '7, 300', '5:16: items[1]: 300 does not fit in 8 bits (0 to 255)'],
    ['7, 8', '7, 8,', '5:17: items: JSON allows no trailing comma: remove it'],
    [
      '"18446744073709551615"',
      '18446744073709551615',
      '3:9: id: 18446744073709551615 is too large to be exact',
    ],
  ])('names the place where %s became %s, and harms no file', async (from, to, message) => {
    write({ 'hero.json': HERO_JSON.replace(from, to), 'hero.bin': 'old' })
    const result = await bitloom('encode game.ts#Hero hero.json -o hero.bin')
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`error: hero.json:${message}`) })
    expect(readFileSync('hero.bin', 'utf8')).toBe('old')
  })

  test('warns of each value that is rounded, clamped or dropped', async () => {
    expect(await encode('Lossy', '{\n"volume": 7,\n"speed": 0.123456789,\n"luck": 3 }')).toMatchObject({
      code: 0,
      stderr: [
        'warning: <stdin>:2:1: volume: 7 is stored as 1\n',
        'warning: <stdin>:3:1: speed: 0.123456789 is stored as 0.12345679\n',
        'warning: <stdin>:4:1: luck: 3 is not stored\n',
      ].join(''),
    })
    const { stderr } = await encode('Speeds', JSON.stringify(Array(50).fill(1 / 3)))
    expect(stderr.split('\n').slice(10)).toEqual(['warning: more values change too', ''])
  })

  test('does not take a sorted set for changed items', async () => {
    const { stderr } = await encode('Sorted', '[3, 10, 2]')
    expect(stderr).toBe('warning: <stdin>:1:1: the items are stored in another order\n')
  })

  test('fails instead with --exact', async () => {
    expect(await encode('Lossy', '{"volume": 0.3, "speed": 1}', '--exact')).toMatchObject({
      code: 1,
      bytes: [],
      stderr: 'error: <stdin>:1:2: volume: 0.3 is stored as 0.25\n',
    })
  })

  test('takes another spelling or order, or a stale layout, for no loss', async () => {
    const spelt = {
      id: 7,
      data: 'ABCD',
      speed: Math.fround(0.1),
      prices: [
        { key: 2, value: 20 },
        { key: 1, value: 10 },
      ],
    }
    expect(await encode('Spelt', JSON.stringify(spelt))).toMatchObject({ code: 0, stderr: '' })
    const stale = { value: 'a', layout: { targets: [{ pointer: 0 }, { pointer: 5 }] } }
    expect(await encode('Kept', JSON.stringify(stale))).toMatchObject({ code: 0, stderr: '' })
  })

  test('writes nothing that cannot be read back', async () => {
    expect(await encode('OneWay', '10')).toMatchObject({
      code: 1,
      bytes: [],
      stderr: expect.stringContaining('too high'),
    })
  })

  test('sends no binary data to a terminal', async () => {
    const result = await bitloom('encode game.ts#Hero - -o -', { stdin: HERO_JSON, isTerminal: true })
    expect(result).toMatchObject({ code: 2, bytes: [] })
  })
})

describe('inspect', () => {
  test('prints the fields', async () => {
    const { code, stdout } = await bitloom('inspect game.ts#Hero -', { stdin: Uint8Array.from(HERO) })
    expect([code, stdout]).toEqual([0, expect.stringMatching(/24 +64 +id .*18446744073709551615/)])
  })

  test('writes a page of a damaged file, and fails', async () => {
    write({ 'cut.bin': Uint8Array.from(HERO.slice(0, 13)) })
    const result = await bitloom('inspect game.ts#Hero cut.bin --html cut.html')
    expect(result).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('cut.bin: byte 11: at.x'),
    })
    expect(readFileSync('cut.html', 'utf8')).toMatch(/<title>cut\.bin/)
  })
})

describe.skipIf(!hasFiles)('a real file', () => {
  test.each([
    ['gvas/palworld_zlib.sav', 'palworld.ts'],
    ['nbt/r.4.-4.mca', 'region.ts#Region'],
    ['wad/map01.wad', 'wad.ts#Wad'],
  ])('%s comes back identical', async (name, definition) => {
    write({
      'real.ts': `export * from ${JSON.stringify(join(root, 'examples', definition.split('#')[0]!))}`,
    })
    const named = definition.replace(/.*\.ts/, 'real.ts')
    write({ original: realFile(name) })
    expect(await bitloom(`decode ${named} original -o a.json`)).toMatchObject({ code: 0, stderr: '' })
    expect(await bitloom(`encode ${named} a.json -o again`)).toMatchObject({ code: 0, stderr: '' })
    expect(readFileSync('again').equals(readFileSync('original'))).toBe(true)
  })
})
