import { existsSync } from 'node:fs'
import { Failure } from '../failure.js'
import { readInput } from '../input.js'
import { JsonDocument } from '../json-text/document.js'
import { printJson } from '../json-text/print.js'
import { writeOutput } from '../output.js'
import type { Terminal } from '../terminal.js'
import { ANY_VERSION, type Layouts } from './layouts.js'
import { isLayout } from './outline.js'

/** By the name of the export. */
export type Lock = ReadonlyMap<string, Layouts>

const FORMAT = 1

/** `save.ts` has `save.lock.json`. */
export function lockPathOf(modulePath: string): string {
  return modulePath.replace(/(\.\w+)?$/, '.lock.json')
}

/** `undefined` if there is none. */
export async function readLock(path: string, terminal: Terminal): Promise<Lock | undefined> {
  if (!existsSync(path)) return undefined
  const json = new JsonDocument(await readInput(path, Infinity, terminal)).parse()
  const { bitloomLock: format, layouts } = Object(json) as Record<string, unknown>
  if (typeof format === 'number' && format > FORMAT)
    throw new Failure(`${path} was written by a newer release of bitloom`)
  if (format !== FORMAT || !isObject(layouts) || !Object.values(layouts).every(isLayouts))
    throw new Failure(`${path} is not a lock file of layouts: restore it, or delete it to start afresh`)
  return new Map(Object.entries(layouts as Record<string, Layouts>))
}

export function writeLock(path: string, lock: Lock, terminal: Terminal): Promise<void> {
  return writeOutput(path, printJson({ bitloomLock: FORMAT, layouts: Object.fromEntries(lock) }), terminal)
}

function isObject(json: unknown): json is object {
  return typeof json === 'object' && json !== null && !Array.isArray(json)
}

function isLayouts(json: unknown): boolean {
  const entries = isObject(json) ? Object.entries(json) : []
  const isVersion = (key: string): boolean => key === ANY_VERSION || /^\d+$/.test(key)
  return entries.length > 0 && entries.every(([key, layout]) => isVersion(key) && isLayout(layout))
}
