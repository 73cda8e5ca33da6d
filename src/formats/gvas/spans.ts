import { REMOVE_ALL } from './catalog.js'
import type { Dialect } from './dialect.js'
import { legacyNameCount } from './tag.js'

// A span finds where a value ends, in a save before engine 5.4. Guesses at a type are tried with spans first: they
// allocate nothing and throw nothing, so a wrong guess is cheap.

/** Gives the end of the value that starts at `at`, or `Infinity` if there is no such value. */
export type Span = (data: Uint8Array, at: number) => number

function u32At(data: Uint8Array, at: number): number {
  if (at + 4 > data.length) return Infinity
  return (data[at]! | (data[at + 1]! << 8) | (data[at + 2]! << 16) | (data[at + 3]! << 24)) >>> 0
}

export const stringSpan: Span = (data, at) => {
  const count = u32At(data, at)
  if (count === Infinity) return count
  if (count === 0) return at + 4
  const end = at + 4 + (count < 2 ** 31 ? count : 2 * (2 ** 32 - count))
  return end <= data.length && data[end - 1] === 0 ? end : Infinity
}

/** An `FName` is never empty. The engine writes `None` instead. */
export const nameSpan: Span = (data, at) => (u32At(data, at) > 1 ? stringSpan(data, at) : Infinity)

/** Whether the string from `at` to `end` is this ASCII text. */
function spells(data: Uint8Array, at: number, end: number, text: string, isSuffix = false): boolean {
  const start = end - 1 - text.length
  if (end === Infinity || (isSuffix ? start < at + 4 : start !== at + 4)) return false
  for (let index = 0; index < text.length; index++)
    if (data[start + index] !== text.charCodeAt(index)) return false
  return true
}

/** A property's name and type. */
export const nameAndTypeSpan: Span = (data, at) => {
  const type = nameSpan(data, at)
  const end = nameSpan(data, type)
  return spells(data, type, end, 'Property', true) ? end : Infinity
}

function countedSpan(item: Span): Span {
  return (data, at) => {
    let left = u32At(data, at)
    if (left > data.length) return Infinity
    for (at += 4; left > 0 && at <= data.length; left--) at = item(data, at)
    return at
  }
}

/** The types whose tags have extra fields. */
const LONG_TAGS = /* @__PURE__ */ ['Struct', 'Bool', 'Byte', 'Enum', 'Array', 'Map', 'Set', 'Optional'].map(
  (type) => `${type}Property`,
)

/** A list of properties. It does not look into their values. */
export function listSpan(dialect: Dialect): Span {
  return (data, at) => {
    while (at < data.length) {
      const typeAt = nameSpan(data, at)
      if (spells(data, at, typeAt, 'None')) return typeAt
      const sizeAt = nameSpan(data, typeAt)
      const type = LONG_TAGS.find((each) => spells(data, typeAt, sizeAt, each)) ?? ''
      at = sizeAt + (type === 'BoolProperty' ? 9 : 8)
      for (let left = legacyNameCount(type, dialect); left > 0; left--) at = stringSpan(data, at)
      if (type === 'StructProperty' && dialect.structGuids) at += 16
      if (dialect.propertyGuids) at += data[at] ? 17 : 1
      if (dialect.tagExtensions) at += data[at] ? 6 : 1
      at += u32At(data, sizeAt)
    }
    return Infinity
  }
}

/** The engine's structs of varying size, by name. */
export function structSpans(dialect: Dialect): ReadonlyMap<string, Span> {
  const softPath: Span = (data, at) => {
    if (!dialect.subPaths) return stringSpan(data, at)
    at = nameSpan(data, at)
    return stringSpan(data, dialect.topLevelAssetPaths ? nameSpan(data, at) : at)
  }
  const netId: Span = (data, at) =>
    u32At(data, at) === 0 ? at + 4 : nameSpan(data, dialect.netIdTypes ? nameSpan(data, at + 4) : at + 4)
  const instance: Span = (data, at) => {
    if (!dialect.bareInstancedStructs && data[at++] !== 0) return Infinity
    const sizeAt = stringSpan(data, at)
    const size = u32At(data, sizeAt)
    return sizeAt === at + 4 && size > 0 ? Infinity : sizeAt + 4 + size
  }
  return new Map([
    ['SoftObjectPath', softPath],
    ['GameplayTagContainer', countedSpan(nameSpan)],
    ['UniqueNetIdRepl', netId],
    ['InstancedStruct', instance],
  ])
}

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8))

/** A run of numbers that all pass a test. The test finds each in `scratch`, with its high half first. */
function numbersSpan(count: number, size: 4 | 8, isLikely: () => boolean): Span {
  return (data, at) => {
    const end = at + count * size
    if (end > data.length) return Infinity
    for (; at < end; at += size) {
      scratch.setUint32(4, u32At(data, at))
      scratch.setUint32(0, u32At(data, at + size - 4))
      if (!isLikely()) return Infinity
    }
    return end
  }
}

/** The high halves of a `DateTime` in the years 1900 and 2200. */
const FIRST_DATE = 0x08510000
const LAST_DATE = 0x09a20000

/**
 * Spans for structs that are recognized by holding plausible numbers. A small integer is an implausible float, and the
 * reverse. None has 16 bytes, since a GUID may look like anything.
 */
export function likelyStructSpans({ doubleVectors }: Dialect): ReadonlyMap<string, Span> {
  const isSmallInteger = (): boolean => Math.abs(scratch.getInt32(0)) < 2 ** 22
  const isCoordinate = (): boolean => {
    const size = Math.abs(doubleVectors ? scratch.getFloat64(0) : scratch.getFloat32(0))
    return size === 0 || (size > 1e-20 && size < 1e12)
  }
  const isDate = (): boolean => scratch.getUint32(0) >= FIRST_DATE && scratch.getUint32(0) <= LAST_DATE
  const spans = new Map([
    ['Vector', numbersSpan(3, doubleVectors ? 8 : 4, isCoordinate)],
    ['IntPoint', numbersSpan(2, 4, isSmallInteger)],
    ['IntVector', numbersSpan(3, 4, isSmallInteger)],
    ['DateTime', numbersSpan(1, 8, isDate)],
  ])
  return doubleVectors ? spans : spans.set('Vector2D', numbersSpan(2, 4, isCoordinate))
}

/** Whether a set, or with `value` a map, takes exactly these bytes. */
export function fillsKeyed(data: Uint8Array, key: Span, value: Span | undefined): boolean {
  const entry: Span = value ? (bytes, at) => value(bytes, key(bytes, at)) : key
  const removesAll = u32At(data, 0) === REMOVE_ALL
  return countedSpan(entry)(data, removesAll ? 4 : countedSpan(key)(data, 0)) === data.length
}
