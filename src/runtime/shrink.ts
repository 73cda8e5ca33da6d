import { isDependent, type Field, type Node } from '../schema/node.js'
import { PART_KEYS } from '../schema/parts.js'
import { engineOf, runBy } from './engines.js'

/** The most bytes of padding in any part of a shrunk node. */
export const SMALL_BYTES = 1024

type Data = Record<string, unknown>

const copies = /* @__PURE__ */ new WeakMap<object, unknown>()

/**
 * A copy of the node with small blocks, padding, padded text, masks and bigints, for checking a value cheaply. Those
 * sizes may have come from the input, by way of `bind`, and do not affect the decoded value. Gives the node itself if
 * it has nothing to shrink.
 */
export function shrunk(node: Node): Node {
  return shrink(node) as Node
}

function shrink(part: unknown): unknown {
  if (typeof part !== 'object' || !part) return part
  if (!copies.has(part)) {
    const data = part as Data
    const keys: readonly string[] = Array.isArray(part) ? Object.keys(part) : [...PART_KEYS, 'lengths']
    const changes = [
      ...keys.map((key) => [key, shrink(data[key])] as const),
      ...Object.entries(smallerSettings(data)),
    ].filter(([key, value]) => value !== data[key])
    const copy =
      changes.length > 0 &&
      Object.assign(Array.isArray(part) ? [...part] : { ...part }, Object.fromEntries(changes))
    // A node that has changed is measured anew.
    if (copy && data.extent) runBy(engineOf(part as Node), copy as unknown as Node)
    copies.set(part, copy || part)
  }
  return copies.get(part)
}

function smallerSettings(data: Data): Data {
  // The bits past the last whole byte stay, so that what follows keeps its alignment.
  const fewer = (bits: number): number => Math.min(bits, SMALL_BYTES * 8 + (bits % 8))
  const node = data as unknown as Node
  switch (node.kind) {
    case 'padding':
    case 'align':
      return { bits: fewer(node.bits) }
    case 'bigint':
      return node.range ? {} : { bits: fewer(node.bits) }
    case 'struct':
      return { maskBits: Math.max(fewer(node.maskBits), Math.min(node.maskBits, node.fields.length)) }
    case 'text':
      return node.pad && node.length.rule === 'fixed' && node.length.count > SMALL_BYTES
        ? { length: { rule: 'fixed', count: SMALL_BYTES } }
        : {}
    case 'charArray':
      return node.junk === 'keep' ? {} : { byteLength: Math.min(node.byteLength, SMALL_BYTES) }
    case 'frame':
      return node.frame === 'fixedSize' ? { byteLength: Math.min(node.byteLength, SMALL_BYTES) } : {}
    case 'lazy':
      return { target: () => shrunk(node.target()) }
    default: {
      const field = data as unknown as Field
      return isDependent(field) ? { choose: (previous: never) => shrink(field.choose(previous)) } : {}
    }
  }
}
