import { counted, fail, tagOf, within, wrongType } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'
import type { Walk } from './form.js'
import { isTag, missingKey, nearest, unknownKey } from './keys.js'
import { isPlainObject } from './plain.js'

// No node says which keys and types a user's function expects. These checks infer them from its behaviour.

/**
 * Refuses plain data whose keys, types or lengths change in a round trip, since some of it would be ignored. Gives
 * `'shortened'` if a number in it was the shortest form of a 32-bit float.
 */
export function checkShape(
  root: unknown,
  arrivedRoot: unknown,
  owner: unknown,
  walk: Walk,
): 'shortened' | 'same' {
  let result: 'shortened' | 'same' = 'same'

  function compare(given: unknown, arrived: unknown): void {
    if (given === arrived) return
    if (typeOf(given) !== typeOf(arrived)) wrongType(typeOf(arrived), given)
    if (typeof given === 'number' && Math.fround(given) === arrived) result = 'shortened'
    else if (isPlainObject(given)) compareKeys(given, arrived as Record<string, unknown>)
    else if (Array.isArray(given)) compareItems(given, arrived as unknown[])
    else if (given instanceof Map || given instanceof Set)
      compareItems([...given], [...(arrived as Set<unknown>)])
  }

  function compareKeys(given: Record<string, unknown>, arrived: Record<string, unknown>): void {
    const keys = Object.keys(arrived).filter((key) => arrived[key] !== undefined)
    for (const key of Object.keys(given)) {
      const isKnown = isPlainObject(arrived) ? Object.hasOwn(arrived, key) : key in arrived
      if (!isKnown && !(given === root && isTag(walk, owner, key))) throw unknownKey(key, keys, given)
    }
    for (const key of keys) {
      if (Object.hasOwn(given, key)) comparePart(key, given[key], arrived[key])
      else if (isPlainObject(arrived)) throw missingKey(key)
    }
  }

  function compareItems(given: readonly unknown[], arrived: readonly unknown[]): void {
    if (given.length !== arrived.length)
      fail('wrong_length', `expected ${counted(arrived.length, 'item')}, got ${given.length}`)
    given.forEach((item, index) => comparePart(index, item, arrived[index]))
  }

  function comparePart(key: string | number, given: unknown, arrived: unknown): void {
    try {
      compare(given, arrived)
    } catch (thrown) {
      throw within(thrown, key)
    }
  }

  compare(root, arrivedRoot)
  return result
}

function typeOf(value: unknown): string {
  if (value === null || value === undefined) return String(value)
  if (typeof value !== 'object') return `a ${typeof value}`
  const name = tagOf(value)
  return name === 'Object' || name === 'Array' ? `an ${name.toLowerCase()}` : `a value of the class ${name}`
}

/**
 * For data that a user's function refuses: runs it again on proxies that note which keys it asks for. If one
 * that it did not find looks like one that it never read, the latter is misspelt.
 */
export function findMisspelling(root: unknown, accepts: (spy: unknown) => boolean): void {
  const absent: { object: object; key: string; read: Set<string>; path: Path }[] = []
  const spies = new Map<object, object>()
  const spyOn = (value: unknown, path: Path): unknown => {
    if (!isPlainObject(value) && !Array.isArray(value)) return value
    const read = new Set<string>()
    const get = (object: object, key: string | symbol): unknown => {
      if (typeof key === 'symbol') return Reflect.get(object, key)
      read.add(key)
      if (!(key in object) && !Array.isArray(object)) absent.push({ object, key, read, path })
      return spyOn(Reflect.get(object, key), [...path, Array.isArray(object) ? Number(key) : key])
    }
    return spies.get(value) ?? spies.set(value, new Proxy(value, { get })).get(value)
  }
  if (accepts(spyOn(root, []))) return
  for (const { object, key, read, path } of absent.reverse()) {
    const misspelt = nearest(
      key,
      Object.keys(object).filter((each) => !read.has(each) && each.length > 1),
    )
    if (misspelt !== undefined)
      throw Object.assign(unknownKey(misspelt, [key], object), { path: [...path, misspelt] })
  }
}
