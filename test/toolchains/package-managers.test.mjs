// These install for real, from the registry that npm is set to use.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { emptyProject, node, root, run, tarball, tool, writeFiles } from './project.mjs'
import { assertPortable } from './wrappers.mjs'

const registry = (await run(root, 'npm', 'config', 'get', 'registry')).trim()
const pnpm = (app, ...parameters) =>
  node(app, tool('pnpm/bin/pnpm.cjs'), ...parameters, '--registry', registry)
const yarn = (app, ...parameters) =>
  node(
    app,
    tool('yarn/bin/yarn.js'),
    ...parameters,
    '--registry',
    registry,
    '--non-interactive',
    '--cache-folder',
    join(app, '.cache'),
  )

const library = `
  import { struct, u8, type AnyCodec, type Codec } from 'bitloom'
  import { createReceiver, onChange, ownerOnly, type AnyComponent } from 'bitloom/replication'
  import { simulatedNetwork } from 'bitloom/testing/network'
  export const parse = <T,>(codec: Codec<T>, bytes: Uint8Array) => codec.decode(bytes)
  export const secret = <C extends AnyCodec>(codec: C) => ownerOnly(onChange(codec))
  export const receiverOf = <C extends AnyComponent>(component: C) => createReceiver(component)
  export const network = simulatedNetwork()
  export const result = parse(struct({ id: u8 }), Uint8Array.of(7))
  // @ts-expect-error It has not become \`any\`.
  void result.nothing
  console.log(JSON.stringify(result))`

/** Compiles a library that exports bitloom's types, and runs it. */
async function assertUsable(app) {
  assert.equal(existsSync(join(app, 'node_modules/fp-ts')), false)
  assert.equal(existsSync(join(app, 'node_modules/fast-check')), false)
  writeFiles(app, { 'library.mts': library })
  await node(
    app,
    tool('typescript/bin/tsc'),
    '--strict',
    '--skipLibCheck',
    '--declaration',
    '--module',
    'nodenext',
    'library.mts',
  )
  assertPortable(readFileSync(join(app, 'library.d.mts'), 'utf8'))
  assert.equal(await node(app, 'library.mjs'), '{"_tag":"Right","right":{"id":7}}\n')
  await assertCommandWorks(app)
}

/** `--standalone` needs both of the package's dependencies, and reads the text of its functions. */
async function assertCommandWorks(app) {
  writeFiles(app, {
    'net.ts': "import { struct, u16 } from 'bitloom'\nexport const Move = struct({ id: u16 })",
  })
  await run(app, join(app, 'node_modules/.bin/bitloom'), 'compile', 'net.ts', '-o', 'out.mjs', '--standalone')
  const script = "import { Move } from './out.mjs'; console.log(Move.encode({ id: 258 }).join())"
  assert.equal(await node(app, '--input-type=module', '--eval', script), '2,1\n')
}

describe('installing', { concurrency: 2 }, () => {
  test('the last commit with pnpm 10, which builds it only when allowed', async () => {
    const app = emptyProject()
    // The commit's hash keeps pnpm from reusing an earlier build.
    const url = `git+${pathToFileURL(root)}#${(await run(root, 'git', 'rev-parse', 'HEAD')).trim()}`
    // The build installs the root's packages, which `npm ci` has left in npm's cache.
    const flags = ['--store-dir', join(app, '.store'), '--prefer-offline']
    const refusal = await pnpm(app, 'add', url, ...flags).catch((error) => error.message)
    assert.match(refusal, /GIT_DEP_PREPARE_NOT_ALLOWED/)
    const [, entry] = /^ *- "(.*)"$/m.exec(refusal)
    await pnpm(app, 'add', `--allow-build=${entry}`, url, ...flags)
    await assertUsable(app)
  })

  test('the tarball with Yarn 1, which installs no peers', async () => {
    const app = emptyProject()
    await yarn(app, 'add', `file:${tarball}`)
    await assertUsable(app)
  })

  test('the tarball with npm, beside fast-check 3, brings fp-ts and io-ts', async () => {
    const app = emptyProject({ 'package.json': { dependencies: { 'fast-check': '^3.23.0' } } })
    await run(app, 'npm', 'install', '--no-audit', '--no-fund', tarball)
    const script = "require('bitloom/io-ts'); require('bitloom/testing'); require('fast-check').__version"
    assert.match(await node(app, '--print', script), /^3\./)
    await assertCommandWorks(app)
  })
})
