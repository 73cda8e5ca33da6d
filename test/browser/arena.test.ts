import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Browser, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { openSite } from '../../examples/arena/site.js'
import { ammoOn, expectFlight, expectShooting, FIRST_PILOT, FLAME } from './arena-page.js'
import { numberIn, pilotsOn, placeOf, slide, visit } from './arena-page.js'
import { launchChromium } from './chromium.js'

let browser: Browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

async function serve(headers?: Record<string, string>) {
  const site = await openSite(0, headers)
  onTestFinished(site.close)
  return site
}

/** The demo in a process of its own, which can be frozen and killed. */
async function startDemo(port: string) {
  const demo = spawn(process.execPath, ['--import', 'tsx', 'examples/arena/main.ts'], {
    cwd: new URL('../..', import.meta.url),
    env: { ...process.env, PORT: port },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => void demo.kill('SIGKILL'))
  const [greeting] = await once(demo.stdout, 'data')
  return { demo, url: new URL(/http\S+/.exec(String(greeting))![0]) }
}

it('plays in two pages at once, the second joining late over a bad network', async () => {
  const site = await serve()
  const first = await visit(browser, site.url)
  await expect.poll(() => pilotsOn(first.page)).toEqual([['Pilot 1 (you)', '0', '20']])
  await expectShooting(first.page)

  const second = await visit(browser, `${site.url}?a=1`)
  await slide(second.page, '#loss', 30)
  await slide(second.page, '#latency', 6)
  await expect.poll(() => numberIn(second.page, '#round-trip')).toBeGreaterThan(350)
  await expect
    .poll(() => pilotsOn(second.page))
    .toEqual([
      ['Pilot 1', expect.any(String), 'hidden'],
      ['Pilot 2 (you)', '0', '20'],
    ])
  await expect.poll(async () => (await pilotsOn(first.page))[1]).toEqual(['Pilot 2', '0', 'hidden'])
  await expectFlight(first.page, second.page)

  const [ours, json] = [await numberIn(first.page, '#ours'), await numberIn(first.page, '#json')]
  expect(ours).toBeGreaterThan(0)
  expect(json).toBeGreaterThan(ours)

  await first.page.close()
  await expect.poll(() => pilotsOn(second.page)).toEqual([['Pilot 2 (you)', '0', '20']])
  expect([...first.errors, ...second.errors]).toEqual([])
  site.close()
  await expect.poll(() => second.page.textContent('#trouble')).toBe('The server is gone. Trying to rejoin…')
})

it('answers a key in the next frame without a word from the server, unless prediction is off', async () => {
  const { page, errors } = await visit(browser, (await serve()).url, {
    viewport: { width: 1100, height: 700 },
  })
  await page.uncheck('#prediction')
  await expect.poll(() => placeOf(page, FIRST_PILOT)).toBeGreaterThan(0)
  // An endless latency, so that no speed of machine lets an answer through.
  await page.evaluate('WebSocket.prototype.send = () => {}')
  expect(await placeOf(page, FLAME, 'ArrowUp')).toBeNaN()

  await page.check('#prediction')
  await expect.poll(() => placeOf(page, FLAME)).toBeNaN()
  expect(await placeOf(page, FLAME, 'ArrowUp')).toBeGreaterThan(0)
  await expectFlight(page, page)
  await page.uncheck('#prediction')
  expect(await placeOf(page, FIRST_PILOT)).toBeLessThan(0.7)
  expect(errors).toEqual([])
})

// This runs in real time, with random orbs: a stalled machine makes shots miss, and luck makes them hit without rewind.
it('hits what the player aimed at over a slow network, unless rewind is off', { retry: 2 }, async () => {
  const { page, errors } = await visit(browser, (await serve()).url)
  const tallyOn = async (page: Page) => (await page.textContent('#tally'))!.match(/\d+/g)!.map(Number)
  async function shareOfHits() {
    await expect.poll(() => tallyOn(page)).toEqual([0, 0])
    await page.keyboard.down('Space')
    await expect.poll(async () => (await tallyOn(page))[1], { timeout: 60_000 }).toBeGreaterThanOrEqual(12)
    await page.keyboard.up('Space')
    const [hit, aimed] = await tallyOn(page)
    return hit! / aimed!
  }
  await slide(page, '#latency', 12)
  await expect.poll(() => numberIn(page, '#round-trip')).toBeGreaterThan(700)
  await page.keyboard.down('KeyD')
  expect(await shareOfHits()).toBeGreaterThan(0.7)
  await page.uncheck('#rewind')
  expect(await shareOfHits()).toBeLessThan(0.6)
  expect(errors).toEqual([])
})

it('says when the server is hung or gone, and rejoins after a restart with its switches', async () => {
  const { demo, url } = await startDemo('0')
  const { page, errors } = await visit(browser, url.href)
  const trouble = () => page.innerText('#trouble')
  await page.check('#interest')
  await expect.poll(() => numberIn(page, '#status')).toBeLessThan(200)
  expect(await page.isVisible('#trouble')).toBe(false)

  demo.kill('SIGSTOP')
  await expect.poll(trouble).toMatch(/^The server is not answering/)
  expect(await page.isVisible('#trouble')).toBe(true)
  await expect.poll(trouble).toBe('The server is not answering. Trying to rejoin…')
  demo.kill('SIGCONT')
  await expect.poll(trouble).toBe('')
  await expect.poll(async () => (await pilotsOn(page)).length).toBe(1)

  demo.kill('SIGKILL')
  await expect.poll(trouble).toBe('The server is gone. Trying to rejoin…')
  await startDemo(url.port)
  await expect.poll(trouble).toBe('')
  await expect.poll(() => pilotsOn(page)).toEqual([['Pilot 1 (you)', '0', '20']])
  await expectShooting(page)
  await expectFlight(page, page)
  expect(await numberIn(page, '#status')).toBeLessThan(200)
  expect(errors.filter((error) => !error.startsWith('WebSocket'))).toEqual([])
})

it('gives the arrow keys to a slider that has the focus, and labels its plot', async () => {
  const { page } = await visit(browser, (await serve()).url, { viewport: { width: 1100, height: 700 } })
  await page.focus('#latency')
  await page.keyboard.press('ArrowRight')
  await page.keyboard.down('ArrowUp')
  expect(await page.textContent('#latency-value')).toBe('67 ms')
  expect(await placeOf(page, FLAME)).toBeNaN()
  await page.keyboard.up('ArrowUp')

  await page.click('#arena')
  await page.keyboard.down('ArrowUp')
  expect(await placeOf(page, FLAME)).toBeGreaterThan(0)
  expect(await page.textContent('#latency-value')).toBe('67 ms')

  await page.evaluate(`
    window.labels = new Set()
    document.querySelector('#plot').getContext('2d').fillText = (text) => labels.add(text)`)
  const scale = ['kB/s', '0', expect.stringMatching(/^[1-9]00$/), '15 s ago', 'now']
  await expect.poll(() => page.evaluate('[...labels]')).toEqual(expect.arrayContaining(scale))
})

it('fits a phone, and flies and fires with two fingers', async () => {
  const phone = {
    viewport: { width: 390, height: 700 },
    deviceScaleFactor: 2,
    hasTouch: true,
    isMobile: true,
  }
  const { page, errors } = await visit(browser, (await serve()).url, phone)
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390)
  expect((await page.locator('#arena').boundingBox())!.width).toBeGreaterThan(360)

  const touchPoints = []
  for (const name of ['Thrust', 'Fire']) {
    const { x, y, width, height } = (await page.getByRole('button', { name }).boundingBox())!
    touchPoints.push({ x: x + width / 2, y: y + height / 2 })
  }
  const screen = await page.context().newCDPSession(page)
  await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints })
  await expect.poll(() => ammoOn(page)).toBeLessThan(18)
  await expect.poll(() => placeOf(page, FIRST_PILOT)).toBeGreaterThan(0.9)
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] })
  await expect.poll(() => ammoOn(page)).toBe(20)
  expect(await placeOf(page, FLAME)).toBeNaN()
  expect(errors).toEqual([])
})

it('plays under a CSP that forbids eval', async () => {
  const site = await serve({
    'content-security-policy': "default-src 'self'; script-src 'self'; img-src data:",
  })
  const { page, errors } = await visit(browser, site.url)
  await expectShooting(page)
  await expectFlight(page, page)
  // The one attempt by which the library finds out that it has to interpret.
  expect(await page.evaluate('blocked')).toEqual(['eval'])
  expect(errors.filter((error) => !error.includes('unsafe-eval'))).toEqual([])
})
