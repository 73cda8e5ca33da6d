import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { codeOf, pages, pagesWithCode, proseOf, readPage, root } from '../docs/pages.js'
import { entryPoints } from './entry-points.js'
import { errorsOf, programOf, projectOptions } from './type-checker.js'

const moduleOf = (page: string) => join(root, `${page}.ts`)
const modules = pagesWithCode.map((page) => [moduleOf(page), codeOf(readPage(page))])
const reexports = Object.keys(entryPoints).map((name) => [moduleOf(name), `export * from '${name}'`])
const program = programOf(Object.fromEntries([...modules, ...reexports]), projectOptions())

describe('the snippets type-check', () => {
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
