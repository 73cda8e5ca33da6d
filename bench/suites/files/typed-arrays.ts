import assert from 'node:assert/strict'
import type { Effort, Metrics, Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'

const COUNT = 2_000_000
const ways = { copy: 'A copy, by `slice`', decode: 'Decode', encode: 'Encode' } as const
type Way = keyof typeof ways
const names = Object.keys(ways) as Way[]

async function measure(way: Way, effort: Effort): Promise<Metrics> {
  const { typedArray, u32 } = await import('bitloom')
  const Heights = typedArray('f32', { length: u32 })
  const heights = Float32Array.from({ length: COUNT }, (_, index) => Math.sin(index))
  const file = Heights.encode(heights)
  assert.deepEqual([file.length, Heights.decodeOrThrow(file)], [4 + COUNT * 4, heights])
  // Each makes a new array of 8 MB.
  const work = {
    copy: () => heights.slice(),
    decode: () => Heights.decodeOrThrow(file),
    encode: () => Heights.encode(heights),
  }[way]
  return { ms: nanosecondsPerCall(work, [undefined], effort) / 1e6 }
}

export const typedArrays: Suite = {
  cases: names.map((way) => ({ name: `typedArray/${way}`, measure: (effort) => measure(way, effort) })),
  report(median) {
    const ms = (way: Way): number => median(`typedArray/${way}`, 'ms')
    return {
      tables: [
        {
          title: 'Two million f32 as a typed array',
          columns: ['', 'ms'],
          rows: names.map((way) => [ways[way], ms(way)]),
        },
      ],
      targets: (['decode', 'encode'] as const).map((way) => ({
        name: `A typed array, against a copy: ${way}`,
        measured: ms(way) / ms('copy'),
        atMost: 2,
      })),
    }
  },
}
