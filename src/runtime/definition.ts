import type { BitCursor } from '../bits/cursor.js'
import { demand, show, toIssue } from '../bits/fault.js'
import type { UnboundFault } from '../schema/contexts.js'
import type { Default, Node } from '../schema/node.js'
import { received } from './aside.js'
import { outsideCall } from './outside.js'
import { sameBits, surely } from './same.js'
import { shrunk } from './shrink.js'

// Values that are part of a definition. They are checked when it is built, without compiling anything.

/** The value as a reader would see it. Refuses the definition if it does not fit. */
export function checkFits(node: Node, value: unknown, caller: string, name: string): unknown {
  try {
    return outsideCall((writer) => arrivalOf(node, value, writer))
  } catch (thrown) {
    demand(false, caller, `${name} does not fit: ${toIssue(thrown).message}`)
  }
}

/** Like `received`, but its cost does not depend on the size of padding or fixed blocks. See `shrunk`. */
function arrivalOf(node: Node, value: unknown, cursor: BitCursor): unknown {
  const small = shrunk(node)
  try {
    return received(small, value, cursor)
  } catch (thrown) {
    // The value may have failed only because the shrunk node is too small for it.
    if (small === node) throw thrown
    return received(node, value, cursor)
  }
}

/** Refuses codes that repeat, or that the tag cannot carry unchanged. */
export function checkCodes(tag: Node, codes: readonly unknown[], caller: string): void {
  const seen = new Set<unknown>()
  for (const code of codes) {
    demand(!seen.has(code), caller, `the code ${show(code)} is used twice`)
    seen.add(code)
    if (tag.kind === 'int' && Number.isInteger(code) && Number(code) >= tag.min && Number(code) <= tag.max)
      continue
    const isPlain = typeof code === 'string' || Number.isInteger(code)
    const name = `the code ${show(code)}`
    demand(isPlain && checkFits(tag, code, caller, name) === code, caller, `${name} does not survive its tag`)
  }
}

/** A default for a field. Every reader gets a copy of its own, so decoded values share nothing. */
export function defaultOf(node: Node, given: unknown, caller: string, name: string): Default {
  const same = sameBits(node)
  // A context has no value at definition time, so a default that depends on one is checked when it is used.
  if (dependsOnContext(node, given))
    return {
      matches: (candidate, cursor) => surely(same, candidate, given, cursor),
      create: (cursor) => arrivalOf(node, given, cursor),
    }
  const value = checkFits(node, given, caller, name)
  return {
    // A value that does not fit counts as different, so that writing it fails with the right path.
    matches: (candidate, cursor) => surely(same, candidate, value, cursor),
    create:
      copierOf(value, checkFits(node, given, caller, name), 8) ??
      ((cursor) => arrivalOf(node, value, cursor)),
  }
}

function dependsOnContext(node: Node, value: unknown): boolean {
  try {
    outsideCall((writer) => arrivalOf(node, value, writer))
    return false
  } catch (thrown) {
    return (thrown as UnboundFault).isUnbound === true
  }
}

/**
 * Gives a function that deep-copies a default, which is far quicker than decoding it again. `twin` is a second decoding
 * of it: an object that both share came from a conversion, and is not copied.
 */
function copierOf(value: unknown, twin: unknown, depthLeft: number): (() => unknown) | undefined {
  if (typeof value !== 'object' || value === null || value === twin) return () => value
  const isArray = Array.isArray(value)
  const isPlain =
    Object.getPrototypeOf(value) === (isArray ? Array : Object).prototype && Object.isExtensible(value)
  if (!isPlain || depthLeft === 0) return undefined
  const nested = Object.entries(value).filter(([, item]) => typeof item === 'object' && item !== null)
  const copiers = nested.map(([key, item]) =>
    copierOf(item, (twin as Record<string, unknown>)[key], depthLeft - 1),
  )
  if (copiers.includes(undefined)) return undefined
  return () => {
    const copy = (isArray ? value.slice() : { ...value }) as Record<string, unknown>
    for (let index = 0; index < nested.length; index++) copy[nested[index]![0]] = copiers[index]!()
    return copy
  }
}
