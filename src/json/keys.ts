import { Fault, listed, show, tagOf, wrongType } from '../bits/fault.js'
import type { Form, Json, JsonObject, Walk } from './form.js'

// The keys of JSON objects: unknown ones, missing ones, and those that a union adds.

export function checkJsonObject(json: unknown): Readonly<Record<string, unknown>> {
  return tagOf(json) === 'Object' ? (json as JsonObject) : wrongType('an object', json)
}

/** An own property's value. Every object inherits a few, such as `constructor`. */
export function ownValue(object: object, key: string): unknown {
  return Object.hasOwn(object, key) ? (object as JsonObject)[key] : undefined
}

/** Whether this is an object with the key, such as `$inner`, that marks a special form. */
export function isMarked(json: unknown, marker: string): json is JsonObject {
  return typeof json === 'object' && json !== null && Object.hasOwn(json, marker)
}

export function isTag({ tags }: Walk, owner: unknown, key: string): boolean {
  for (let at = tags.length - 1; at >= 0 && tags[at]!.owner === owner; at--)
    if (tags[at]!.key === key) return true
  return false
}

/** Runs a form's `toJson` or `fromJson` on an object that also holds a union's tag. */
export function withTag<R>(
  step: (input: unknown, walk: Walk) => R,
  owner: unknown,
  key: string,
  walk: Walk,
): R {
  walk.tags.push({ owner, key })
  const result = step(owner, walk)
  walk.tags.pop()
  return result
}

export function checkKeys(object: object, known: readonly string[], walk: Walk): void {
  let next = 0
  for (const key of Object.keys(object)) {
    // Keys are mostly in the order of the fields, so a wide struct is not searched from its start each time.
    const found = known.indexOf(key, next)
    if (found >= 0) next = found + 1
    else if (!known.includes(key) && !isTag(walk, object, key)) throw unknownKey(key, known, object)
  }
}

/** The content of a special form, which has no other key. */
export function markedContent(json: JsonObject, marker: string, walk: Walk): Json {
  checkKeys(json, [marker], walk)
  return json[marker]!
}

export function unknownKey(key: string, known: readonly string[], object: object): Fault {
  const meant =
    nearest(
      key,
      known.filter((each) => !Object.hasOwn(object, each)),
    ) ?? nearest(key, known)
  const hint =
    meant !== undefined
      ? `did you mean ${show(meant)}?`
      : `expected ${known.length > 0 ? listed(known) : 'none'}`
  return new Fault('invalid_value', `unknown key: ${hint}`, undefined, [key])
}

export function missingKey(...path: string[]): Fault {
  return new Fault('wrong_type', 'the key is missing', undefined, path)
}

/** The candidate at the smallest edit distance from `word`, if that is small enough for a typo. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  let best: string | undefined
  let fewest = Math.min(Math.floor(word.length / 3), 3) + 1
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) > fewest || word.length > 256) continue
    const slips = editDistance(word.toLowerCase(), candidate.toLowerCase())
    if (slips < fewest || (slips === fewest && best === undefined)) [best, fewest] = [candidate, slips]
  }
  return best
}

/** How many letters must be added, dropped, changed or swapped with their neighbour. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)]
  for (let i = 1; i <= a.length; i++) {
    const [above, row] = [rows[i - 1]!, [i]]
    for (let j = 1; j <= b.length; j++) {
      const changed = above[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1)
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]
      row[j] = Math.min(above[j]! + 1, row[j - 1]! + 1, changed, isSwap ? rows[i - 2]![j - 2]! + 1 : Infinity)
    }
    rows.push(row)
  }
  return rows[a.length]![b.length]!
}

const PRESENT = '$present'

/** For a place where `null` already means something else: a form's own `null` is wrapped as `{ "$present": null }`. */
export function neverNull(form: Form): Form {
  return {
    toJson(value, walk) {
      const json = form.toJson(value, walk)
      return json === null || isMarked(json, PRESENT) ? { [PRESENT]: json } : json
    },
    fromJson: (json, walk) =>
      form.fromJson(isMarked(json, PRESENT) ? markedContent(json, PRESENT, walk) : json, walk),
  }
}
