import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import ts from 'typescript'
import { describe, expect, test } from 'vitest'
import { codeOf, pages, pagesWithCode, proseOf, readPage, root } from '../docs/pages.js'
import { largeSchemas } from '../types/large-schemas.js'
import { entryPoints } from './entry-points.js'
import { errorsOf, programOf, projectOptions } from './type-checker.js'

const hovers = [
  [
    'struct({ id: u8, target: optional(u8), alive: bool })',
    '{ id: number; target?: number; alive: boolean; }',
  ],
  [
    'struct({ gap: padding(1), at: struct({ x: optional(u8), y: u8 }) })',
    '{ at: { x?: number; y: number; }; }',
  ],
  ['struct({ z: optional(u8) }).pipe(extend({ a: bool }))', '{ z?: number; a: boolean; }'],
  ['sparse({ z: u8, a: bool }, { defaults: { a: false } })', '{ z: number; a: boolean; }'],
  ['array(tuple([u8, vec2(u8)]))', '[number, { x: number; y: number; }][]'],
  [
    "tagged('type', { a: struct({ x: optional(u8) }), b: struct({}) })",
    '{ type: "a"; x?: number; } | { type: "b"; }',
  ],
] as const

const pathOf = (name: string) => join(root, 'test/types', name)
const modules = {
  'inference.ts': readFileSync(pathOf('inference.ts'), 'utf8'),
  'mistakes.ts': readFileSync(pathOf('mistakes.ts'), 'utf8'),
  'file-combinators.ts': readFileSync(pathOf('file-combinators.ts'), 'utf8'),
  'decoded-bytes.ts': readFileSync(pathOf('decoded-bytes.ts'), 'utf8'),
  'large.ts': largeSchemas,
  'hovers.ts': [
    "import { array, bool, extend, optional, padding, sparse, struct, tagged, tuple, u8, vec2, type Infer } from 'bitloom'",
    ...hovers.map(
      ([codec], index) => `const c${index} = ${codec}; type Hover${index} = Infer<typeof c${index}>`,
    ),
  ].join('\n'),
}
const moduleOf = (page: string) => join(root, `${page}.ts`)

// One program for the type tests and the docs, so that the library is parsed and its types worked out once.
const program = programOf(
  Object.fromEntries([
    ...Object.entries(modules).map(([name, text]) => [pathOf(name), text]),
    ...pagesWithCode.map((page) => [moduleOf(page), codeOf(readPage(page))]),
    ...Object.keys(entryPoints).map((name) => [moduleOf(name), `export * from '${name}'`]),
  ]),
  projectOptions(),
)

test.each(Object.keys(modules))('%s type-checks', (name) => {
  expect(errorsOf(program, pathOf(name))).toEqual([])
})

test.for(hovers.map(([codec, hover], index) => ({ codec, hover, index })))(
  'the value of $codec hovers as a plain type',
  ({ hover, index }) => {
    const checker = program.getTypeChecker()
    const alias = program.getSourceFile(pathOf('hovers.ts'))!.statements.filter(ts.isTypeAliasDeclaration)[
      index
    ]!
    const { InTypeAlias, NoTruncation } = ts.TypeFormatFlags
    expect(
      checker.typeToString(checker.getTypeAtLocation(alias), undefined, InTypeAlias | NoTruncation),
    ).toBe(hover)
  },
)

describe('the snippets in the docs type-check', () => {
  for (const page of pagesWithCode) test(page, () => expect(errorsOf(program, moduleOf(page))).toEqual([]))
})

test.each(Object.keys(entryPoints))('every export of %s is in the docs', (name) => {
  const quoted = pages.flatMap((page) => proseOf(readPage(page)).match(/`[^`\n]+`/g) ?? [])
  const documented = new Set(quoted.flatMap((span) => span.match(/\w+/g) ?? []))
  const checker = program.getTypeChecker()
  const exported = checker.getExportsOfModule(
    checker.getSymbolAtLocation(program.getSourceFile(moduleOf(name))!)!,
  )
  expect(exported).not.toHaveLength(0)
  expect(exported.map(({ name }) => name).filter((name) => !documented.has(name))).toEqual([])
})
