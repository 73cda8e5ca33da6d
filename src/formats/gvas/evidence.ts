import { bytes, type BitReader } from '../../index.js'
import { memo } from './memo.js'
import { readOnly } from './primitives.js'
import { nameAndTypeSpan, type Span } from './spans.js'

// Before engine 5.4, nothing says whether a struct is a list of properties or has a binary layout. These heuristics
// decide from its bytes. They also recognize a damaged list, so that it fails instead of passing for binary data.

const codesOf = (text: string): number[] => Array.from(text, (char) => char.charCodeAt(0))

/** The string `None`, which ends every list. */
const NONE = /* @__PURE__ */ codesOf('\x05\0\0\0None\0')
/** The suffix of every type's name. */
const PROPERTY = /* @__PURE__ */ codesOf('Property\0')

const bytesOf = /* @__PURE__ */ memo((length: number) => bytes({ length }))

export function peekBytes(reader: BitReader, size: number): Uint8Array {
  return reader.peek(bytesOf(size))
}

/** Whether the next `size` bytes start with a property's name and type. It copies nothing, as it runs for every struct. */
export function startsWithTag(reader: BitReader, size: number): boolean {
  return size > NONE.length + PROPERTY.length && reader.peek(nameAndTypeSize) <= size
}

/** The bytes taken by a property's name and type, or `Infinity` if they are not there. */
const nameAndTypeSize = /* @__PURE__ */ readOnly('name and type', (reader) => {
  const start = reader.bitOffset
  const skipString = (bytesToLeave: number): boolean => {
    if (reader.remainingBits < 32) return false
    const count = reader.readBits(32) | 0
    const size = count < 0 ? -2 * count : count
    if (size <= bytesToLeave || size * 8 > reader.remainingBits) return false
    reader.skipBits((size - bytesToLeave) * 8)
    return true
  }
  const isThere =
    skipString(0) && skipString(PROPERTY.length) && PROPERTY.every((code) => reader.readBits(8) === code)
  return isThere ? (reader.bitOffset - start) / 8 : Infinity
})

/** Whether the next `size` bytes end as a list does. */
export function endsWithNone(reader: BitReader, size: number): boolean {
  bytesToSkip = size - NONE.length
  return bytesToSkip >= 0 && reader.peek(laterNone)
}

/** The argument of `laterNone`. It is a variable because a codec for each size would cost more than the test. */
let bytesToSkip = 0

const laterNone = /* @__PURE__ */ readOnly('end of list', (reader) => {
  reader.skipBits(bytesToSkip * 8)
  return NONE.every((code) => reader.readBits(8) === code)
})

/** Whether the next `size` bytes are as many as `count` empty lists take, and end like them. */
export function areEmptyLists(reader: BitReader, size: number, count: number): boolean {
  return size === count * NONE.length && endsWithNone(reader, size)
}

/** The longest prefix before a list. It is shorter than any tag, so a damaged first property cannot pass for one. */
const MAX_PREFIX = 24

/** Whether a game's serializer wrote a few bytes of its own, such as a version, before a list. */
export function hasPrefix(data: Uint8Array): boolean {
  // In an array, it may be an empty list that comes first.
  if (isNearlyNone(data, 0)) return false
  for (let at = 1; at <= MAX_PREFIX; at++) if (nameAndTypeSpan(data, at) <= data.length) return true
  return false
}

/** Whether the first of `count` structs is a whole list, and then bytes of the game's own. */
export function hasSuffix(data: Uint8Array, count: number, list: Span): boolean {
  const end = list(data, 0)
  if (end >= data.length) return false
  if (count === 1) return !hasTraceOfList(data.subarray(end))
  return nameAndTypeSpan(data, end) === Infinity && !isNearlyNone(data, end)
}

/** For bytes that do not start with a tag: whether they are nevertheless `count` lists, empty or damaged. */
export function endsLikeLists(data: Uint8Array, count: number): boolean {
  if (data.length < NONE.length || !isNearlyNone(data, data.length - NONE.length)) return false
  const areEmpty = data.length === count * NONE.length && isNearlyNone(data, 0)
  return areEmpty || contains(data, PROPERTY, 5)
}

/** Whether a tag or the end of a list occurs anywhere. */
export function hasTraceOfList(data: Uint8Array): boolean {
  return contains(data, PROPERTY) || contains(data, NONE)
}

function isNearlyNone(data: Uint8Array, at: number): boolean {
  return matches(data, at, NONE) >= 5
}

function contains(data: Uint8Array, pattern: readonly number[], atLeast = pattern.length): boolean {
  for (let at = 0; at + pattern.length <= data.length; at++)
    if (matches(data, at, pattern) >= atLeast) return true
  return false
}

function matches(data: Uint8Array, at: number, pattern: readonly number[]): number {
  let count = 0
  for (let index = 0; index < pattern.length; index++) if (data[at + index] === pattern[index]) count++
  return count
}
