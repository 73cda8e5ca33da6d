import { assignField } from '../../bits/fields.js'
import { nodeAt } from '../../schema/versions.js'
import { areSameBlocks, BlockFormat, type Block } from '../world/blocks/block.js'
import type { WorldField } from '../world/layout.js'

// Both ends quantize the predicted fields before and after every step. Otherwise the server would continue from exact
// values that the client never gets, and every input would cause a correction.

export type State = Record<string, unknown>

/** Whether the object at `parent[key]` may be rounded in place. Otherwise a new one takes its place. */
export type MayKeep = (held: object, parent: object, key: string) => boolean

export const KEEP_NONE: MayKeep = () => false

/** By field: for a class instance, the format that reads its bits as a plain object. */
const plainFormats = /* @__PURE__ */ new WeakMap<WorldField, BlockFormat | undefined>()

/** The wire's bits of some fields. One that does not fit keeps those in `otherwise`, and is told to `onFault`. */
export function bitsOfFields(
  fields: readonly WorldField[],
  state: State,
  otherwise?: readonly (Block | undefined)[],
  onFault?: (field: WorldField, thrown: unknown) => void,
): (Block | undefined)[] {
  return fields.map((field, at) => {
    const { block: format, check, key } = field
    try {
      const block = format.encode(state[key])
      if (check.isNeeded) format.decode(block)
      return block
    } catch (thrown) {
      onFault?.(field, thrown)
      return otherwise?.[at]
    }
  })
}

/** New values for the fields that have bits. */
export function valuesOfFields(fields: readonly WorldField[], blocks: readonly (Block | undefined)[]): State {
  return Object.fromEntries(
    fields.flatMap(({ block: format, key }, at) => (blocks[at] ? [[key, format.decode(blocks[at])]] : [])),
  )
}

/** Sets the fields to the values of these bits. A vector can stay the same object, since the game may refer to it. */
export function storeFields(
  fields: readonly WorldField[],
  state: State,
  blocks: readonly (Block | undefined)[],
  mayKeep: MayKeep,
): void {
  fields.forEach((field, at) => {
    const block = blocks[at]
    if (!block) return
    const value = field.block.decode(block)
    if (!storeInInstance(field, state, block, value, mayKeep)) storeIn(state, field.key, value, mayKeep)
  })
}

function storeIn(target: State, key: string, value: unknown, mayKeep: MayKeep): void {
  const held = target[key]
  if (Object.is(held, value)) return
  // The codec cannot make another of the game's class, so such an object always stays.
  const stays = canTake(held, value) && (!isSameClass(held, value) || mayKeep(held as object, target, key))
  if (stays) storeParts(held as State, value as State, mayKeep)
  else assignField(target, key, value)
}

function storeParts(held: State, value: State, mayKeep: MayKeep): void {
  for (const part of Object.keys(value)) storeIn(held, part, value[part], mayKeep)
}

/** Gives an `instance` only its codec's fields, since `value` has the class's defaults in its other properties. */
function storeInInstance(
  field: WorldField,
  state: State,
  block: Block,
  value: unknown,
  mayKeep: MayKeep,
): boolean {
  const plain = plainFormatOf(field)
  const held = state[field.key]
  if (!plain || !isSameClass(held, value) || !mayKeep(held as object, state, field.key)) return false
  try {
    storeParts(held as State, plain.decode(block) as State, mayKeep)
    return areSameBlocks(field.block.encode(held), field.block.encode(value))
  } catch {
    // An immutable class refuses its parts.
    return false
  }
}

function plainFormatOf(field: WorldField): BlockFormat | undefined {
  if (!plainFormats.has(field)) {
    const node = field.node.kind === 'select' ? nodeAt(field.node, Infinity) : field.node
    const isInstance = node.kind === 'map' && node.conversion === 'instance'
    plainFormats.set(field, isInstance ? new BlockFormat(node.child) : undefined)
  }
  return plainFormats.get(field)
}

function isSameClass(held: unknown, value: unknown): boolean {
  return !!held && !!value && Object.getPrototypeOf(held) === Object.getPrototypeOf(value)
}

/** Whether `held` can be given the parts of `value` one by one. */
function canTake(held: unknown, value: unknown): boolean {
  if (typeof held !== 'object' || typeof value !== 'object' || !held || !value || Object.isFrozen(held))
    return false
  if (Array.isArray(value)) return Array.isArray(held) && held.length === value.length
  if (!isPlainObject(value)) return false
  // An instance may have more than its codec's fields. A plain object that has may be another case of a union.
  return !isPlainObject(held) || Object.keys(held).every((key) => key in value)
}

/** Whether its prototype is `Object.prototype`, of this realm or another. */
function isPlainObject(value: object): boolean {
  const prototype: object | null = Object.getPrototypeOf(value)
  return prototype !== null && Object.getPrototypeOf(prototype) === null
}
