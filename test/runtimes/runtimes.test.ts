import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { definitions } from '../corpus/definitions/index.js'
import { entries, type Entry } from '../corpus/entries.js'
import { installPacked } from '../package/install.js'
import { bundleProgram } from './bundle.js'
import { runInFirefox } from './firefox.js'
import type { Report } from './program.js'
import { runProgram } from './programs.js'
import { runInWorkerd } from './workerd.js'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-runtimes-')))
const app = join(scratch, 'app')
const write = (name: string, text: string) => writeFileSync(join(app, name), text)

/** An entry with one bit flipped. Every runtime gets it after the real ones, and must be found to differ. */
const damaged = (({ payloads: [first, ...rest], ...entry }: Entry): Entry => {
  const bytes = Buffer.from(first!, 'hex')
  bytes[0]! ^= 1
  return { ...entry, payloads: [bytes.toString('hex'), ...rest] }
})(entries[0]!)

beforeAll(async () => {
  await installPacked(join(scratch, 'checkout'), app, Object.keys(manifest.peerDependencies))
  write('package.json', '{ "type": "module" }')
  const stored = [...entries, damaged].map(({ name, payloads }) => ({ name, payloads }))
  write('entries.js', `export default ${JSON.stringify(stored)}`)
  await bundleProgram(app, 'program.js', 'external')
  await bundleProgram(app, 'bundle.js', 'bundle')
})
afterAll(() => rmSync(scratch, { recursive: true, maxRetries: 10 }))

const mainModule = (program: string, body: string) => `
  import entries from './entries.js'
  import { activeBackend, report, setBackend } from './${program}'
  ${body}`

function inBun(setUp = '') {
  write('bun.js', mainModule('program.js', `${setUp}; await Bun.write(Bun.stdout, report(entries))`))
  return runProgram(app, 'bun', '--no-install', 'bun.js')
}

function inDeno(...flags: string[]) {
  write('deno.js', mainModule('program.js', 'console.log(report(entries))'))
  return runProgram(app, 'deno', 'run', '--no-remote', '--node-modules-dir=manual', ...flags, 'deno.js')
}

/** A worker may generate code while it starts, and never in a handler. */
function inWorkerd(atStartUp: string, inHandler: string) {
  const body = `${atStartUp}; export default { test() { console.log(${inHandler}) } }`
  return runInWorkerd(app, ['bundle.js', 'entries.js'], mainModule('bundle.js', body))
}

function inFirefox(extraSources = '') {
  const main = mainModule('bundle.js', 'export default report(entries)')
  const policy = `default-src 'self' 'unsafe-inline' ${extraSources}`
  return runInFirefox(app, ['bundle.js', 'entries.js'], main, policy)
}

/** As in test/corpus, a delta may be written differently, and an entry without payloads is only read. */
function differences({ name, payloads, value }: Entry, result: Report['results'][number]) {
  const mayDiffer = payloads.length === 0 || definitions[name]!.writerMayImprove
  const steps = [{ name, step: 'read', expected: value, actual: result.value }]
  if (!mayDiffer || !Array.isArray(result.payloads))
    steps.push({ name, step: 'write', expected: payloads, actual: result.payloads })
  return steps.filter(({ expected, actual }) => !isDeepStrictEqual(expected, actual))
}

describe.each([
  ['Bun', 'compiler', () => inBun()],
  ['Bun', 'interpreter', () => inBun("setBackend('interpreter')")],
  ['Deno', 'compiler', () => inDeno()],
  ['Deno', 'interpreter', () => inDeno('--v8-flags=--disallow-code-generation-from-strings')],
  ['workerd, at start-up', 'compiler', () => inWorkerd('const early = report(entries)', 'early')],
  ['workerd, in a handler', 'interpreter', () => inWorkerd('', 'report(entries)')],
  ['workerd, refused after start-up', 'interpreter', () => inWorkerd('activeBackend()', 'report(entries)')],
  ['Firefox', 'compiler', () => inFirefox("'unsafe-eval'")],
  ['Firefox, under a CSP', 'interpreter', () => inFirefox()],
])('%s, on the %s', (_, backend, start) => {
  let report: Report
  beforeAll(async () => void (report = JSON.parse(await start())))

  test('reads and writes every entry of the corpus', () => {
    expect(report.results).toHaveLength(Object.keys(definitions).length + 1)
    expect(entries.flatMap((entry, index) => differences(entry, report.results[index]!))).toEqual([])
  })

  test('differs on a damaged entry', () => {
    expect(differences(damaged, report.results.at(-1)!).map(({ step }) => step)).toEqual(['read', 'write'])
  })

  test('runs that back end alone', () => {
    const compiles = backend === 'compiler'
    expect(report).toMatchObject({ backend, fallbacks: 0, forcedFallbacks: compiles ? 1 : 0 })
    if (compiles) expect(report.generated).toBeGreaterThan(entries.length)
    else expect(report.generated).toBe(0)
  })

  test('reports a stack overflow as a limit', () => expect(report.overflow).toBe('limit_exceeded'))
})
