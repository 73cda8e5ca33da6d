import { build } from 'esbuild'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'

// Freezing cannot be undone, so the program runs in a process of its own, on this one's back end.
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('frozen-program.ts', import.meta.url))],
  bundle: true,
  format: 'esm',
  platform: 'node',
  write: false,
})
const backend = process.env.BITLOOM_EXPECTED_BACKEND
const backendFlags = backend === 'interpreter' ? ['--disallow-code-generation-from-strings'] : []

const inherited = { constructor: 1, toString: 2, valueOf: 3 }
const later = { ...inherited, valueOf: 5 }

it.each([
  ['Object.freeze', []],
  ['--frozen-intrinsics', ['--frozen-intrinsics', '--no-warnings']],
])('works with prototypes frozen by %s', (_, flags) => {
  const output = execFileSync(process.execPath, [...flags, ...backendFlags, '--input-type=module'], {
    input: outputFiles[0]!.text,
    encoding: 'utf8',
  })
  expect(JSON.parse(output)).toEqual({
    backend,
    error: { name: 'CodecError', code: 'out_of_range', path: ['hp'], bitOffset: 0 },
    struct: inherited,
    afterOptionals: { b: 9, ...inherited },
    sparse: inherited,
    bind: { ...inherited, hasOwnProperty: 4 },
    tagged: { toString: 'only' },
    instance: inherited,
    errorInstance: 'no',
    refusingSetter: 'too high',
    delta: later,
    blend: { ...inherited, valueOf: 4 },
    receiver: inherited,
    receiverInto: inherited,
    world: inherited,
    fallbacks: 0,
  })
})
