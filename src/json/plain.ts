import { fail, tagOf, within, wrongType } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import { checkArray } from '../schema/codes.js'
import { arrayClassOf, type TypedArrays } from '../schema/elements.js'
import { BYTES, typedArrayForm } from './bytes.js'
import type { Form, Json, JsonObject, Walk } from './form.js'
import { checkJsonObject, isTag, markedContent } from './keys.js'
import { bigintForm, NUMBER, numberFromJson, numberToJson, shortestFloat32 } from './numbers.js'
import { checkString, NOTHING } from './primitives.js'
import { part } from './structs.js'

// Plain data that no node describes, which is what the functions of `imap` and `custom` give. What JSON lacks goes
// under a marker that names its type, such as `{ "$bigint": "7" }`.

const ELEMENTS = [
  'i8',
  'u16',
  'i16',
  'u32',
  'i32',
  'u64',
  'i64',
  'f32',
  'f64',
] as const satisfies (keyof TypedArrays)[]

const DATE: Form = {
  toJson: (value) => (value as Date).toJSON() as string | null,
  fromJson(json) {
    const date = new Date(json === null ? NaN : checkString(json))
    // `Date` takes many other forms, some in the local time zone, and turns 30 February into March.
    const isExact = date.toJSON() === json || date.toJSON() === (json as string).replace('Z', '.000Z')
    return isExact ? date : wrongType('a date such as "2001-12-31T23:59:59.000Z"', json)
  },
}

/** The markers whose content holds no further plain data. */
const LEAVES: ReadonlyMap<string, Form> = /* @__PURE__ */ (() =>
  new Map([
    ['$undefined', NOTHING],
    ['$number', NUMBER],
    ['$bigint', bigintForm(2 ** 20)],
    ['$bytes', BYTES],
    ['$date', DATE],
    ...ELEMENTS.map((element) => [`$${element}`, typedArrayForm(element)] as const),
  ]))()

const MARKERS_BY_CLASS: ReadonlyMap<unknown, string> = /* @__PURE__ */ (() =>
  new Map<unknown, string>([
    [Date.prototype, '$date'],
    ...ELEMENTS.map(
      (element) => [Object.getPrototypeOf(new (arrayClassOf(element))([])), `$${element}`] as const,
    ),
  ]))()

const OTHER_MARKERS = ['$map', '$set', '$inner', '$encoded', '$old', '$present']

function isMarker(key: string): boolean {
  return LEAVES.has(key) || OTHER_MARKERS.includes(key)
}

/** A key of the data's own that looks like a marker, after any number of `$`, is stored with one `$` more. */
function looksLikeMarker(key: string): boolean {
  return key[0] === '$' && isMarker(key.replace(/^\$+/, '$'))
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (tagOf(value) !== 'Object') return false
  const prototype: object | null = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

/**
 * Gives `undefined` for a value that holds a class instance, a function, a symbol or a cycle. With `shortens`, a
 * fraction that a 32-bit float holds exactly is shown in that float's shortest form.
 */
export function plainToJson(root: unknown, shortens: boolean, walk: Walk): Json | undefined {
  const leaf = (marker: string, value: unknown): Json => ({
    [marker]: LEAVES.get(marker)!.toJson(value, walk),
  })

  function convert(value: unknown): Json | undefined {
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value
    if (typeof value === 'number') {
      if (typeof numberToJson(value) === 'string') return leaf('$number', value)
      return shortens && !Number.isInteger(value) && Math.fround(value) === value
        ? shortestFloat32(value)
        : value
    }
    if (value === undefined || typeof value === 'bigint') return leaf(`$${typeof value}`, value)
    if (typeof value !== 'object' || walk.notPlain.has(value)) return undefined
    // Marked as not plain until it is done. That stops at a cycle, and avoids retrying the parts of a failed tree.
    walk.notPlain.add(value)
    const json = convertObject(value)
    if (json !== undefined) walk.notPlain.delete(value)
    return json
  }

  function convertObject(value: object): Json | undefined {
    if (isPlainObject(value)) {
      const keys = Object.keys(value).filter((key) => value[key] !== undefined)
      const items = convertAll(keys.map((key) => value[key]))
      return (
        items &&
        Object.fromEntries(keys.map((key, at) => [looksLikeMarker(key) ? `$${key}` : key, items[at]!]))
      )
    }
    const prototype: unknown = Object.getPrototypeOf(value)
    if (prototype === Array.prototype) return convertAll(value as unknown[])
    if (prototype === Set.prototype) return under('$set', convertAll(value as Set<unknown>))
    if (prototype === Map.prototype) return under('$map', convertAll(value as Map<unknown, unknown>))
    const marker = isUint8Array(value) ? '$bytes' : MARKERS_BY_CLASS.get(prototype)
    return marker && leaf(marker, value)
  }

  function convertAll(values: Iterable<unknown>): Json[] | undefined {
    const items: Json[] = []
    for (const value of values) {
      const json = convert(value)
      if (json === undefined) return undefined
      items.push(json)
    }
    return items
  }

  return convert(root)
}

function under(marker: string, json: Json | undefined): Json | undefined {
  return json && { [marker]: json }
}

export function plainFromJson(json: unknown, walk: Walk): unknown {
  if (typeof json === 'string' || typeof json === 'boolean' || json === null) return json
  if (typeof json === 'number') return numberFromJson(json)
  if (Array.isArray(json)) return itemsFromJson(json, walk)
  const entries = Object.entries(checkJsonObject(json))
  const marker = entries.find(([key]) => isMarker(key) && !isTag(walk, json, key))?.[0]
  if (marker !== undefined)
    return part(
      marker,
      (content) => markedFromJson(marker, content, walk),
      markedContent(json as JsonObject, marker, walk),
      walk,
    )
  return Object.fromEntries(
    entries.map(([key, item]) => [
      looksLikeMarker(key) ? key.slice(1) : key,
      part(key, plainFromJson, item, walk),
    ]),
  )
}

function itemsFromJson(json: unknown, walk: Walk): unknown[] {
  return checkArray(json).map((item, index) => part(index, plainFromJson, item, walk))
}

function markedFromJson(marker: string, content: unknown, walk: Walk): unknown {
  const leaf = LEAVES.get(marker)
  if (leaf) return leaf.fromJson(content, walk)
  if (marker !== '$set' && marker !== '$map') fail('invalid_value', 'has no meaning here')
  const items = itemsFromJson(content, walk)
  const collection = marker === '$set' ? new Set() : new Map()
  try {
    for (const item of items) {
      const { size } = collection
      if (collection instanceof Set) collection.add(item)
      else if (checkArray(item).length === 2) collection.set(...(item as [unknown, unknown]))
      else fail('wrong_length', 'expected a key and a value')
      if (collection.size === size) fail('duplicate_key', 'the key is repeated')
    }
  } catch (thrown) {
    throw within(thrown, collection.size)
  }
  return collection
}
