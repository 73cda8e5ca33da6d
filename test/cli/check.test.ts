import { existsSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { bitloom, inEmptyFolders, write } from './support.js'

inEmptyFolders()

const IMPORTS = `
  import { array, arrayWithState, bind, context, enumeration, imap, struct, u16, u32, u8, withContext, withRest } from 'bitloom'
  import { byVersion, component, ownerOnly, protocol, since, unreliable, versioned } from 'bitloom/replication'
`

function check(source: string, flags = '', env: Record<string, string> = {}) {
  write({ 'save.ts': IMPORTS + source })
  return bitloom(`check save.ts --runs 5 ${flags}`, { env })
}

/** Locks one source, and checks another against it. */
async function evolve(before: string, after: string) {
  expect(await check(before)).toMatchObject({ code: 0 })
  return check(after)
}

const lock = () => readFileSync('save.lock.json', 'utf8')
const save = (versions: string, fields: string) =>
  `export const Save = versioned(${versions}, struct({ ${fields} }), { header: u8 })\n`
const V1 = save('1', 'gold: u8')
const V2 = save('[1, 2]', 'gold: u8, mana: since(2, u8, { default: 0 })')

test('takes the codecs inside exported objects and arrays', async () => {
  const source = (id: string) =>
    `export const Messages = { id: ${id}, old: [u8], size: 3 }; Messages.self = Messages
     export const checkOptions = { 'Messages.id': { laws: { overrides: [] } } }`
  expect((await check(source('u16'))).stdout).toContain('ok   Messages.id: laws\nok   Messages.old.0: laws\n')
  expect(await check(source('u32'))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('FAIL Messages.id'),
  })
})

describe('the lock file', () => {
  test('is written by the first run, and left alone by the second', async () => {
    const source = `export const Id = u16; export const limit = 3; ${V1}`
    expect(await check(source)).toMatchObject({
      code: 0,
      stdout: 'ok   Id: laws\nok   Save: laws; version 1\nWrote save.lock.json: commit it\n',
    })
    const byte = { type: 'uint', bits: 8 }
    const gold = { type: 'struct', fields: [{ key: 'gold', layout: byte }] }
    expect(JSON.parse(lock())).toEqual({
      bitloomLock: 1,
      layouts: {
        Id: { any: { type: 'uint', bits: 16 } },
        Save: { 1: { type: 'versioned', version: 1, header: byte, layout: gold } },
      },
    })
    const reformatted = JSON.stringify(JSON.parse(lock()), null, 4).replaceAll('\n', '\r\n')
    write({ 'save.lock.json': reformatted })
    expect((await check(source, '--ci')).stdout).toContain('save.lock.json is up to date')
    expect(lock()).toBe(reformatted)
  })

  test('gains new versions and exports', async () => {
    const { code, stdout } = await evolve(V1, `${V2} export const Id = u8`)
    expect([code, stdout]).toEqual([
      0,
      'ok   Id: laws\n     the export is new\nok   Save: laws; versions 1, 2\n     version 2 is new\nUpdated save.lock.json: commit it\n',
    ])
    expect(Object.keys(JSON.parse(lock()).layouts.Save)).toEqual(['1', '2'])
  })

  test('refuses a changed layout with a diff, until --update accepts it', async () => {
    await check(V1)
    const before = lock()
    const wider = save('1', 'gold: u16')
    expect(await check(wider)).toMatchObject({
      code: 1,
      stdout:
        'FAIL Save\n     version 1 has changed\n       - gold: uint bits=8\n       + gold: uint bits=16\n',
      stderr: expect.stringMatching(/^error: released layouts of Save differ .* --update\n$/),
    })
    expect(lock()).toBe(before)
    expect((await check(wider, '--update')).code).toBe(0)
    expect((await check(wider, '--ci')).code).toBe(0)
  })

  test('is never written in CI, where it must be there and up to date', async () => {
    const CI = { CI: 'true' }
    expect(await check(V1, '', CI)).toMatchObject({ code: 1, stderr: expect.stringContaining('is missing') })
    expect(existsSync('save.lock.json')).toBe(false)
    expect((await check(V1, '', { CI: 'false' })).code).toBe(0)
    const before = lock()
    expect(await check(V2, '--ci')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is out of date'),
    })
    expect(lock()).toBe(before)
  })

  test.each([
    ['{}', 'is not a lock file'],
    ['{"bitloomLock": 1, "layouts": {"Save": {}}}', 'is not a lock file'],
    ['{"bitloomLock": 2}', 'a newer release'],
    ['{\n<<<<<<< HEAD', 'other.json:2:1: this is the marker of a merge conflict'],
  ])('is not replaced when it holds %j', async (text, message) => {
    write({ 'other.json': text })
    const result = await check(V1, '--lock other.json --update')
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
    expect(readFileSync('other.json', 'utf8')).toBe(text)
  })
})

describe('a released layout', () => {
  const plain = (fields: string) => `export const Save = struct({ ${fields} })`
  const party = (hero: string) =>
    `${hero.replace('export ', '')} export const Party = versioned(9, struct({ heroes: array(Save) }), { header: u8 })`
  const pair = (first: string) =>
    `${first.replace('export ', '')} export const Pair = struct({ a: Save, b: versioned(7, u8, { header: u8 }) })`
  const game = (health: string, chat: string) =>
    `export const Game = protocol({ components: { unit: component({ health: ${health} }) }, toServer: { chat: ${chat} } })`
  const migrated = `${V1.trim()}.migrate(2, struct({ copper: u32 }), { up: ({ gold }) => ({ copper: gold * 100 }) });`

  test.each([
    ['a migration', V1, migrated],
    ['a first versioned field', plain('a: u8'), plain('a: u8, b: since(2, u8, { default: 0 })')],
    ['a new version of a nested part', party(V1), party(V2)],
    ['a migration of a nested part', party(V1), party(migrated)],
    ['a new version of one of two parts', pair(V1), pair(V2)],
    ['a conversion', plain('a: u8'), plain('a: u8.pipe(imap(String, Number))')],
  ])('stands through %s', async (_, before, after) => {
    expect(await evolve(before, after)).toMatchObject({ code: 0, stderr: '' })
  })

  test.each([
    [V2, save('2', 'gold: u8, mana: u8'), 'version 1 was removed'],
    [`${V1} export const Id = u8`, V1, 'FAIL Id\n     the export was removed'],
    [plain('a: u8, b: u16'), plain('b: u16, a: u8'), '- a: uint bits=8\n       + a: uint bits=8 (moved)'],
    [plain('a: u8'), plain('a: u8, list: array(u16)'), '+ list[]: uint bits=16'],
    [plain('a: u8'), V1, '+ (the whole): versioned version=1'],
    [plain("a: enumeration(['x', 'y'])"), plain("a: enumeration(['y', 'x'])"), '+ a(code 0): "y"'],
    [
      plain('a: byVersion(u8, { 2: u16, 5: u32 })'),
      plain('a: byVersion(u8, { 2: u16, 3: u32 })'),
      'version 3 has changed',
    ],
    [party(V1), party(save('1', 'gold: u16')), '+ heroes[](version 1).gold: uint bits=16'],
    [party(V2), party(save('2', 'gold: u8, mana: u8')), '- heroes[](version 1).gold: uint bits=8'],
    [pair(V2), pair(V2.replace('since(2, u8', 'since(2, u16')), '+ a(version 2).mana: uint bits=16'],
    [
      game('u8', 'u8'),
      game('ownerOnly(u8)', 'u8'),
      '+ health: uint bits=8 condition="always" target="ownerOnly"',
    ],
    [game('u8', 'u8'), game('u8', 'unreliable(u16)'), 'FAIL Game.toServer.chat'],
  ])('may not change: case %#', async (before, after, text) => {
    expect(await evolve(before, after)).toMatchObject({ code: 1, stdout: expect.stringContaining(text) })
  })

  test('is said to be hidden where a function decides it', async () => {
    const { stdout } = await check(`${plain('wide: u8')}.pipe(bind('body', ({ wide }) => (wide ? u16 : u8)))`)
    expect(stdout).toContain('the lock cannot see inside body (bind)')
  })

  test.each([
    ['arrayWithState(() => u8, { initial: () => 0, next: () => 0 })', ['a[] (withContext)']],
    ["array(withContext(context('wide'), () => u8), { length: 0 })", ['a[] (withContext)']],
    ["withContext(context('wide', { default: true }), () => u8)", []],
    ['withRest(u8)', []],
  ])('of %s hides %j', async (codec, places) => {
    const { stdout } = await check(
      `${plain(`a: ${codec}`)}; export const checkOptions = { Save: { laws: false } }`,
    )
    expect(stdout.match(/(?<=cannot see inside ).*/g) ?? []).toEqual(places)
  })
})

describe('the laws', () => {
  const drifting = 'export const Odd = u16.pipe(imap((stored) => stored + 1, (value) => value))\n'

  test('fail with the smallest value, the same each time, and nothing is locked', async () => {
    const first = await check(drifting)
    expect(first).toMatchObject({ code: 1, stderr: 'error: 1 codec failed: Odd\n' })
    expect(first.stdout).toMatch(/^FAIL Odd\n.*does not hold[^]*seed: 1\n/)
    expect(await check(drifting)).toEqual(first)
    expect((await check(drifting, '--seed -7 --update')).stdout).toContain('seed: -7')
    expect(existsSync('save.lock.json')).toBe(false)
  })

  test('fail for an old version that no longer opens', async () => {
    const broken = `${V1.trim()}.migrate(2, struct({ gold: u8 }), { up: ({ gold }) => ({ gold: gold + 256 }) })`
    expect(await check(broken)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('version 1: its value'),
    })
  })

  test("find saves for a game's own header", async () => {
    const result = await check(`
      import { lengthPrefixed } from 'bitloom'
      import { gvas } from 'bitloom/formats/gvas'
      export const Save = gvas({ body: (content) => struct({ slot: u32, content: lengthPrefixed(content, { length: u32 }) }) })`)
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('ok   Save: laws') })
  })

  test('are not run for one export alone', async () => {
    expect(await bitloom('check save.ts#Save')).toMatchObject({
      code: 2,
      stderr: 'error: cannot load save.ts#Save: give the module alone, with no #Export\n',
    })
  })

  test("take the module's own options", async () => {
    const { code, stdout } = await check(`${drifting} export const checkOptions = { Odd: { laws: false } }`)
    expect([code, stdout.split('\n')[0]]).toEqual([0, 'ok   Odd: laws skipped'])
    const picky = `${V1} export const checkOptions = { Save: { versions: { valid: () => false } } }`
    expect((await check(picky)).stdout).toContain('is not valid')
    expect((await check(`${V1} export const checkOptions = { Sav: {} }`)).code).toBe(2)
  })

  test('say where a generator goes', async () => {
    const { stdout } = await check(`import * as b from 'bitloom'
      export const Rare = b.u32.pipe(b.refine((n) => n === 123456789, 'is wrong'))`)
    expect(stdout).toContain('export const checkOptions = { "Rare": ')
  })

  test('cannot pass for a module with nothing to check', async () => {
    expect(await check('export const limit = 3')).toMatchObject({
      code: 2,
      stderr: 'error: save.ts exports no codec, component or protocol\n',
    })
  })
})
