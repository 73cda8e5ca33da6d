import assert from 'node:assert/strict'
import type { Effort, Metrics, Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'
import { needingRealFiles, realFile } from './real-files.js'

const files = [
  { name: 'chunk.nbt', codec: 'JavaNbt', format: 'big', hasTarget: true },
  { name: 'biome_definitions.le.nbt', codec: 'NetworkNbt', format: 'littleVarint', hasTarget: true },
  { name: 'bigtest.nbt', codec: 'JavaNbt', format: 'big', hasTarget: false },
  { name: 'level.dat', codec: 'BedrockNbt', format: 'little', hasTarget: false },
] as const
type File = (typeof files)[number]

interface Library {
  read(bytes: Buffer): unknown
  write(value: unknown): Uint8Array
}

const libraries = {
  async bitloom({ codec }: File): Promise<Library> {
    const { decodeOrThrow, encode } = (await import('../../../examples/nbt.js'))[codec]
    return { read: decodeOrThrow, write: encode }
  },
  // Its compiled, synchronous functions, which neither guess the dialect nor look for gzip.
  async prismarine({ format }: File): Promise<Library> {
    const { parseUncompressed, writeUncompressed } = (await import('prismarine-nbt')).default
    return {
      read: (bytes) => parseUncompressed(bytes, format),
      write: (value) => writeUncompressed(value as ReturnType<typeof parseUncompressed>, format),
    }
  },
}
const libraryNames = ['bitloom', 'prismarine'] as const
const directions = ['read', 'write'] as const

function measure({ read, write }: Library, file: File, direction: 'read' | 'write', effort: Effort): Metrics {
  const bytes = realFile(`nbt/${file.name}`)
  const start = performance.now()
  const value = read(bytes)
  const afterRead = performance.now()
  const written = write(value)
  const firstMs = direction === 'read' ? afterRead - start : performance.now() - afterRead
  assert.ok(bytes.equals(written), 'the file must come back identical')
  // Both libraries generate long functions, which V8 is slow to optimize.
  const patient = { ...effort, warmUpMs: effort.warmUpMs * 5 }
  const ns =
    direction === 'read'
      ? nanosecondsPerCall(read, [bytes], patient)
      : nanosecondsPerCall(write, [value], patient)
  return { microseconds: ns / 1e3, firstMs, kB: bytes.length / 1e3 }
}

const title = 'NBT, uncompressed, against prismarine-nbt'
const jobs = files.flatMap((file) => directions.map((direction) => ({ file, direction })))

/** The codecs of examples/nbt.ts, on real files. Those over 30 kB have a target. */
export const nbt: Suite = needingRealFiles(title, {
  cases: jobs.flatMap(({ file, direction }) =>
    libraryNames.map((library) => ({
      name: `nbt/${file.name}/${direction}/${library}`,
      measure: async (effort) => measure(await libraries[library](file), file, direction, effort),
    })),
  ),
  report(median) {
    const results = jobs.map(({ file, direction }) => {
      const of = (library: string, metric = 'microseconds'): number =>
        median(`nbt/${file.name}/${direction}/${library}`, metric)
      const [ours, theirs] = [of('bitloom'), of('prismarine')]
      const first = libraryNames.map((library) => of(library, 'firstMs'))
      return { file, first, label: `${file.name}, ${direction}`, kB: of('bitloom', 'kB'), ours, theirs }
    })
    return {
      tables: [
        {
          title,
          columns: ['', 'kB', 'bitloom: µs', 'prismarine-nbt: µs', 'Times its speed'],
          rows: results.map(({ label, kB, ours, theirs }) => [label, kB, ours, theirs, theirs / ours]),
        },
        {
          title: 'NBT: the first call. bitloom compiles then, and prismarine-nbt as it is imported',
          columns: ['', 'bitloom: ms', 'prismarine-nbt: ms'],
          rows: results.map(({ label, first }) => [label, ...first]),
        },
      ],
      targets: results
        .filter(({ file }) => file.hasTarget)
        .map(({ label, ours, theirs }) => ({
          name: `Speed against prismarine-nbt's: ${label}`,
          measured: theirs / ours,
          atLeast: 3,
        })),
    }
  },
})
