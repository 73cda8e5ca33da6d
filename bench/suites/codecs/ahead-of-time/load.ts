import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { warmBitloom } from '../../../harness/warm-bitloom.js'

export type Definitions = typeof import('./definitions.js')

/** The definitions as they are, or through the output of `bitloom compile`, after which nothing is evaluated. */
export async function loadDefinitions(isAhead: boolean): Promise<Definitions> {
  warmBitloom()
  if (!isAhead) return import('./definitions.js')
  const [command, source, output] = ['../../../../src/cli/bin.js', 'definitions.js', 'compiled.js'].map(
    (path) => fileURLToPath(new URL(path, import.meta.url)),
  ) as [string, string, string]
  // Each run of the benchmarks has a fresh build folder.
  if (!existsSync(output)) execFileSync(process.execPath, [command, 'compile', source, '-o', output])
  return import(new URL('compiled.js', import.meta.url).href)
}
