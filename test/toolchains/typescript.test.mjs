import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { node, peers, programOf, project, root, rootPackage, tool, writeFiles } from './project.mjs'
import { assertPortable, wrapperModules } from './wrappers.mjs'

const app = project({}, { ...peers, 'expect-type': rootPackage('expect-type') })

/** The repository's own type tests, which fail if a type is wrong or has become `any`. */
const typeTests = ['inference', 'mistakes', 'file-combinators'].map((name) =>
  readFileSync(join(root, `test/types/${name}.ts`), 'utf8').replace("'vitest'", "'expect-type'"),
)
// Before TypeScript 5.3, a CommonJS file can name only the types of entry points that it imports.
const wrappers = Object.values(wrapperModules(app)).map(
  (text) => `import 'bitloom'\nimport 'bitloom/replication'\n${text}`,
)
const zlib = `declare module 'node:zlib' {
  function gzipSync(bytes: Uint8Array): Uint8Array
  function gunzipSync(bytes: Uint8Array, options?: object): Uint8Array
}`

/** `types` are those of the packages that the sources are compiled in. */
const resolutions = {
  node16: { types: ['module', 'commonjs'], module: 'node16', moduleResolution: 'node16' },
  bundler: { types: ['module'], module: 'esnext', moduleResolution: 'bundler' },
  node10: { types: ['commonjs'], module: 'commonjs', moduleResolution: 'node', esModuleInterop: true },
}

/** Compiles the type tests and the wrappers, and gives the declarations. */
async function compile(version, resolution, { skipLibCheck }) {
  const folder = join(app, `${version}-${resolution}`)
  const { types, ...settings } = resolutions[resolution]
  const sources = [...typeTests, ...wrappers, programOf('peers.ts')].map((text) =>
    Number(version) < 5.7 ? text.replaceAll('Array<ArrayBuffer>', 'Array') : text,
  )
  const files = types.flatMap((type) => [
    [`${type}/package.json`, { type }],
    ...sources.map((text, index) => [`${type}/${index}.ts`, text]),
  ])
  const compilerOptions = {
    ...settings,
    target: 'es2022',
    types: [],
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck,
    skipDefaultLibCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    outDir: 'out',
  }
  writeFiles(folder, {
    ...Object.fromEntries(files),
    'zlib.d.ts': zlib,
    'tsconfig.json': { compilerOptions },
  })
  await node(folder, tool(`typescript-${version}/bin/tsc`))
  const emitted = readdirSync(join(folder, 'out'), { recursive: true }).filter((name) =>
    name.endsWith('.d.ts'),
  )
  return emitted.map((name) => readFileSync(join(folder, 'out', name), 'utf8'))
}

describe('TypeScript', { concurrency: 2 }, () => {
  for (const [version, resolution, skipLibCheck] of [
    ['5.0', 'node16', false],
    ['5.0', 'node10', true],
    ['5.6', 'bundler', true],
    ['5.7', 'node16', false],
  ])
    test(`${version} keeps every type, resolving as ${resolution}`, async () => {
      assertPortable((await compile(version, resolution, { skipLibCheck })).join('\n'))
    })

  test('4.9 fails in bitloom, even with skipLibCheck', async () => {
    const old = project({ 'a.ts': "export { u8 } from 'bitloom'" })
    const compiled = node(
      old,
      tool('typescript-4.9/bin/tsc'),
      '--skipLibCheck',
      '--noEmit',
      '--target',
      'es2022',
      '--module',
      'commonjs',
      'a.ts',
    )
    await assert.rejects(compiled, /bitloom\/dist\/ts5\.0\/.* error TS1/)
  })
})
