import { Linter } from 'eslint'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import tseslint from 'typescript-eslint'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import rule from '../../lint/no-import-cycles.js'

let root: string
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'bitloom-lint-'))))
afterEach(() => rmSync(root, { recursive: true }))

function write(files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), text)
  }
}

function lint(name: string, text = readFileSync(join(root, name), 'utf8')) {
  const config: Linter.Config = {
    files: ['**/*.ts'],
    languageOptions: { parser: tseslint.parser },
    plugins: { local: { rules: { 'no-import-cycles': rule } } },
    rules: { 'local/no-import-cycles': 'error' },
  }
  const messages = new Linter({ cwd: root }).verify(text, config, join(root, name))
  return messages.map(({ line, message }) => `${line}: ${message}`)
}

// ESLint needs code generation to check a rule's options.
describe.skipIf(process.env.BITLOOM_EXPECTED_BACKEND === 'interpreter')('no-import-cycles', () => {
  const CIRCLE = ['1: Import circle: a.ts → b.ts → a.ts']

  it.each([
    "import { a } from './a.js'",
    "import a from './a.js'",
    "import type from './a.js'",
    "import * as a from './a.js'",
    "import { type A } from './a.js'",
    "import './a.js'",
    "export { a } from './a.js'",
    "export { type A } from './a.js'",
    "export * from './a.js'",
    "export * as a from './a.js'",
  ])('counts %s', (statement) => {
    write({ 'a.ts': "import './b.js'", 'b.ts': statement })
    expect(lint('a.ts')).toEqual(CIRCLE)
    expect(lint('b.ts')).toEqual(['1: Import circle: b.ts → a.ts → b.ts'])
  })

  it.each([
    "import type { A } from './a.js'",
    "import type * as A from './a.js'",
    "export type { A } from './a.js'",
    "export type * from './a.js'",
    "export const later = () => import('./a.js')",
    "// import './a.js'",
    "export const example = `\nimport './a.js'`",
    "import 'a.js'",
    "import './missing.js'",
    "import './'",
  ])('lets %s pass', (statement) => {
    write({ 'a.ts': "import './b.js'", 'b.ts': statement })
    expect([...lint('a.ts'), ...lint('b.ts')]).toEqual([])
  })

  it('names the shortest circle, at the import that starts it', () => {
    write({
      'a.ts': "import './leaf.js'\nimport './deep/b.js'",
      'deep/b.ts': "import './detour.js'\nimport './c.js'",
      'deep/detour.ts': "import './c.js'",
      'deep/c.ts': "import '../leaf.js'\nimport '../a.js'",
      'leaf.ts': '',
    })
    expect(lint('a.ts')).toEqual(['2: Import circle: a.ts → deep/b.ts → deep/c.ts → a.ts'])
  })

  it('blames only the files in a circle', () => {
    write({ 'user.ts': "import './a.js'", 'a.ts': "import './a.js'" })
    expect(lint('user.ts')).toEqual([])
    expect(lint('a.ts')).toEqual(['1: Import circle: a.ts → a.ts'])
  })

  it('sees every change to another file', () => {
    write({ 'a.ts': "import './b.js'", 'b.ts': "import './c.js'" })
    expect(lint('a.ts')).toEqual([])
    write({ 'b.ts': "import './a.js'" })
    expect(lint('a.ts')).toEqual(CIRCLE)
    rmSync(join(root, 'b.ts'))
    expect(lint('a.ts')).toEqual([])
  })

  it("takes the editor's text for the linted file, and forgets it afterwards", () => {
    write({ 'a.ts': '', 'b.ts': "import './a.js'" })
    expect(lint('a.ts', "import './b.js'")).toEqual(CIRCLE)
    expect(lint('b.ts')).toEqual([])
  })
})
