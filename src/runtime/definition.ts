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

/** Like `received`, but with work in proportion to the value, however large a space the node puts it in. */
function arrivalOf(node: Node, value: unknown, cursor: BitCursor): unknown {
  const small = shrunk(node)
  try {
    return received(small, value, cursor)
  } catch (thrown) {
    // The value may really need the room.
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
  // How a value arrives may depend on a context, which has none yet. It is then checked as it is used.
  if (dependsOnContext(node, given))
    return {
      matches: (candidate, cursor) => surely(same, candidate, given, cursor),
      create: (cursor) => arrivalOf(node, given, cursor),
    }
  const value = checkFits(node, given, caller, name)
  return {
    // One that does not fit gets written, which fails with the right path.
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
 * Copies plain data far quicker than decoding it again. `twin` is a second decoding: what the two share came
 * from a conversion, and keeps its identity.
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
