import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'

export interface Entry {
  name: string
  /** In hex. */
  payloads: string[]
  /** What they were read as when they were recorded, in the form of `frozen`. */
  value: unknown
}

/** One entry a line, in the order of recording. */
export const file = new URL('entries.jsonl', import.meta.url)

export const entries = readFileSync(file, 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line) as Entry)

export const digestOf = (some: Entry[]) => createHash('sha256').update(JSON.stringify(some)).digest('hex')
