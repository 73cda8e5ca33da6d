import type { Browser, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { openSite } from '../../examples/arena/site.js'
import { launchChromium, watchErrors } from './chromium.js'

let browser: Browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

async function serve(headers?: Record<string, string>) {
  const site = await openSite(0, headers)
  onTestFinished(site.close)
  return site
}

async function visit(url: string) {
  const page = await browser.newPage({ viewport: { width: 760, height: 560 } })
  onTestFinished(() => page.close())
  const errors = watchErrors(page)
  await page.addInitScript(`
    window.blocked = []
    addEventListener('securitypolicyviolation', (event) => blocked.push(event.blockedURI))`)
  await page.goto(url)
  await expect.poll(() => numberIn(page, '#status')).toBeGreaterThan(300)
  return { page, errors }
}

const numberIn = async (page: Page, selector: string) => parseFloat((await page.textContent(selector))!)

/** Each row's name, score and ammo. */
const pilotsOn = (page: Page) =>
  page.$$eval('#pilots tr', (rows) => rows.map((row) => Array.from(row.children, (cell) => cell.textContent)))

/** Where the first pilot's colour, hsl(37 100% 66%), is drawn: from 0 in the west to 1 in the east. */
const firstShipOn = (page: Page) =>
  page.$eval('#arena', (canvas: HTMLCanvasElement) => {
    const { data, width } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height)
    let [x, pixels] = [0, 0]
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] !== 255 || Math.abs(data[at + 1]! - 189) > 2 || Math.abs(data[at + 2]! - 82) > 2) continue
      x += (at / 4) % width
      pixels++
    }
    return x / pixels / width
  })

/** A new ship faces east, so thrust takes it to that wall. */
async function expectFlight(pilot: Page, watcher: Page) {
  await expect.poll(() => firstShipOn(watcher)).toBeGreaterThan(0)
  await pilot.keyboard.down('ArrowUp')
  await expect.poll(() => firstShipOn(watcher)).toBeGreaterThan(0.93)
  await pilot.keyboard.up('ArrowUp')
}

async function expectShooting(page: Page) {
  await page.keyboard.down('Space')
  await expect.poll(async () => Number((await pilotsOn(page))[0]![2])).toBeLessThan(18)
  await page.keyboard.up('Space')
}

it('plays in two pages at once, the second joining late over a bad network', async () => {
  const site = await serve()
  const first = await visit(site.url)
  await expect.poll(() => pilotsOn(first.page)).toEqual([['Pilot 1 (you)', '0', '20']])
  await expectShooting(first.page)

  const second = await visit(site.url)
  await second.page.fill('#loss', '30')
  await second.page.fill('#latency', '6')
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
  site.close()
  await expect.poll(() => second.page.textContent('#status')).toBe('Disconnected: the arena has closed')
  expect([...first.errors, ...second.errors]).toEqual([])
})

it('plays under a CSP that forbids eval', async () => {
  const site = await serve({
    'content-security-policy': "default-src 'self'; script-src 'self'; img-src data:",
  })
  const { page, errors } = await visit(site.url)
  await expectShooting(page)
  await expectFlight(page, page)
  // The one attempt by which the library finds out that it has to interpret.
  expect(await page.evaluate('blocked')).toEqual(['eval'])
  expect(errors.filter((error) => !error.includes('unsafe-eval'))).toEqual([])
})
