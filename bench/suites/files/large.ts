import type { Case, Suite } from '../../harness/suite.js'

const sizes = [5, 50]
const ways = {
  // Shows how much of the growth comes from the garbage collector, which any decoder of these objects meets.
  handWritten: 'One file, by a hand-written DataView loop',
  whole: 'One file, decoded whole',
  checksummed: 'The same, with a CRC-32',
  messages: 'A stream of records, in 64 kB chunks',
  unframed: 'One unframed message, in 64 kB chunks',
} as const
type Way = keyof typeof ways
const names = Object.keys(ways) as Way[]
const trickleSizes = [20, 200]

const cases: Case[] = [
  ...names.flatMap((way) =>
    sizes.map((size) => ({
      name: `${way}/${size}MB`,
      measure: async () => (await import('./large-measure.js'))[way](size * 1e6),
    })),
  ),
  ...trickleSizes.map((size) => ({
    name: `trickle/${size}kB`,
    measure: async () => (await import('./large-measure.js')).trickle(size * 1e3),
  })),
]

/** Ten times the input should take about ten times the time and the memory. */
export const largeFiles: Suite = {
  cases,
  report(median) {
    const of = (way: Way, metric: string): number[] => sizes.map((size) => median(`${way}/${size}MB`, metric))
    const growth = ([small, large]: number[]): number => large! / small!
    const trickle = trickleSizes.map((size) => median(`trickle/${size}kB`, 'ms'))
    return {
      tables: [
        {
          title: 'Decoding large files: CPU time, and the memory that stays in use',
          columns: ['', '5 MB: ms', '50 MB: ms', '5 MB: MB held', '50 MB: MB held'],
          rows: names.map((way) => [ways[way], ...of(way, 'ms'), ...of(way, 'heldMB')]),
        },
        {
          title: 'One unframed message that arrives a byte at a time: CPU time',
          columns: ['', '20 kB: ms', '200 kB: ms'],
          rows: [['Records up to a terminator', ...trickle]],
        },
      ],
      targets: [
        ...(['whole', 'checksummed', 'unframed'] as const).map((way) => ({
          name: `Growth of the time, against the hand-written loop's: ${way}`,
          measured: growth(of(way, 'ms')) / growth(of('handWritten', 'ms')),
          atMost: 1.5,
        })),
        {
          name: 'Time for ten times the bytes: messages',
          measured: growth(of('messages', 'ms')),
          atMost: 15,
        },
        { name: 'Time for ten times the bytes: a byte at a time', measured: growth(trickle), atMost: 15 },
        {
          name: 'Memory for ten times the bytes: whole',
          measured: growth(of('whole', 'heldMB')),
          atMost: 12,
        },
        {
          name: 'Memory held in a stream of 50 MB',
          measured: median('messages/50MB', 'heldMB'),
          atMost: 2,
          unit: ' MB',
        },
      ],
    }
  },
}
