import { counted, show } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'

/** A value that does not come back from its bytes as it was given. */
export interface Loss {
  readonly path: Path
  readonly reason: string
}

type Fields = Record<string, unknown>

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
      const lossesBefore = losses.length
      for (let index = 0; index < given.length; index++) compareAt(index, given[index], partners[index])
      if (losses.length > lossesBefore && isReordered(given, stored)) {
        losses.length = lossesBefore
        note('the items are stored in another order')
      }
    } else if (isObject(given) && isObject(stored)) {
      for (const key of Object.keys(given)) {
        if (losses.length >= limit || isKept(key, given)) continue
        if (Object.hasOwn(stored, key)) compareAt(key, given[key], stored[key])
        else noteMissing(key, given, stored)
      }
    } else if (!isSameScalar(given, stored)) {
      note(`${show(given)} is stored as ${show(stored)}`)
    }
  }

  /** A key that does not come back was dropped, or is read under another name, as a save's `7` is under `7#0`. */
  function noteMissing(key: string, given: Fields, stored: Fields): void {
    const item = given[key]
    const newKeys = Object.keys(stored).filter((each) => !Object.hasOwn(given, each))
    const renamed =
      newKeys.find((each) => each.startsWith(`${key}#`) || (isObject(item) && item.name === each)) ??
      newKeys.find((each) => isObject(item) && lossesOf(item, stored[each], 1).length === 0)
    const reason =
      renamed === undefined
        ? `${show(item)} is not stored`
        : `is stored, but will be read back under the key ${show(renamed)}`
    losses.push({ path: [...path, key], reason })
    // The new key stands for a `name` that is the same.
    if (renamed !== undefined)
      compareAt(
        key,
        item,
        isObject(stored[renamed]) ? { name: renamed, ...stored[renamed] } : stored[renamed],
      )
  }

  compare(json, readBack)
  return losses
}

function isObject(json: unknown): json is Fields {
  return typeof json === 'object' && json !== null && !Array.isArray(json)
}

/** What `keep` puts beside a value describes the old file, and is meant to change with an edit. */
function isKept(key: string, object: Fields): boolean {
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

/** A set may be written sorted. Only scalars are compared, since the text of a large tree would not fit in a string. */
function isReordered(given: readonly unknown[], stored: readonly unknown[]): boolean {
  if ([given, stored].some((items) => items.some((item) => item !== null && typeof item === 'object')))
    return false
  const sorted = [...stored].sort()
  return [...given].sort().every((item, index) => isSameScalar(item, sorted[index]))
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
