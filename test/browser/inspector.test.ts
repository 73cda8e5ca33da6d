import {
  addressSpace,
  array,
  bits,
  bool,
  bytes,
  optional,
  pointer,
  string,
  struct,
  switchOn,
  transformed,
  u16,
  u32,
  u8,
  varuint,
  type AnyCodec,
} from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { formatTraceHtml, trace } from 'bitloom/inspect'
import { readFileSync } from 'node:fs'
import { gunzipSync, gzipSync } from 'node:zlib'
import type { Browser, Locator } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { Png } from '../../examples/png.js'
import { noise } from '../inspect/noise.js'
import { fromHex } from '../support/bytes.js'
import { hasFiles, realFile } from '../support/files.js'
import { launchChromium, watchErrors } from './chromium.js'

let browser: Browser
let finish: () => Promise<void>
beforeAll(async () => void (browser = await launchChromium()))
afterEach(() => finish())
afterAll(() => browser.close())

/** Every test also fails if its page throws, or asks for anything. */
async function open(codec: AnyCodec, payload: Uint8Array, { width = 1280, title = 'Test' } = {}) {
  const html = formatTraceHtml(trace(codec, payload), { title })
  const page = await browser.newPage({ viewport: { width, height: 720 } })
  const problems = watchErrors(page)
  page.on('request', (request) => problems.push(request.url()))
  finish = async () => {
    await page.close()
    expect(problems).toEqual([])
  }
  await page.setContent(html)
  await page.waitForSelector('[aria-selected=true]')
  return {
    html,
    page,
    selected: page.locator('[aria-selected=true]'),
    row: (name: string) => page.locator('.row', { has: page.getByText(name, { exact: true }) }),
    /** The selected field's path, its type and place, and its value. */
    details: () => page.locator('#details > :not(nav)').allTextContents(),
    cells: async (state: string) =>
      (await page.locator(`.line > :nth-child(2) > .${state}`).allTextContents()).join(''),
    press: async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key)
    },
    find: async (query: string) => {
      await page.fill('input', query)
      await page.press('input', 'Enter')
      await page.locator('output', { hasNotText: 'Searching' }).waitFor({ state: 'attached' })
      return page.textContent('output')
    },
  }
}

/** The pixels between an element and the nearer of its pane's top and bottom. */
const clearance = (locator: Locator) =>
  locator.evaluate((element) => {
    const [own, pane] = [element, element.closest('#tree, #bytes')!].map((each) =>
      each.getBoundingClientRect(),
    )
    return Math.min(own!.top - pane!.top, pane!.bottom - own!.bottom)
  })

const Unit = struct({ id: u16, at: struct({ x: bits(3), y: bits(5) }), name: string() })
const unit = Unit.encode({ id: 1, at: { x: 6, y: 1 }, name: 'Ada' })

describe('a 5 MB list', () => {
  const count = 156_250
  const List = array(struct({ id: u32, rest: bytes({ length: 28 }) }), { length: count })
  const payload = noise(count * 32)
  const idOf = (index: number) => String(new DataView(payload.buffer).getUint32(index * 32, true))

  it('has every item, by rows, by path and by offset', async () => {
    const { html, page, row, find, details, selected } = await open(List, payload)
    expect(html.length / payload.length).toBeLessThan(1.5)
    for (const name of ['[150000] … [156249]', '[156200] … [156249]', '[156249]']) await row(name).click()
    await row('id').click()
    expect(await details()).toEqual([
      '[156249].id',
      'u32 · 4 bytes at byte 4,999,968 (0x4c4b20)',
      idOf(156_249),
    ])

    await find('[77777].id')
    expect((await details())[2]).toBe(idOf(77_777))
    expect(await clearance(selected)).toBeGreaterThan(40)
    expect(await clearance(page.locator('.lit').first())).toBeGreaterThan(40)
    await find('0x100004')
    expect((await details())[0]).toBe('[32768].rest')
    expect([await find('5000000'), await find('[156250]')]).toEqual(['Only 5,000,000 bytes', 'No match'])
    expect(await page.locator('*').count()).toBeLessThan(6000)
  })

  it('scrolls to its last byte, though the lines are higher than an element can be', async () => {
    const { page } = await open(List, payload, { width: 390 })
    await page.getByRole('button', { name: 'Bits' }).click()
    await page.locator('#bytes').evaluate((bytes) => bytes.scrollTo(0, bytes.scrollHeight))
    await page.locator(`[data-bit="${payload.length * 8 - 1}"]`).click()
    expect(await page.textContent('#details h2')).toBe('[156249].rest')
  })

  it('opens where reading stopped', async () => {
    const { page, selected, details } = await open(List, payload.subarray(0, -1))
    expect(await page.textContent('#problem')).toContain('byte 4,999,972 (truncated): [156249].rest')
    expect((await details())[0]).toBe('[156249].rest')
    expect(await clearance(selected)).toBeGreaterThan(40)
    expect(await clearance(page.locator('mark'))).toBeGreaterThan(0)
  })
})

it('finds items of many sizes by name, forwards and backwards', async () => {
  const List = array(struct({ id: varuint, name: string(), alive: optional(bool) }))
  const name = (id: number) => (id % 20_000 === 19_999 ? `Needle ${id}` : 'hay'.repeat(id % 4))
  const { page, find, details, press } = await open(
    List,
    List.encode(Array.from({ length: 60_000 }, (_, id) => ({ id, name: name(id) }))),
  )
  await find('needle')
  await expect.poll(() => page.textContent('output')).toBe('1 of 3')
  expect((await details())[0]).toBe('[19999]')
  await press('Enter')
  expect((await details())[0]).toBe('[39999]')
  await press('Shift+Enter', 'Shift+Enter')
  expect((await details())[0]).toBe('[59999]')
})

describe('the mouse', () => {
  it('points from a field to its bits and back, and a click sticks', async () => {
    const { page, row, cells, selected } = await open(Unit, unit)
    await row('x').hover()
    expect(await cells('pointed')).toBe('011')
    await row('at').click()
    await page.locator('[data-bit="0"]').first().hover()
    expect(await page.textContent('.row.pointed .name')).toBe('id')
    expect(await cells('lit')).toBe('01110000')
    await page.locator('[data-bit="20"]').click()
    await page.hover('h1')
    expect([await selected.locator('.name').textContent(), await cells('lit')]).toEqual(['y', '10000'])
  })

  it('closes a group only by its triangle', async () => {
    const { row } = await open(Unit, unit)
    await row('at').click()
    await row('at').click()
    expect(await row('x').count()).toBe(1)
    await row('at').locator('.twisty').click()
    expect(await row('x').count()).toBe(0)
  })

  it('scrolls the other pane clear of its edge, and never the one that was clicked', async () => {
    const { page, selected } = await open(array(bytes({ length: 40 }), { length: 99 }), noise(3960))
    const scrolled = (pane: string) => page.locator(pane).evaluate(({ scrollTop }) => scrollTop)
    const clickAtBottom = async (pane: string) => {
      const { x, y, height } = (await page.locator(pane).boundingBox())!
      const before = await scrolled(pane)
      await page.mouse.click(x + 120, y + height - 14)
      expect(await scrolled(pane)).toBe(before)
    }
    await clickAtBottom('#tree')
    expect(await clearance(page.locator('.lit').first())).toBeGreaterThan(40)
    await clickAtBottom('#bytes')
    expect(await clearance(selected)).toBeGreaterThan(40)
  })
})

it('goes from a field to its bits and back with the keyboard alone', async () => {
  const { page, press, cells, details } = await open(Unit, unit)
  const focused = () => page.evaluate(() => document.activeElement!.id || document.activeElement!.textContent)
  await press('Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter')
  expect([await focused(), await cells('lit')]).toEqual(['bytes', '011'])
  expect(await page.getAttribute('.cursor', 'data-bit')).toBe('16')
  await press('ArrowRight', 'ArrowRight', 'ArrowRight', 'Enter')
  expect(await focused()).toBe('y1u5')
  expect(await details()).toEqual(['at.y', 'u5 · 5 bits at byte 2 (0x2), bit 3', '1'])
  await press('/', ...'name', 'Enter', 'Escape')
  expect(await focused()).toBe('name"Ada"string')
})

it('shows bytes as hex and text, or as bits, under headings', async () => {
  const { page, row, cells } = await open(struct({ id: u16, name: string() }), fromHex('01 02 02 48 69'))
  const headings = () => page.locator('.headings > *').allTextContents()
  await row('name').click()
  expect([await headings(), await cells('lit')]).toEqual([['byte', 'hex', 'text'], '024869'])
  expect(await page.textContent('.line.hex > :last-child')).toBe('···Hi')
  await page.getByRole('button', { name: 'Bits' }).click()
  expect([await headings(), await cells('lit')]).toEqual([
    ['byte', 'bits, as read', 'hex'],
    '010000000001001010010110',
  ])
})

it.each([390, 640])('has whole names and values at %i px', async (width) => {
  const Deep = struct({
    inventory: array(struct({ equippedWeapon: struct({ remainingDurability: u32, owner: string() }) })),
  })
  const equippedWeapon = { remainingDurability: 4_000_000_000, owner: 'Ada Lovelace of Ockham' }
  const { page, row } = await open(Deep, Deep.encode({ inventory: [{ equippedWeapon }] }), { width })
  expect(await row('remainingDurability').locator('.value').textContent()).toBe('4000000000')
  const cut = await page
    .locator('html, .name, .value, .line, input')
    .evaluateAll((all) =>
      all
        .filter(
          (each) => each.scrollWidth > each.clientWidth || each.getBoundingClientRect().right > innerWidth,
        )
        .map((each) => each.textContent),
    )
  expect(cut).toEqual([])
})

it('shows a long string whole', async () => {
  const text = `${'Far away. '.repeat(20_000)}The end.`
  const { page, row, details } = await open(struct({ text: string() }), string().encode(text))
  await row('text').click()
  await page.getByRole('button', { name: 'Show all' }).click()
  expect((await details())[2] === `"${text}"`).toBe(true)
})

it("labels a PNG's closed chunks, and shows their lengths", async () => {
  const { page, row } = await open(Png, readFileSync(new URL('../../examples/weave.png', import.meta.url)))
  const captions = await page.locator('[aria-level="3"] .caption').allTextContents()
  expect(captions.map((caption) => caption.slice(0, 4))).toEqual(['IHDR', 'gAMA', 'tEXt', 'IDAT', 'IEND'])
  expect(await row('size').first().locator('.value').textContent()).toBe('13')
})

it('marks a stop between two fields, in the tree and in the bytes', async () => {
  const { page, selected } = await open(
    struct({ kind: u8 }).pipe(switchOn('body', 'kind', { 1: u8 })),
    fromHex('09 00'),
  )
  expect(await selected.textContent()).toContain('reading stopped here')
  expect(await page.getAttribute('mark + b', 'data-bit')).toBe('8')
})

it('marks the end of an input that is cut between two fields, or is empty', async () => {
  const { page, details } = await open(Unit, new Uint8Array())
  expect([(await details())[0], await page.textContent('mark + *')]).toEqual(['id', ' end'])
})

it('follows a pointer, looks inside a compressed block, and comes back', async () => {
  const Loot = transformed(struct({ gold: u16 }), {
    name: 'gzip',
    decode: (data) => gunzipSync(data),
    encode: gzipSync,
  })
  const Chest = addressSpace(struct({ loot: pointer(Loot, { offset: u8, size: u8 }), lock: u8 }))
  const { page, row, press, details, cells } = await open(
    Chest,
    Chest.encode({ loot: { gold: 0x1234 }, lock: 1 }),
  )
  const click = (name: string) => page.getByRole('button', { name }).click()
  await row('(offset)').click()
  await click('Follow')
  expect([(await details())[0], (await cells('lit')).slice(0, 4)]).toEqual(['loot (target)', '1f8b'])
  await click('Look inside')
  await press('ArrowDown')
  expect([await page.textContent('#source h2'), await cells('lit')]).toEqual(['Inside gzip 2 bytes', '3412'])
  await press('b', 'b')
  expect([(await details())[0], await cells('lit')]).toEqual(['loot (offset)', '03'])
  await press('f', 'f')
  await click('Stored bytes')
  expect((await details())[0]).toBe('loot (stored)')
})

it('keeps markup and invisible characters as text, wherever they come from', async () => {
  const hostile = '</script></title></pre></noscript><img src=x onerror="document.title=1"><!--\u202e'
  const shown = hostile.replace('\u202e', '\\u{202e}')
  const Packed = transformed(struct({ name: string() }), {
    name: hostile,
    decode: (data) => data,
    encode: (data) => data,
    length: u8,
  })
  const Odd = struct({ [hostile]: Packed, text: string() })
  const payload = Odd.encode({ [hostile]: { name: hostile }, text: hostile } as never)
  const { page, find, details } = await open(Odd, payload.subarray(0, -1), { title: hostile })
  await find('name')
  expect((await details())[2]).toBe(JSON.stringify(hostile).replace('\u202e', '\\u{202e}'))
  expect(await page.textContent('#source h2')).toContain(shown)
  expect([await page.title(), await page.textContent('[aria-level="2"] .name')]).toEqual([shown, shown])
  expect(await page.locator('img').count()).toBe(0)
  expect(await page.innerText('body')).not.toContain('\u202e')
})

it.skipIf(!hasFiles)('finds a property of a real save, and its last item', async () => {
  const file = realFile('gvas/Slot2.sav')
  const { html, find, details } = await open(gvas(), file)
  expect(html.length / file.length).toBeLessThan(2)
  await find('vegetation')
  const [path] = await details()
  expect(path).toBe('body.properties.RemovedVegetationAssetsArray')
  const { value } = gvas().decodeOrThrow(file).body.properties.RemovedVegetationAssetsArray as {
    value: { z: number }[]
  }
  await find(`${path}.value[${value.length - 1}].z`)
  expect(Math.fround(Number((await details())[2]))).toBe(value.at(-1)!.z)
})
