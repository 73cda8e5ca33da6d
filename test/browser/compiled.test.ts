import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { foreseen, scenes } from '../compile/programs/game.js'
import { bundle, bundleScenes, type Observed } from '../compile/support.js'
import { launchChromium, watchErrors } from './chromium.js'

const POLICY = "default-src 'none'; script-src 'self'; img-src data:; require-trusted-types-for 'script'"
const PAGE = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>'

let browser: Browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

/** Runs a module that sets `result` under the policy. The test answers the page's requests itself. */
async function runUnderPolicy(script: string) {
  const page = await browser.newPage()
  onTestFinished(() => page.close())
  const errors = watchErrors(page)
  await page.route('**/*', (route) => {
    const isScript = route.request().url().endsWith('.js')
    return route.fulfill({
      body: isScript ? script : PAGE,
      contentType: `${isScript ? 'text/javascript' : 'text/html'}; charset=utf-8`,
      headers: { 'content-security-policy': POLICY },
    })
  })
  await page.addInitScript(`
    globalThis.violations = []
    addEventListener('securitypolicyviolation', (event) => violations.push(event.effectiveDirective))`)
  await page.goto('http://localhost/')
  // Violations are reported in a later task.
  const { result, violations } = await page.evaluate<{ result: string; violations: string[] }>(
    'new Promise((resolve) => setTimeout(() => resolve({ result, violations }), 200))',
  )
  return { result, violations, errors }
}

it('runs a minified, compiled module under a strict policy, with no violation', async () => {
  const script = await bundleScenes('game', 'globalThis.result = report()', {
    platform: 'browser',
    minify: true,
  })
  const { result, violations, errors } = await runUnderPolicy(script)
  expect({ violations, errors }).toEqual({ violations: [], errors: [] })

  const seen: Observed = JSON.parse(result)
  expect(seen).toMatchObject({ attempts: 0, fallbacks: 0 })
  for (const [name, run] of Object.entries(scenes)) expect(seen.scenes[name]!.result, name).toEqual(run())
  for (const name of Object.keys(foreseen)) {
    expect(seen.scenes[name]!.calls, name).toBeGreaterThan(0)
    expect(seen.scenes[name]!.misses, name).toBe(0)
  }
})

it('sees a violation from the same module when it is not compiled', async () => {
  const program =
    "import { GREETING } from '../compile/programs/game.js'; globalThis.result = GREETING.join()"
  const { violations } = await runUnderPolicy(
    await bundle(program, import.meta.dirname, { platform: 'browser' }),
  )
  expect(violations).toContain('require-trusted-types-for')
})
