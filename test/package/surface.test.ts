import { join } from 'node:path'
import { expect, test } from 'vitest'
import { root } from '../docs/pages.js'
import { surfacesOf } from './surface.js'

// Installed, as the real package is: TypeScript treats the files under node_modules differently.
const folder = join(root, 'node_modules/sample')

function surfaceOf(files: Record<string, string>) {
  const inMemory = Object.entries(files).map(([name, text]) => [join(folder, `${name}.d.ts`), text])
  return surfacesOf(folder, { sample: join(folder, 'index.d.ts') }, Object.fromEntries(inMemory)).sample!
}

const sample = {
  index: `export { open, type Options } from './door.js'; export { Key } from './key.js'`,
  door: `
    import type { Side } from './side.js'
    /** How to open. */
    export interface Options {
      /** In turns. */
      force?: number
      side: Side
    }
    /** Opens. */
    export declare function open(options: Options): import('./key.js').Key
    export declare function unlisted(): void`,
  key: `export declare class Key { private cuts; turn(): void }`,
  side: `type Hand = 'left' | 'right'; export type Side = { hand: Hand }`,
}
const edited = (from: string, to: string) =>
  Object.fromEntries(Object.entries(sample).map(([name, text]) => [name, text.replace(from, to)]))

test('a surface has the exports and what they mention, and names what lacks a comment', () => {
  const { text, ...lists } = surfaceOf(sample)
  expect(text.replace(/\s+/g, ' ')).toBe(
    'export class Key { turn(): void; } export interface Options { force?: number; side: Side; } ' +
      "export function open(options: Options): Key; type Hand = 'left' | 'right'; type Side = { hand: Hand; }; ",
  )
  expect(lists).toEqual({
    values: ['Key', 'open'],
    unexported: ['Side', 'Hand'],
    unnameable: ['Side'],
    undocumented: ['Key', 'Key.turn', 'Options.side'],
  })
})

test.each([
  ['a signature', 'options: Options', 'options: Options, twice: boolean'],
  ['an option', 'force?:', 'force:'],
  ['a member', 'turn()', 'twist()'],
  ['an unexported type, two steps away', "'left' | ", ''],
  ['an exported name', '{ open,', '{ open as unlock,'],
  ['the list of exports', '{ open,', '{ open, unlisted,'],
])('a change of %s changes it', (_, from, to) => {
  expect(surfaceOf(edited(from, to)).text).not.toBe(surfaceOf(sample).text)
})

test('moved files, renamed imports, comments and private members do not change it', () => {
  const moved = {
    index: `export * from './all.js'`,
    all: `export { Key, type Options } from './parts.js'; export { open } from './open.js'`,
    open: `
      import type { Key as Opener, Options } from './parts.js'
      export declare function open(options: Options): Opener`,
    parts: `
      type Side = { hand: Hand }
      export interface Options { force?: number; side: Side }
      /** Fits one door. */
      export declare class Key { private teeth; private bow; turn(): void }
      type Hand = 'left' | 'right'
      export {}`,
  }
  expect(surfaceOf(moved).text).toBe(surfaceOf(sample).text)
})
