import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import ts from 'typescript'
import { expect, test } from 'vitest'

const SOURCE = new URL('../../src/', import.meta.url)

/** The folders of `src` that a folder imports from, types included. */
function importedBy(layer: string) {
  const files = readdirSync(new URL(layer, SOURCE), { recursive: true, encoding: 'utf8' })
  const layers = files
    .filter((file) => file.endsWith('.ts'))
    .map((file) => `${layer}/${file.replaceAll('\\', '/')}`)
    .flatMap((file) =>
      ts
        .preProcessFile(readFileSync(new URL(file, SOURCE), 'utf8'))
        .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
        .map(({ fileName }) => posix.join(posix.dirname(file), fileName).split('/')[0]),
    )
  return [...new Set(layers)].sort()
}

test.each([
  ['bits', ['bits']],
  ['schema', ['bits', 'schema']],
  ['compiler', ['bits', 'compiler', 'schema']],
])('%s imports nothing from the layers above it', (layer, allowed) => {
  expect(importedBy(layer)).toEqual(allowed)
})
