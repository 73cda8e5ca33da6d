import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { bitloom, inEmptyFolders, write } from '../cli/support.js'

inEmptyFolders()

const IMPORTS = "import { struct, u16, u8 } from 'bitloom'\n"
const SOURCE = `${IMPORTS}export const Unit = struct({ hp: u8 })`
const read = (path: string) => readFileSync(path, 'utf8')

test.each([
  ['net.js', 'out.js', './net.js', 'out.d.ts'],
  ['net.ts', 'out.js', './net.ts', 'out.d.ts'],
  ['net.mts', 'out.mjs', './net.mts', 'out.d.mts'],
  ['net.ts', 'out.ts', './net.js', undefined],
  ['src/net.ts', 'new/folder/out.js', '../../src/net.ts', 'new/folder/out.d.ts'],
  ['net#1.js', 'out.js', './net%231.js', 'out.d.ts'],
])('compiling %s to %s imports %s, and declares in %s', async (source, output, specifier, declarations) => {
  write({ [source]: SOURCE })
  expect(await bitloom(`compile ${source} -o ${output}`)).toMatchObject({ code: 0, stderr: '' })
  expect(read(output)).toContain(`import * as source from "${specifier}"`)
  const files = readdirSync('.', { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(path).isFile(),
  )
  expect(files.sort()).toEqual([source, output, declarations].filter(Boolean).sort())
})

test('an output that is up to date is left alone', async () => {
  write({ 'net.ts': SOURCE })
  await bitloom('compile net.ts -o out.js')
  utimesSync('out.js', 1, 1)
  await bitloom('compile net.ts -o out.js')
  expect(statSync('out.js').mtimeMs).toBe(1000)
})

describe('--check', () => {
  const check = () => bitloom('compile net.ts -o out.js --check')
  async function compile() {
    write({ 'net.ts': SOURCE })
    await bitloom('compile net.ts -o out.js')
  }

  test('passes a fresh output, also with CRLF and after a comment was added', async () => {
    await compile()
    write({ 'out.js': read('out.js').replaceAll('\n', '\r\n'), 'net.ts': `// Units.\n${SOURCE}` })
    expect(await check()).toMatchObject({ code: 0, stderr: '' })
  })

  test.each([
    ['a changed codec', () => write({ 'net.ts': SOURCE.replace('hp: u8', 'hp: u16') }), 'out.js is stale'],
    ['a new export', () => write({ 'net.ts': `${SOURCE}\nexport const Id = u16` }), 'out.d.ts is stale'],
    ['an edited output', () => write({ 'out.js': `${read('out.js')};` }), 'out.js is stale'],
    ['missing declarations', () => rmSync('out.d.ts'), 'out.d.ts is missing'],
  ])('fails on %s, and writes nothing', async (_, change, message) => {
    await compile()
    change()
    const files = () => readdirSync('.').map(read)
    const before = files()
    expect(await check()).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
    expect(files()).toEqual(before)
  })
})

test.each([
  ['net.ts', 2, 'compile needs -o OUT.js'],
  ['net.ts -o -', 2, 'the output must be a .js, .mjs, .ts or .mts file, not -'],
  ['net.ts -o out.cjs', 2, 'the output must be a .js, .mjs, .ts or .mts file, not out.cjs'],
  ['net.ts -o out.d.ts', 2, 'the output must be a .js, .mjs, .ts or .mts file, not out.d.ts'],
  ['net.ts -o net.ts', 2, 'net.ts would take the place of net.ts'],
  ['net.ts -o net.js', 2, 'net.js would take the place of net.ts'],
  ['net.ts -o mine.js', 2, 'mine.js was not written by bitloom compile'],
  ['net.ts -o types.js', 2, 'types.d.ts was not written by bitloom compile'],
  ['missing.ts -o out.js', 2, 'cannot load missing.ts'],
  ['mine.js -o out.js', 2, 'mine.js exports no codec, component or protocol'],
  ['old.cjs -o out.js', 2, 'old.cjs is CommonJS'],
])('compile %s exits with %i, and changes no file', async (line, code, message) => {
  const files = {
    'net.ts': SOURCE,
    'mine.js': 'export const answer = 42',
    'types.d.ts': 'export type Id = number',
    'old.cjs': "// We export one codec.\nexports.Id = require('bitloom').u16",
  }
  write(files)
  expect(await bitloom(`compile ${line}`)).toMatchObject({ code, stderr: expect.stringContaining(message) })
  expect(Object.fromEntries(readdirSync('.').map((name) => [name, read(name)]))).toEqual(files)
})
