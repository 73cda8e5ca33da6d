import { assignField, setField } from '../../bits/fields.js'
import { Builder } from '../../compiler/builder.js'
import { allOf, call, constant, eq, hasProperty, item, lt, member } from '../../compiler/form.js'
import { buildObject, emitStore } from '../../compiler/kinds/struct.js'
import { isCompiling, link } from '../../runtime/choice.js'
import { hasKey } from '../../schema/node.js'
import type { LayoutField } from './layout.js'
import type { CarriedField } from './unpack.js'

// A store under a name that the code spells out is many times quicker than one under a name in a variable, or
// than a spread of a spread. So both functions here have a generated form.

export type Fields = Record<string, unknown>

/** Stores the values in both objects. */
export type Assign = (carried: readonly CarriedField[], state: Fields, update: Fields) => void

/** A new state with the same fields. */
export type Copy = (state: Fields) => Fields

export function assigner(fields: readonly LayoutField[]): Assign {
  let generated: Assign | undefined
  return (carried, state, update) => {
    if (isCompiling()) return (generated ??= generateAssign(fields))(carried, state, update)
    for (const { field, value } of carried) {
      setField(update, field.key, value)
      if (hasKey(field, value)) assignField(state, field.key, value)
      else remove(state, field.key)
    }
  }
}

function generateAssign(fields: readonly LayoutField[]): Assign {
  const code = new Builder()
  const index = code.variable('index')
  const body = code.nest(() => {
    const carried = code.define('carried', item('carried', index))
    const value = code.define('value', member(carried, 'value'))
    const store = ({ key, presence }: LayoutField): void => {
      emitStore(code, 'update', key, value)
      code.when(
        presence === 'optional' ? eq(value, constant(undefined)) : 0,
        () => code.run(call(remove, 'state', constant(key))),
        () => emitStore(code, 'state', key, value, assignField),
      )
    }
    const cases = fields.map((field) => [field.index, code.nest(() => store(field))] as const)
    code.add(['switch', member(member(carried, 'field'), 'index'), cases, []])
    code.increase(index, 1)
  })
  code.add(['while', lt(index, member('carried', 'length')), body])
  return link(code.finish(['carried', 'state', 'update'], 0))
}

export function copier(fields: readonly LayoutField[]): Copy {
  let generated: Copy | undefined
  // A state that lacks a field named `valueOf` inherits one.
  const canGenerate = fields.every(({ key }) => !(key in Object.prototype))
  return (state) => {
    if (canGenerate && isCompiling()) return (generated ??= generateCopy(fields))(state)
    const copy: Fields = {}
    for (const { key } of fields) if (Object.hasOwn(state, key)) setField(copy, key, state[key])
    return copy
  }
}

function generateCopy(fields: readonly LayoutField[]): Copy {
  const code = new Builder()
  const entries = fields.map(({ key, presence, target }) => ({
    key,
    presence: target === 'all' ? presence : 'optional',
    value: code.define('field', member('state', key)),
  }))
  const copy = buildObject(code, entries)
  // A field with a target may also be there, with `undefined` as its value.
  for (const { key } of fields.filter(({ target }) => target !== 'all')) {
    const isThere = allOf(eq(member('state', key), constant(undefined)), hasProperty(constant(key), 'state'))
    code.when(isThere, () => code.assign(member(copy, key), constant(undefined)))
  }
  return link(code.finish(['state'], copy))
}

export function remove(state: Fields, key: string): void {
  Reflect.deleteProperty(state, key)
  // An accessor of the object's class is still there.
  if (key in state && state[key] !== undefined) assignField(state, key, undefined)
}
