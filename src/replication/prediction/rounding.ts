import { assignField } from '../../bits/fields.js'
import type { Block } from '../world/blocks/block.js'
import type { WorldField } from '../world/layout.js'

// Both ends round the predicted fields around every step. Otherwise the server would go on from values that the client
// is never sent, and every input would end in a correction.

export type State = Record<string, unknown>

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

/** Sets the fields to the values of these bits. A vector stays the same object, since the game may refer to it. */
export function storeFields(
  fields: readonly WorldField[],
  state: State,
  blocks: readonly (Block | undefined)[],
): void {
  fields.forEach(({ block: format, key }, at) => {
    if (blocks[at]) storeIn(state, key, format.decode(blocks[at]))
  })
}

function storeIn(target: State, key: string, value: unknown): void {
  const held = target[key]
  if (Object.is(held, value)) return
  if (!canTake(held, value)) return assignField(target, key, value)
  for (const part of Object.keys(value as State)) storeIn(held as State, part, (value as State)[part])
}

/** Whether `held` can be given the parts of `value` one by one. */
function canTake(held: unknown, value: unknown): boolean {
  if (typeof held !== 'object' || typeof value !== 'object' || !held || !value || Object.isFrozen(held))
    return false
  if (Array.isArray(value)) return Array.isArray(held) && held.length === value.length
  if (Object.getPrototypeOf(value) !== Object.prototype) return false
  // An instance may have more than its codec's fields. A plain object that has may be another case of a union.
  return Object.getPrototypeOf(held) !== Object.prototype || Object.keys(held).every((key) => key in value)
}
