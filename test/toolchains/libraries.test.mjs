import assert from 'node:assert/strict'
import { test } from 'node:test'
import { node, programOf, project, rootPackage, tool } from './project.mjs'

test('bitloom/testing works with fast-check 3', async () => {
  const app = project({ 'laws.mjs': programOf('laws.mjs') }, { 'fast-check': tool('fast-check-3') })
  assert.match(await node(app, 'laws.mjs'), /^3\./)
})

test('zod and valibot schemas refine codecs, and a codec is a Standard Schema', async () => {
  const libraries = ['zod', 'valibot', '@standard-schema/spec'].map((name) => [name, tool(name)])
  const app = project(
    { 'schemas.mts': programOf('schemas.ts') },
    { '@types/node': rootPackage('@types/node'), ...Object.fromEntries(libraries) },
  )
  await node(
    app,
    tool('typescript/bin/tsc'),
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    'schemas.mts',
  )
  await node(app, 'schemas.mjs')
})
