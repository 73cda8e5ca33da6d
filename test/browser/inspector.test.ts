import { array, bits, string, struct, u16, u32 } from 'bitloom'
import { formatTraceHtml, trace } from 'bitloom/inspect'
import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { launchChromium, watchErrors } from './chromium.js'

let browser: Browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser.close())

async function open(html: string) {
  const page = await browser.newPage()
  const errors = watchErrors(page)
  const requests: string[] = []
  page.on('request', (request) => requests.push(request.url()))
  await page.setContent(html)
  const litBits = async () =>
    (await page.locator('#bits .lit').allTextContents()).join('').replaceAll(' ', '')
  return { page, errors, requests, litBits }
}

it('lights up the bits of a field and the field of some bits, and keeps markup as text', async () => {
  const Unit = struct({ id: u16, at: struct({ x: bits(3), y: bits(5) }), name: string() })
  const name = '<img src=x onerror="document.title=1">'
  const html = formatTraceHtml(trace(Unit, Unit.encode({ id: 1, at: { x: 6, y: 1 }, name })))
  const { page, errors, requests, litBits } = await open(html)

  await page.hover('.row[title="at.x"]')
  expect(await litBits()).toBe('011')
  await page.hover('.row[title="at"]')
  expect(await litBits()).toBe('01110000')
  await page.hover('#bits b >> nth=0')
  expect(await page.locator('#tree .lit > b').allTextContents()).toEqual(['id'])

  expect(await page.textContent('.row[title="name"] > span')).toBe(JSON.stringify(name))
  expect(await page.locator('img').count()).toBe(0)
  expect([errors, requests]).toEqual([[], []])
})

it('opens a cut 10 MB payload at the place where reading stopped', async () => {
  const List = array(struct({ a: u32, b: u32, c: u32, d: u32 }))
  const payload = List.encode(Array(650_000).fill({ a: 1, b: 2, c: 3, d: 4 }))
  const { page, errors, litBits } = await open(formatTraceHtml(trace(List, payload.subarray(0, -1))))

  expect(await page.textContent('.failed')).toContain('[649999].d: needs 32 bits')
  const { y } = (await page.locator('.row[title="[649999].d"]').boundingBox())!
  expect(y).toBeLessThan(page.viewportSize()!.height)
  await page.hover('.row[title="[649999].c"]')
  expect(await litBits()).toBe('11'.padEnd(32, '0'))
  expect(await page.locator('*').count()).toBeLessThan(3000)
  expect(errors).toEqual([])
})
