import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { Definition } from './definition.js'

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

export const payloadsOf = (definition: Definition) =>
  definition.write().map((bytes) => Buffer.from(bytes).toString('hex'))

export const bytesOf = (payloads: string[]) => payloads.map((hex) => Uint8Array.from(Buffer.from(hex, 'hex')))

export const digestOf = (some: Entry[]) => createHash('sha256').update(JSON.stringify(some)).digest('hex')
