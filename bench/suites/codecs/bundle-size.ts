import assert from 'node:assert/strict'
import { gzipSync } from 'node:zlib'
import type { Metrics, Suite } from '../../harness/suite.js'

const program = `
  import { bool, f32, struct, u16 } from 'bitloom'
  export const Player = struct({ id: u16, speed: f32, alive: bool })
`

async function measureBundle(): Promise<Metrics> {
  const { build } = await import('esbuild')
  const { outputFiles } = await build({
    stdin: { contents: program, resolveDir: import.meta.dirname },
    // Without this, the project's `paths` would lead to the sources instead of what tsc emitted.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const { contents, text } = outputFiles[0]!

  const { Player } = await import(`data:text/javascript,${encodeURIComponent(text)}`)
  const player = { id: 7, speed: 1.5, alive: true }
  assert.deepEqual(Player.decodeOrThrow(Player.encode(player)), player)
  return { minified: contents.length, gzipped: gzipSync(contents, { level: 9 }).length }
}

export const bundleSize: Suite = {
  cases: [{ name: 'bundle-size', deterministic: true, measure: measureBundle }],
  report(median) {
    const [minified, gzipped] = [median('bundle-size', 'minified'), median('bundle-size', 'gzipped')]
    return {
      tables: [
        {
          title: 'Bundle, bytes',
          columns: ['Program', 'Minified', 'Gzipped'],
          rows: [['A three-field struct', minified, gzipped]],
        },
      ],
      targets: [
        {
          name: 'A three-field struct, bundled, minified and gzipped',
          measured: gzipped / 1000,
          atMost: 12,
          unit: ' kB',
        },
      ],
    }
  },
}
