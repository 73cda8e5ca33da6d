// Draws the picture of docs/inspector.md, and measures the figures there.
//   npx tsx test/browser/inspector-figures.ts
import {
  addressSpace,
  angle,
  array,
  bits,
  bool,
  bytes,
  f32,
  optional,
  pointer,
  quantized,
  quatSmallest3,
  string,
  struct,
  u16,
  u32,
  varuint,
  type AnyCodec,
} from 'bitloom'
import { formatTraceHtml, trace } from 'bitloom/inspect'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { noise } from '../inspect/noise.js'
import { launchChromium } from './chromium.js'

const browser = await launchChromium()
const folder = mkdtempSync(join(tmpdir(), 'bitloom-inspector-'))
const file = join(folder, 'page.html')

async function open() {
  const page = await browser.newPage({ viewport: { width: 1120, height: 560 } })
  await page.goto(pathToFileURL(file).href)
  await page.waitForSelector('.line b')
  return page
}

async function drawPicture() {
  const axis = quantized({ min: -512, max: 512, step: 0.01 })
  const Player = struct({
    id: u16,
    name: string(),
    health: bits(7),
    at: struct({ x: axis, y: axis }),
    yaw: angle({ bits: 8 }),
    target: optional(u16),
  })
  const Squad = struct({ ready: bool, players: array(Player, { length: bits(3) }) })
  const players = ['Ada', 'Grace', 'Edsger', 'Barbara'].map((name, at) => ({
    ...{ id: 7 + at, name, health: 86 - 9 * at, at: { x: 12.5 * at - 40, y: 301.25 - at } },
    ...{ yaw: 45 * at, target: at % 2 ? undefined : 9 },
  }))
  writeFileSync(
    file,
    formatTraceHtml(trace(Squad, Squad.encode({ ready: true, players })), { title: 'Squad' }),
  )
  const page = await open()
  await page.getByText('health', { exact: true }).click()
  await page.mouse.move(0, 0)
  await page.screenshot({ path: fileURLToPath(new URL('../../docs/images/inspector.png', import.meta.url)) })
  await page.close()
}

async function measure(name: string, codec: AnyCodec, payload: Uint8Array) {
  const before = process.cpuUsage()
  const html = formatTraceHtml(trace(codec, payload))
  const written = process.cpuUsage(before).user / 1e6
  writeFileSync(file, html)
  const times = []
  for (let round = 0; round < 5; round++) {
    const page = await open()
    times.push(await page.evaluate(() => performance.now() / 1000))
    await page.close()
  }
  const opened = times.sort((a, b) => a - b)[2]!
  const figures = [
    `${(payload.length / 1e6).toFixed(1)} MB`,
    `${(html.length / payload.length).toFixed(1)}×`,
    `${written.toFixed(0)} s`,
    `${opened.toFixed(1)} s`,
  ]
  console.log(`| ${name} | ${figures.join(' | ')} | load ${loadavg()[0]!.toFixed(1)}`)
}

const random = noise(5e6)
const word = (at: number) => Buffer.from(random.buffer, at * 9, random[at]! % 9).toString('base64')
const items = <T>(length: number, item: (at: number) => T) => Array.from({ length }, (_, at) => item(at))
try {
  await drawPicture()
  const Fixed = struct({ id: u32, x: f32, rest: bytes({ length: 24 }) })
  await measure('156,250 random items of 32 bytes', array(Fixed, { length: 156_250 }), random)
  const Packed = struct({ a: bits(3), b: bool, c: bits(6) })
  await measure('4,000,000 random items of 10 bits', array(Packed, { length: 4e6 }), random)
  const Loose = array(struct({ id: varuint, name: string(), target: optional(u16), turn: quatSmallest3() }))
  const turn = (at: number) => ({ x: Math.sin(at), y: 0, z: 0, w: Math.cos(at) })
  const loose = items(340_000, (at) => ({
    id: at,
    name: word(at),
    target: random[at]! & 1 ? at % 65_536 : undefined,
    turn: turn(at),
  }))
  await measure('340,000 items of many sizes', Loose, Loose.encode(loose))
  const Pointers = addressSpace(array(pointer(string(), { offset: u32 })))
  await measure('430,000 pointers to strings', Pointers, Pointers.encode(items(430_000, word)))
} finally {
  await browser.close()
  rmSync(folder, { recursive: true })
}
