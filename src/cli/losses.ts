import { counted, show } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'

/** A value that does not come back from its bytes as it was given. */
export interface Loss {
  readonly path: Path
  readonly reason: string
}

/** Compares the JSON that was encoded with the JSON of the result, and gives the first `limit` losses. */
export function lossesOf(json: unknown, readBack: unknown, limit: number): Loss[] {
  const losses: Loss[] = []
  const path: (string | number)[] = []
  const note = (reason: string): void => void losses.push({ path: [...path], reason })

  function compareAt(step: string | number, given: unknown, stored: unknown): void {
    if (given === stored || losses.length >= limit) return
    path.push(step)
    compare(given, stored)
    path.pop()
  }

  function compare(given: unknown, stored: unknown): void {
    if (Array.isArray(given) && Array.isArray(stored)) {
      if (given.length !== stored.length)
        return note(`${counted(given.length, 'item')} would be read back as ${stored.length}`)
      const partners = inOrderOf(given, stored)
      for (let index = 0; index < given.length; index++) compareAt(index, given[index], partners[index])
    } else if (isObject(given) && isObject(stored)) {
      for (const key of Object.keys(given))
        if (!isKept(key, given))
          compareAt(key, given[key], Object.hasOwn(stored, key) ? stored[key] : undefined)
    } else if (!isSameScalar(given, stored)) {
      note(`${show(given)} is ${stored === undefined ? 'not stored' : `stored as ${show(stored)}`}`)
    }
  }

  compare(json, readBack)
  return losses
}

function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === 'object' && json !== null && !Array.isArray(json)
}

/** What `keep` puts beside a value describes the old file, and is meant to change with an edit. */
function isKept(key: string, object: Record<string, unknown>): boolean {
  return (key === 'layout' || key === 'stored') && 'value' in object && Object.keys(object).length === 2
}

/** A map may be written in the order of its keys. This puts its entries back in the order that they were given in. */
function inOrderOf(given: readonly unknown[], stored: readonly unknown[]): readonly unknown[] {
  const isEntry = (item: unknown): item is { key: unknown } => isObject(item) && 'key' in item
  if (!given.every(isEntry) || !stored.every(isEntry)) return stored
  if (given.every(({ key }, index) => key === stored[index]!.key)) return stored
  const byKey = new Map(stored.map((entry) => [JSON.stringify(entry.key), entry]))
  const partners = given.map(({ key }) => byKey.get(JSON.stringify(key)))
  return byKey.size === stored.length && !partners.includes(undefined) ? partners : stored
}

/** Allows for the other spellings that `fromJson` takes. */
function isSameScalar(given: unknown, stored: unknown): boolean {
  if (given === stored) return true
  // A 32-bit float comes back in its shortest form.
  if (typeof given === 'number' && typeof stored === 'number') return given === Math.fround(stored)
  if (typeof stored !== 'string') return false
  // A bigint may be given as a number, and bytes and GUIDs in capitals.
  if (typeof given === 'number') return given === Number(stored)
  return typeof given === 'string' && !/[^\da-f-]/.test(stored) && given.toLowerCase() === stored
}
