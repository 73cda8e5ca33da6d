import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { loadModule } from '../../src/cli/module.js'
import { entryPoints } from '../package/entry-points.js'
import { bitloom, inEmptyFolders, write } from './support.js'

inEmptyFolders()

const ESM = "import { u8, u16 } from 'bitloom'\n"
const CJS = "const { u16 } = require('bitloom')\n"
const decode = (definition: string) => bitloom(`decode ${definition} -`, { stdin: Uint8Array.of(2, 1) })

test.each<[string, Record<string, string>]>([
  ['a.ts#Id', { 'a.ts': `${ESM} enum Unused { A }; export const Id: object = u16, Small = u8` }],
  ['a.mjs#Id', { 'a.mjs': `${ESM} export const Id = await Promise.resolve(u16)` }],
  ['a.cjs#Id', { 'a.cjs': `${CJS} exports.Id = u16` }],
  ['a.cjs', { 'a.cjs': `${CJS} module.exports = u16` }],
  ['a.js#Id', { 'a.js': `${CJS} module.exports = { Id: u16 }`, 'package.json': '{"type": "commonjs"}' }],
  ['a.cts', { 'a.cts': `import b = require('bitloom'); export const Id = b.u16` }],
  ['a.ts', { 'a.ts': `${ESM} export const Id = u16, limit = 3` }],
  ['a.ts', { 'a.ts': `${ESM} export const Small = u8; export default u16` }],
  ['c#/a.ts', { 'c#/a.ts': `${ESM} export const Id = u16` }],
  ['a.ts#Id', { 'a.ts': "export * from './b.js'", 'b.ts': `${ESM} export const Id = u16` }],
  [
    'game/src/a.ts#Id',
    {
      'game/src/a.ts': "export { Id } from '@shared/b'",
      'game/shared/b.ts': `${ESM} export const Id = u16`,
      'game/tsconfig.json':
        '{ /* aliases */ "compilerOptions": { "paths": { "@shared/*": ["./shared/*"] } } }',
    },
  ],
])('loads %s: case %#', async (definition, files) => {
  write(files)
  expect(await decode(definition)).toMatchObject({ code: 0, stdout: '258\n', stderr: '' })
})

test("a module gets the command's own copy of each entry point that needs no peer", async () => {
  // Loading the one that compiled modules import would end code generation in this process.
  const names = Object.keys(entryPoints).filter(
    (name) => entryPoints[name]!.loads.length === 0 && name !== 'bitloom/compiled/v1',
  )
  write({ 'a.ts': names.map((name, index) => `export * as entry${index} from '${name}'`).join('\n') })
  const { exports } = await loadModule('a.ts')
  for (const [index, name] of names.entries()) {
    const [[key, value]] = Object.entries(await import(/* @vite-ignore */ name)) as [[string, unknown]]
    expect((exports[`entry${index}`] as Record<string, unknown>)[key], name).toBe(value)
  }
})

describe('a definition that cannot be used is a wrong call', () => {
  const two = `${ESM} export const Id = u16, Small = u8, make = () => u8`
  test.each([
    ['gvass', '', 'gvass is not a definition: give gvas, or a module as in save.ts#Save'],
    ['b.ts#Id', '', 'cannot load b.ts: no such file or directory'],
    ['./#Id', '', 'cannot load ./: it is a folder'],
    ['a.ts', two, 'a.ts: name an export, as in a.ts#Id: its codecs are Id, Small'],
    ['a.ts#id', two, 'a.ts has no export id: its codecs are Id, Small'],
    ['a.ts#make', two, 'a.ts#make is a function, not a codec: its codecs are Id, Small'],
    ['a.ts', 'export const limit = 3', 'a.ts: it exports no codec'],
    ['a.ts', "throw new Error('no\\n  config')", 'cannot load a.ts: no config'],
    ['a.ts', "import 'left-out'", "cannot load a.ts: Cannot find module 'left-out'"],
    ['a.ts', "import { readFileSync } from 'fs'; readFileSync('b.txt')", "open 'b.txt'"],
    [
      'a.ts',
      "import { struct } from 'bitloom'\ntype A = 1\n\nexport const A = struct({ a: 1 })",
      'got 1 (at a.ts:4)',
    ],
    ['a.ts', '\nexport const = 1', 'a.ts:2:13'],
  ])('%s: case %#', async (definition, source, message) => {
    write({ 'a.ts': source })
    const { code, stderr } = await decode(definition)
    expect(stderr).toMatch(/^error: .*\n$/)
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)])
  })
})

test('a module that throws is run once', async () => {
  write({ 'a.mjs': "import fs from 'node:fs'; fs.appendFileSync('log', 'x'); throw 'no'" })
  expect((await decode('a.mjs')).stderr).toBe('error: cannot load a.mjs: no\n')
  expect(readFileSync('log', 'utf8')).toBe('x')
})
