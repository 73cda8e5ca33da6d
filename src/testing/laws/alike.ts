import { isCodecError, tagOf } from '../../bits/fault.js'
import { isUint8Array } from '../../bits/input.js'

/**
 * Deep equality that tells −0 from 0, and compares classes and order. Numbers that differ pass if `isNear` says so. A
 * missing key counts as `undefined`.
 */
export function alike(
  a: unknown,
  b: unknown,
  isNear?: (a: number, b: number) => boolean,
  open = new Map<object, unknown>(),
): boolean {
  if (Object.is(a, b)) return true
  if (typeof a === 'number' && typeof b === 'number') return isNear?.(a, b) ?? false
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false
  if (classOf(a) !== classOf(b)) return false
  // Conversions may build cycles, such as links to a parent.
  if (open.get(a) === b) return true
  open.set(a, b)
  const [first, second] = [contentOf(a), contentOf(b)]
  if (first && second) {
    return first.length === second.length && first.every((item, at) => alike(item, second[at], isNear, open))
  }
  const keys = new Set([...Object.keys(a), ...Object.keys(b)])
  return [...keys].every((key) => alike(partOf(a, key), partOf(b, key), isNear, open))
}

/** Reads a property. A damaged `onDemand` block throws here, and is then compared by its message. */
function partOf(value: object, key: string): unknown {
  try {
    return Reflect.get(value, key)
  } catch (thrown) {
    if (isCodecError(thrown)) return thrown.message
    throw thrown
  }
}

/** A built-in class goes by its name, so that it is the same in every realm. Any other goes by its prototype. */
function classOf(value: object): unknown {
  const name = tagOf(value)
  const prototype: object | null = Object.getPrototypeOf(value)
  if (!prototype || isUint8Array(value)) return name
  return Object.hasOwn(prototype, 'constructor') && prototype.constructor?.name === name ? name : prototype
}

/** What an object holds, if that is not in its properties. */
function contentOf(value: object): unknown[] | undefined {
  if (tagOf(value) === 'Date') return [(value as Date).getTime()]
  if (tagOf(value) === 'ArrayBuffer') return [...new Uint8Array(value as ArrayBuffer)]
  return Symbol.iterator in value ? [...(value as Iterable<unknown>)] : undefined
}
