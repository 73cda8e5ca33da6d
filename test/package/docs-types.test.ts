import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { codeOf, pagesWithCode, readPage, root } from '../docs/pages.js'
import { errorsOf, programOf, projectOptions } from './type-checker.js'

const moduleOf = (page: string) => join(root, `${page}.ts`)
const modules = pagesWithCode.map((page) => [moduleOf(page), codeOf(readPage(page))])
const program = programOf(Object.fromEntries(modules), projectOptions())

describe('the snippets type-check', () => {
  for (const page of pagesWithCode) test(page, () => expect(errorsOf(program, moduleOf(page))).toEqual([]))
})
