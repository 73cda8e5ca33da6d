import assert from 'node:assert/strict'
import { test } from 'node:test'
import { emptyProject, run, tarball, tool } from './project.mjs'

const check = (program, ...parameters) => run(emptyProject(), tool(`.bin/${program}`), ...parameters)

test('publint finds nothing', async () => {
  assert.match(await check('publint', 'run', tarball, '--strict'), /All good/)
})

test('are-the-types-wrong finds nothing, in any resolution', async () => {
  assert.match(await check('attw', tarball, '--no-definitely-typed'), /No problems found/)
})
