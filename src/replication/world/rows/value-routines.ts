import type { Ambient } from '../../../bits/ambient.js'
import { assignField } from '../../../bits/fields.js'
import { Builder } from '../../../compiler/builder.js'
import {
  add,
  anyOf,
  call,
  constant,
  eq,
  item,
  lt,
  ne,
  or,
  xor,
  type Routine,
} from '../../../compiler/form.js'
import { emitStore } from '../../../compiler/kinds/struct.js'
import type { RowField } from './field-lanes.js'
import { RowSource } from './source.js'

/** Stands among staged values for a field that keeps the value that it has. */
export const UNCHANGED: unique symbol = /* @__PURE__ */ Symbol('unchanged')

/** Does what `RowValues.stage` does, for some of the fields. It never says why it fails. */
export type StageFunction = (
  cells: Int32Array,
  row: number,
  shown: number,
  values: unknown[],
  at: number,
) => boolean

/** Does what `RowValues.apply` does, for some of the fields. */
export type ApplyFunction = (state: object, values: readonly unknown[], at: number) => void

export function stageRoutine(fields: readonly RowField[], ambient: Ambient): Routine {
  const code = new Builder()
  const hasChanged = code.variable('changed', constant(false))
  fields.forEach(({ node, isLaned, firstLane, endLane }, index) => {
    const staged = item('values', add('at', index))
    const keep = (): void => code.assign(staged, constant(UNCHANGED))
    if (!isLaned) return keep()
    const lanes = Array.from({ length: endLane - firstLane }, (_, lane) =>
      code.define('lane', item('cells', add('row', firstLane + lane))),
    )
    const differences = lanes.map((lane, at) => xor(lane, item('cells', add('shown', firstLane + at))))
    const read = (): void => {
      let taken = 0
      code.assign(staged, new RowSource(code, ambient, () => lanes[taken++]!).emit(node))
      code.assign(hasChanged, constant(true))
    }
    code.when(anyOf(lt('shown', 0), ne(or(0, ...differences), 0)), read, keep)
  })
  return code.finish(['cells', 'row', 'shown', 'values', 'at'], hasChanged)
}

export function applyRoutine(fields: readonly RowField[]): Routine {
  const code = new Builder()
  fields.forEach(({ key, presence }, index) => {
    if (presence === 'filler') return
    const value = code.define('value', item('values', add('at', index)))
    const store = (): void => emitStore(code, 'state', key, value, storeField)
    const drop = (): void => code.run(call(dropField, 'state', constant(key)))
    code.when(ne(value, constant(UNCHANGED)), () =>
      presence === 'optional' ? code.when(eq(value, constant(undefined)), drop, store) : store(),
    )
  })
  return code.finish(['state', 'values', 'at'], 0)
}

/** Assigning to `__proto__` would change the object's class, and make no field. */
export function storeField(state: object, key: string, value: unknown): void {
  if (key !== '__proto__') assignField(state, key, value)
  else Object.defineProperty(state, key, { value, writable: true, enumerable: true, configurable: true })
}

export function dropField(state: object, key: string): void {
  // eslint-disable-next-line @typescript-eslint/no-dynamic-delete -- an absent field has no key
  delete (state as Record<string, unknown>)[key]
}
