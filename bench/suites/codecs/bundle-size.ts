import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import type { Metrics, Suite } from '../../harness/suite.js'

interface Program {
  /** Its file in `programs/`. */
  readonly name: string
  readonly title: string
  readonly atMostKilobytes?: number
  /** Measure what `bitloom compile --standalone` writes, which needs no bundler. */
  readonly isStandalone?: boolean
  /** Throws unless the bundle works. */
  check(bundle: unknown): void
}

const bundled: readonly Program[] = [
  {
    name: 'three-fields',
    title: 'A three-field struct',
    atMostKilobytes: 12,
    check({ Player }: typeof import('./programs/three-fields.js')) {
      const player = { id: 7, speed: 1.5, alive: true }
      assert.deepEqual(Player.decodeOrThrow(Player.encode(player)), player)
    },
  },
  {
    name: 'realistic',
    title: 'A realistic schema',
    atMostKilobytes: 20.3,
    check({ Update }: typeof import('./programs/realistic.js')) {
      const update = { tick: 9, players: [], chat: [{ from: 7, text: 'hello' }] }
      assert.deepEqual(Update.decodeOrThrow(Update.encode(update)), update)
    },
  },
  {
    name: 'broad',
    title: 'The same, with a union, a map and more',
    check({ Message }: typeof import('./programs/broad.js')) {
      const message = { type: 'inventory' as const, counts: new Map([[3, 500]]) }
      assert.deepEqual(Message.decodeOrThrow(Message.encode(message)), message)
    },
  },
  {
    name: 'world-client',
    title: 'A world client',
    check({ client }: typeof import('./programs/world-client.js')) {
      assert(client.nextPacket(), 'The client sends no greeting')
    },
  },
]

const programs: readonly Program[] = [
  ...bundled,
  { ...bundled[0]!, title: 'A three-field struct, standalone', atMostKilobytes: 3, isStandalone: true },
  {
    name: 'realistic',
    title: 'A realistic schema, standalone',
    check: bundled[1]!.check,
    isStandalone: true,
  },
]

const caseOf = ({ name, isStandalone }: Program): string =>
  `bundle-size/${name}${isStandalone ? '-standalone' : ''}`

async function measure({ name, check, isStandalone }: Program): Promise<Metrics> {
  const source = join(import.meta.dirname, 'programs', `${name}.js`)
  const text = isStandalone ? compileStandalone(source) : await bundle(source)
  check(await import(`data:text/javascript,${encodeURIComponent(text)}`))
  return { minified: Buffer.byteLength(text), gzipped: gzipSync(text, { level: 9 }).length }
}

function compileStandalone(source: string): string {
  const command = join(import.meta.dirname, '../../../src/cli/bin.js')
  const output = source.replace(/js$/, 'standalone.js')
  execFileSync(process.execPath, [command, 'compile', source, '-o', output, '--standalone'])
  return readFileSync(output, 'utf8')
}

async function bundle(source: string): Promise<string> {
  const { build } = await import('esbuild')
  const { outputFiles } = await build({
    entryPoints: [source],
    // Without this, the project's `paths` would lead to the sources instead of what tsc emitted.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  return outputFiles[0]!.text
}

export const bundleSize: Suite = {
  cases: programs.map((program) => ({
    name: caseOf(program),
    deterministic: true,
    measure: () => measure(program),
  })),
  report(median) {
    const size = (program: Program, metric: string): number => median(caseOf(program), metric)
    return {
      tables: [
        {
          title: 'Bundle, bytes',
          columns: ['Program', 'Minified', 'Gzipped'],
          rows: programs.map((program) => [
            program.title,
            size(program, 'minified'),
            size(program, 'gzipped'),
          ]),
        },
      ],
      targets: programs
        .filter(({ atMostKilobytes }) => atMostKilobytes !== undefined)
        .map((program) => ({
          name: `${program.title}, ${program.isStandalone ? '' : 'bundled, '}minified and gzipped`,
          measured: size(program, 'gzipped') / 1000,
          atMost: program.atMostKilobytes!,
          unit: ' kB',
        })),
    }
  },
}
