// Opens the arena's page, and reads what a player would see on it.
import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { watchErrors } from './chromium.js'

export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 760, height: 560 }, ...options })
  onTestFinished(() => page.close())
  const errors = watchErrors(page)
  await page.addInitScript(`
    window.blocked = []
    addEventListener('securitypolicyviolation', (event) => blocked.push(event.blockedURI))`)
  await page.goto(url)
  await expect.poll(() => numberIn(page, '#status')).toBeGreaterThan(300)
  return { page, errors }
}

export const numberIn = async (page: Page, selector: string) =>
  parseFloat((await page.textContent(selector))!)

/** Each row's name, score and ammo. */
export const pilotsOn = (page: Page) =>
  page.$$eval('#pilots tr', (rows) => rows.map((row) => Array.from(row.children, (cell) => cell.textContent)))

/** Sets a slider, and gives the keys back to the ship. */
export async function slide(page: Page, selector: string, value: number) {
  await page.fill(selector, String(value))
  await page.keyboard.press('Escape')
}

/** hsl(37 100% 66%) */
export const FIRST_PILOT = [255, 189, 82]
export const FLAME = [0xff, 0xd9, 0xa0]

/**
 * Where a colour is drawn in the next frame, from 0 in the west to 1 in the east, or `NaN` if nowhere.
 * With `key`, that is held from the end of one frame to the end of the next.
 */
export const placeOf = (page: Page, colour: number[], key?: string) =>
  page.$eval(
    '#arena',
    async (canvas: HTMLCanvasElement, { colour, code }) => {
      await new Promise(requestAnimationFrame)
      if (code) {
        dispatchEvent(new KeyboardEvent('keydown', { code }))
        await new Promise(requestAnimationFrame)
        dispatchEvent(new KeyboardEvent('keyup', { code }))
      }
      const { data, width } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height)
      let [x, pixels] = [0, 0]
      for (let at = 0; at < data.length; at += 4) {
        if (data[at] !== colour[0] || Math.abs(data[at + 1]! - colour[1]!) > 1) continue
        if (Math.abs(data[at + 2]! - colour[2]!) > 1) continue
        x += (at / 4) % width
        pixels++
      }
      return x / pixels / width
    },
    { colour, code: key },
  )

/** A new ship faces east, so thrust takes it towards that wall. */
export async function expectFlight(pilot: Page, watcher: Page) {
  await expect.poll(() => placeOf(watcher, FIRST_PILOT)).toBeGreaterThan(0)
  await pilot.keyboard.down('ArrowUp')
  await expect.poll(() => placeOf(watcher, FIRST_PILOT)).toBeGreaterThan(0.9)
  await pilot.keyboard.up('ArrowUp')
}

export const ammoOn = async (page: Page) => Number((await pilotsOn(page))[0]![2])

export async function expectShooting(page: Page) {
  await page.keyboard.down('Space')
  await expect.poll(() => ammoOn(page)).toBeLessThan(18)
  await page.keyboard.up('Space')
}
