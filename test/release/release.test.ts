// The first release's examples and doc snippets, taken from git and left unchanged, against today's packed package.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import ts from 'typescript'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import type { JsonTestResults } from 'vitest/reporters'
import manifest from '../../package.json' with { type: 'json' }
import { codeOf, root } from '../docs/pages.js'
import { installPacked, run } from '../package/install.js'
import { errorsOf, programOf } from '../package/type-checker.js'

const RELEASE = '5b5589b4548b8a0920c9283efaa0fb72d3145efa'
const hasHistory = spawnSync('git', ['cat-file', '-e', RELEASE], { cwd: root }).status === 0

/** The release's own tests of its snippets and examples, and how many tests each file had. */
const inNode = {
  'test/docs/snippets.test.ts': 22,
  'test/foreign/examples.test.ts': 11,
  'test/versioning/examples.test.ts': 15,
}
const inChromium = { 'test/browser/arena.test.ts': 2 }

describe.runIf(hasHistory)('the first release', () => {
  let scratch: string
  let app: string

  beforeAll(async () => {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-release-')))
    app = join(scratch, 'app')
    const tools = ['@types', 'esbuild', 'playwright-core', 'tsx', 'typescript', 'vitest', 'ws']
    await installPacked(join(scratch, 'checkout'), app, [...Object.keys(manifest.peerDependencies), ...tools])
    // Without the release's `src` and package.json, `bitloom` can only be the installed package.
    const archive = join(scratch, 'release.tar')
    await run(root, 'git', 'archive', `--output=${archive}`, RELEASE, 'README.md', 'docs', 'examples', 'test')
    await run(app, 'tar', '-xf', archive)
    writeFileSync(join(app, 'package.json'), '{ "type": "module" }')
  })
  afterAll(() => rmSync(scratch, { recursive: true }))

  const filesIn = (folder: string, extension: string) =>
    readdirSync(join(app, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith(extension))
      .map((name) => join(app, folder, name))

  test('type-checks: its examples, its snippets and the types that it inferred', async () => {
    const { compilerOptions } = JSON.parse(await run(root, 'git', 'show', `${RELEASE}:tsconfig.json`))
    const { options } = ts.convertCompilerOptionsFromJson({ ...compilerOptions, paths: {} }, app)
    const read = (path: string) => readFileSync(path, 'utf8')
    const pages = [join(app, 'README.md'), ...filesIn('docs', '.md')]
    const files = Object.fromEntries([
      ...pages.map((path) => [`${path}.ts`, codeOf(read(path))]),
      ...[...filesIn('examples', '.ts'), join(app, 'test/types/inference.ts')].map((path) => [
        path,
        read(path),
      ]),
    ])
    const program = programOf(files, options)
    expect(Object.keys(files)).toHaveLength(39)
    expect(Object.keys(files).flatMap((path) => errorsOf(program, path))).toEqual([])
  })

  async function expectToPass(counts: Record<string, number>, execArgv: string[] = []) {
    const test = { include: Object.keys(counts), execArgv, testTimeout: 120_000, hookTimeout: 120_000 }
    const config = {
      cacheDir: scratch,
      test: { ...test, expect: { poll: { timeout: 30_000, interval: 100 } } },
    }
    writeFileSync(join(app, 'vitest.config.js'), `export default ${JSON.stringify(config)}`)
    const outputFile = join(mkdtempSync(join(scratch, 'report-')), 'report.json')
    const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=json', `--outputFile=${outputFile}`]
    // The report says more about a failure than the exit code does.
    const error = await run(app, process.execPath, ...vitest).then(() => undefined, String)
    const { testResults } = JSON.parse(readFileSync(outputFile, 'utf8')) as JsonTestResults
    const failures = testResults.flatMap(({ message, assertionResults }) => [
      ...(message ? [message] : []),
      ...assertionResults.flatMap(({ failureMessages }) => failureMessages ?? []),
    ])
    expect(failures).toEqual([])
    expect(error).toBeUndefined()
    const passed = testResults.map(({ name, assertionResults }) => [
      name.slice(app.length + 1),
      assertionResults.filter(({ status }) => status === 'passed').length,
    ])
    expect(Object.fromEntries(passed)).toEqual(counts)
  }

  test('runs its snippets and examples on the compiler', () => expectToPass(inNode))

  test('runs them on the interpreter', () =>
    expectToPass(inNode, ['--disallow-code-generation-from-strings']))

  test('runs the example of `npm start`', async () => {
    const output = await run(app, process.execPath, '--import', 'tsx', 'examples/snapshot.ts')
    expect(output).toContain('Encoded by the compiler: 18 bytes')
  })

  test('plays its arena in Chromium', () => expectToPass(inChromium))
})
