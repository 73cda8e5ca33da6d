import { readFileSync } from 'node:fs'
import { join } from 'node:path'

const folder = process.env.BITLOOM_VECTORS

/** Conformance tests read bytes from outside the project, and are skipped without them. */
export const hasVectors = Boolean(folder)

export function loadVectors<Row>(file: string): Row[] {
  return folder ? JSON.parse(readFileSync(join(folder, file), 'utf8')).vectors : []
}
