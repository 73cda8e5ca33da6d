import assert from 'node:assert/strict'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import type { Metrics, Suite } from '../../harness/suite.js'

interface Program {
  /** Its file in `programs/`. */
  readonly name: string
  readonly title: string
  readonly atMostKilobytes?: number
  /** Throws unless the bundle works. */
  check(bundle: unknown): void
}

const programs: readonly Program[] = [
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

async function measureBundle({ name, check }: Program): Promise<Metrics> {
  const { build } = await import('esbuild')
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'programs', `${name}.js`)],
    // Without this, the project's `paths` would lead to the sources instead of what tsc emitted.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const { contents, text } = outputFiles[0]!
  check(await import(`data:text/javascript,${encodeURIComponent(text)}`))
  return { minified: contents.length, gzipped: gzipSync(contents, { level: 9 }).length }
}

export const bundleSize: Suite = {
  cases: programs.map((program) => ({
    name: `bundle-size/${program.name}`,
    deterministic: true,
    measure: () => measureBundle(program),
  })),
  report(median) {
    const size = (name: string, metric: string): number => median(`bundle-size/${name}`, metric)
    return {
      tables: [
        {
          title: 'Bundle, bytes',
          columns: ['Program', 'Minified', 'Gzipped'],
          rows: programs.map(({ name, title }) => [title, size(name, 'minified'), size(name, 'gzipped')]),
        },
      ],
      targets: programs
        .filter(({ atMostKilobytes }) => atMostKilobytes !== undefined)
        .map(({ name, title, atMostKilobytes }) => ({
          name: `${title}, bundled, minified and gzipped`,
          measured: size(name, 'gzipped') / 1000,
          atMost: atMostKilobytes!,
          unit: ' kB',
        })),
    }
  },
}
