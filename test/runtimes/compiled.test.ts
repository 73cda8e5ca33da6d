// Node writes the output, and another engine must build the same routines to find their functions in it.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { differingEntries } from '../compile/corpus-checks.js'
import { bundleScenes, runForbidden, type Observed } from '../compile/support.js'
import { runInFirefox } from './firefox.js'
import { runProgram } from './programs.js'
import { runInWorkerd } from './workerd.js'

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-compiled-')))
const main = (body: string) => `import { report } from './bundle.js'\n${body}`
let inNode: Observed

beforeAll(async () => {
  const bundle = await bundleScenes('corpus', 'export { report }', { minify: true })
  writeFileSync(join(folder, 'bundle.js'), bundle)
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
  inNode = runForbidden(
    `import { report } from ${JSON.stringify(join(folder, 'bundle.js'))}; console.log(report())`,
  )
})
afterAll(() => rmSync(folder, { recursive: true, maxRetries: 10 }))

function inBun() {
  writeFileSync(join(folder, 'bun.js'), main('await Bun.write(Bun.stdout, report())'))
  return runProgram(folder, 'bun', '--no-install', 'bun.js')
}

const inWorkerd = () =>
  runInWorkerd(folder, ['bundle.js'], main('export default { test() { console.log(report()) } }'))

const inFirefox = () =>
  runInFirefox(folder, ['bundle.js'], main('export default report()'), "default-src 'self' 'unsafe-inline'")

describe.each([
  ['Bun', inBun],
  ['workerd, in a handler', inWorkerd],
  ['Firefox, under a CSP', inFirefox],
])('the compiled corpus in %s', (_, start) => {
  let seen: Observed
  beforeAll(async () => void (seen = JSON.parse(await start())))

  test('writes and reads every entry as it was recorded', () => expect(differingEntries(seen)).toEqual([]))

  test('runs the same compiled functions as in Node, and generates none', () => {
    const counts = ({ scenes }: Observed) =>
      Object.entries(scenes).map(([name, { calls, misses }]) => ({ name, calls, misses }))
    expect(counts(seen)).toEqual(counts(inNode))
    expect(seen).toMatchObject({ attempts: 0, fallbacks: 0 })
  })
})
