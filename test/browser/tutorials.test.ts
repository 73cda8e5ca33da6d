// Follows each tutorial in an empty folder. Its `npm install` is real, so this needs the npm registry.
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Browser, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest'
import { readPage, root } from '../docs/pages.js'
import { follow } from '../docs/tutorial.js'
import { run } from '../package/install.js'
import { launchChromium, watchErrors } from './chromium.js'

vi.setConfig({ testTimeout: 600_000 })

const scratch = mkdtempSync(join(tmpdir(), 'bitloom-tutorials-'))
let browser: Browser

beforeAll(async () => {
  await run(root, 'npm', 'pack', '--pack-destination', scratch)
  browser = await launchChromium()
}, 600_000)
afterAll(async () => {
  await browser.close()
  rmSync(scratch, { recursive: true })
})

function begin(name: string) {
  const folder = join(scratch, name)
  mkdirSync(folder)
  return { folder, markdown: readPage(`docs/tutorials/${name}.md`) }
}

/** `tsx` and `esbuild` ignore types, but the reader's editor does not. */
function checkTypes(folder: string) {
  const files = readdirSync(folder).filter((name) => name.endsWith('.ts'))
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node']
  return run(folder, process.execPath, join(root, 'node_modules/typescript/bin/tsc'), ...options, ...files)
}

async function newPage() {
  const page = await browser.newPage()
  onTestFinished(() => page.close())
  return page
}

it('save.md', async () => {
  const { folder, markdown } = begin('save')
  await follow(markdown, folder)
  await checkTypes(folder)
})

it('foreign-file.md, whose results Chromium shows in their new colours', async () => {
  const { folder, markdown } = begin('foreign-file')
  await follow(markdown, folder)
  await checkTypes(folder)

  const page = await newPage()
  const middleOf = (name: string) =>
    page.evaluate(
      async (bytes) => {
        const pen = new OffscreenCanvas(64, 64).getContext('2d')!
        pen.drawImage(await createImageBitmap(new Blob([Uint8Array.from(bytes)])), 0, 0)
        return [...pen.getImageData(32, 32, 1, 1).data]
      },
      [...readFileSync(join(folder, name))],
    )
  expect(await middleOf('red-slime.png')).toEqual([230, 25, 75, 255])
  expect(await middleOf('blue-slime.png')).toEqual([60, 120, 255, 255])
})

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return String(port)
}

/** Where the squares are on the row that the players start in: the x of each centre, if it is drawn. */
const squaresOn = (page: Page) =>
  page.evaluate(() => {
    const { data } = document.querySelector('canvas')!.getContext('2d')!.getImageData(0, 200, 400, 1)
    const row = Array.from({ length: 400 }, (_, x) => data.subarray(4 * x, 4 * x + 4).join())
    const [blue, red, grey] = ['0,0,255,255', '255,0,0,255', '192,192,192,255'].map((colour) =>
      row.includes(colour) ? row.indexOf(colour) + 10 : undefined,
    )
    return { blue, red, grey }
  })

it('multiplayer.md, played in two pages', async () => {
  const { folder, markdown } = begin('multiplayer')
  const port = await freePort()
  const [game, lag] = markdown.replaceAll('8080', port).split('## Add some lag')
  await follow(game!, folder)

  const [first, second] = [await newPage(), await newPage()]
  const errors = [first, second].map(watchErrors)
  for (const page of [first, second]) await page.goto(`http://127.0.0.1:${port}`)
  await expect.poll(() => first.textContent('p')).toBe('Score: 0')

  await first.keyboard.down('ArrowRight')
  await expect.poll(async () => (await squaresOn(first)).blue).toBe(400)
  await expect.poll(() => first.textContent('p')).toMatch(/^Score: [1-9]/)
  await expect.poll(() => squaresOn(second)).toEqual({ blue: 100, red: 400 })
  await first.goto('about:blank')
  await expect.poll(() => squaresOn(second)).toEqual({ blue: 100 })

  await follow(lag!, folder)
  await second.reload()
  await expect.poll(() => squaresOn(second)).toEqual({ blue: 100 })
  await second.keyboard.down('ArrowRight')
  // Half a second of lag is 75 pixels.
  await expect.poll(() => squaresOn(second).then(({ blue, grey }) => blue! - grey!)).toBeGreaterThan(70)

  expect(errors.flat()).toEqual([])
  await checkTypes(folder)
})
