import { assignField, setField } from '../../bits/fields.js'
import { hasKey } from '../../schema/node.js'
import type { LayoutField } from './layout.js'

/** A receiver's state, or an update's values, by field name. */
export type Fields = Record<string, unknown>

/** A new state with the values of `update`, and those of `state` for the other fields. */
export function merged(fields: readonly LayoutField[], state: Fields, update: Fields): Fields {
  const next: Fields = {}
  for (const field of fields) {
    const { key } = field
    const from = Object.hasOwn(update, key) ? update : state
    if (Object.hasOwn(from, key) && hasKey(field, from[key])) setField(next, key, from[key])
  }
  return next
}

export function remove(state: Fields, key: string): void {
  Reflect.deleteProperty(state, key)
  // An accessor of the object's class is still there.
  if (key in state && state[key] !== undefined) assignField(state, key, undefined)
}
