import assert from 'node:assert/strict'
import type { Effort, Metrics, Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'

const lumpCounts = [3_000, 30_000] as const
const ways = {
  // Shows how much of the growth comes from the garbage collector, which any reader of these lumps meets.
  handWritten: 'Read by a hand-written DataView loop, with no layout',
  read: 'Read',
  write: 'Write',
} as const
type Way = keyof typeof ways
const names = Object.keys(ways) as Way[]

interface Lump {
  data: Uint8Array
  name: string
}

async function measure(count: number, way: Way, effort: Effort): Promise<Metrics> {
  const { Wad } = await import('../../../examples/wad.js')
  const lumps = Array.from({ length: count }, (_, index): Lump => ({
    data: new Uint8Array((index * 37) % 500).fill(index),
    name: `L${index}`,
  }))
  // The lumps are stored out of order, so that writing has a layout to follow.
  const targets = lumps.map((_, index) => ({ pointer: 1 + ((index * 7919) % count) }))
  const file = Wad.encode({ value: { kind: 'PWAD', lumps }, layout: { targets } })
  const wad = Wad.decodeOrThrow(file)
  assert.deepEqual([wad.value.lumps, readByHand(file), Wad.encode(wad)], [lumps, lumps, file])
  const work = {
    handWritten: () => readByHand(file),
    read: () => Wad.decodeOrThrow(file),
    write: () => Wad.encode(wad),
  }[way]
  return { ms: nanosecondsPerCall<undefined>(work, [undefined], effort) / 1e6 }
}

function readByHand(file: Uint8Array): Lump[] {
  const text = Buffer.from(file.buffer, file.byteOffset)
  const numbers = new DataView(file.buffer, file.byteOffset)
  return Array.from({ length: numbers.getUint32(4, true) }, (_, index) => {
    const entry = numbers.getUint32(8, true) + index * 16
    const offset = numbers.getUint32(entry, true)
    let nameEnd = entry + 16
    while (nameEnd > entry + 8 && file[nameEnd - 1] === 0) nameEnd--
    const data = file.slice(offset, offset + numbers.getUint32(entry + 4, true))
    return { data, name: text.toString('latin1', entry + 8, nameEnd) }
  })
}

/** The codec of examples/wad.ts, on generated files. */
export const pointers: Suite = {
  cases: names.flatMap((way) =>
    lumpCounts.map((count) => ({
      name: `pointers/${way}/${count}`,
      measure: (effort) => measure(count, way, effort),
    })),
  ),
  report(median) {
    const times = (way: Way): number[] => lumpCounts.map((count) => median(`pointers/${way}/${count}`, 'ms'))
    const growth = (way: Way): number => times(way)[1]! / times(way)[0]!
    return {
      tables: [
        {
          title: 'A WAD with its layout kept, at 250 bytes a lump',
          columns: ['', ...lumpCounts.map((count) => `${count.toLocaleString('en-US')} lumps: ms`), 'Growth'],
          rows: names.map((way) => [ways[way], ...times(way), growth(way)]),
        },
      ],
      targets: (['read', 'write'] as const).map((way) => ({
        name: `Time for ten times the pointers: ${way}`,
        measured: growth(way),
        atMost: 15,
      })),
    }
  },
}
