import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { root } from '../docs/pages.js'

const modules = {
  switchOn: /(combinators|kinds)\/switch\.ts/,
  provide: /combinators\/context\.ts/,
  arrayWithState: /combinators\/stateful\.ts/,
  addressSpace: /combinators\/pointers\//,
  transformed: /combinators\/transformed\.ts/,
}

async function bundledWith(names: string) {
  const { metafile } = await build({
    stdin: { contents: `export { ${names} } from './src/index.ts'`, resolveDir: root },
    bundle: true,
    format: 'esm',
    metafile: true,
    write: false,
  })
  const kept = Object.entries(Object.values(metafile.outputs)[0]!.inputs).filter(
    ([, { bytesInOutput }]) => bytesInOutput > 0,
  )
  return Object.entries(modules).flatMap(([name, pattern]) =>
    kept.some(([path]) => pattern.test(path)) ? [name] : [],
  )
}

test.each<[string, string[]]>([
  [
    'struct, array, string, bind, custom, lengthPrefixed, withLengths, checksummed, decodeStream, BitReader',
    [],
  ],
  ['switchOn', ['switchOn']],
  ['provide', ['provide']],
  ['addressSpace', ['addressSpace']],
  ['transformed', ['transformed']],
  ['arrayWithState', ['provide', 'arrayWithState']],
])('a bundle of %s holds no other combinator for files', async (names, expected) => {
  expect(await bundledWith(names)).toEqual(expected)
})
