import { isCompiling } from '../../core/choice.js'
import { Source } from '../../core/compiler/source.js'
import { buildObject } from '../../core/compiler/struct.js'
import { hasKey } from '../../core/interpreter/struct.js'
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
      update[field.key] = value
      if (hasKey(field, value)) state[field.key] = value
      else remove(state, field.key)
    }
  }
}

function generateAssign(fields: readonly LayoutField[]): Assign {
  const source = new Source()
  const cases = fields.map(({ index, key, presence }) => {
    const name = source.constant(key)
    const clear = `if (value === undefined) ${source.constant(remove)}(state, ${name}); else`
    const store = `${presence === 'optional' ? clear : ''} state[${name}] = value`
    return `case ${index}: update[${name}] = value; ${store}; break`
  })
  source.add(`for (const { field, value } of carried) switch (field.index) {\n${cases.join('\n')}\n}`)
  return source.build('carried, state, update')
}

export function copier(fields: readonly LayoutField[]): Copy {
  let generated: Copy | undefined
  // A state that lacks a field named `valueOf` inherits one.
  const canGenerate = fields.every(({ key }) => !(key in Object.prototype))
  return (state) => {
    if (canGenerate && isCompiling()) return (generated ??= generateCopy(fields))(state)
    const copy: Fields = {}
    for (const { key } of fields) if (Object.hasOwn(state, key)) copy[key] = state[key]
    return copy
  }
}

function generateCopy(fields: readonly LayoutField[]): Copy {
  const source = new Source()
  const entries = fields.map(({ key, presence, target }) => ({
    key,
    presence: target === 'all' ? presence : 'optional',
    value: source.define('field', `state[${source.constant(key)}]`),
  }))
  const copy = buildObject(source, entries)
  // A field with a target may also be there, with `undefined` as its value.
  for (const { key } of fields.filter(({ target }) => target !== 'all')) {
    const name = source.constant(key)
    source.add(`if (state[${name}] === undefined && ${name} in state) ${copy}[${name}] = undefined`)
  }
  source.add(`return ${copy}`)
  return source.build('state')
}

export function remove(state: Fields, key: string): void {
  Reflect.deleteProperty(state, key)
  // An accessor of the object's class is still there.
  if (key in state && state[key] !== undefined) state[key] = undefined
}
