import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Suite } from '../../harness/suite.js'

const folder = process.env.BITLOOM_FILES

/** A real file, such as `nbt/chunk.nbt`. */
export const realFile = (name: string): Buffer => readFileSync(join(folder!, name))

/** The suite, or without the folder of real files, a line that says what is missing. */
export function needingRealFiles(title: string, suite: Suite): Suite {
  if (folder !== undefined) return suite
  const rows = [['Set `BITLOOM_FILES` to the folder of real game files to measure these rows']]
  return { cases: [], report: () => ({ tables: [{ title, columns: ['Left out'], rows }], targets: [] }) }
}
