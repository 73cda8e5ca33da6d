import { isCompiling } from '../../core/choice.js'
import { Source } from '../../core/compiler/source.js'
import { hasKey } from '../../core/interpreter/struct.js'
import type { LayoutField } from './layout.js'
import type { CarriedField } from './unpack.js'

export type Fields = Record<string, unknown>

/** Stores the values in `update`, and in `into` or else a copy of `previous`. Gives that state. */
export type Assign = (
  carried: readonly CarriedField[],
  update: Fields,
  into: Fields | undefined,
  previous: Fields | undefined,
) => Fields

/** A store under a name that the code spells out is many times quicker than one under a name in a variable. */
export function assigner(fields: readonly LayoutField[]): Assign {
  let generated: Assign | undefined
  return (carried, update, into, previous) =>
    (isCompiling() ? (generated ??= generate(fields)) : assignByKey)(carried, update, into, previous)
}

const assignByKey: Assign = (carried, update, into, previous) => {
  const state = into ?? { ...previous }
  for (const { field, value } of carried) {
    update[field.key] = value
    if (hasKey(field, value)) state[field.key] = value
    else remove(state, field.key)
  }
  return state
}

function generate(fields: readonly LayoutField[]): Assign {
  const source = new Source()
  const cases = fields.map(({ index, key, presence }) => {
    const name = source.constant(key)
    const clear =
      presence === 'optional'
        ? `if (value === undefined) ${source.constant(remove)}(state, ${name}); else`
        : ''
    return `case ${index}: update[${name}] = value; ${clear} state[${name}] = value; break`
  })
  source.add('const state = into ?? { ...previous }')
  source.add(`for (const { field, value } of carried) switch (field.index) {\n${cases.join('\n')}\n}`)
  source.add('return state')
  return source.build('carried, update, into, previous')
}

export function remove(state: Fields, key: string): void {
  Reflect.deleteProperty(state, key)
  // An accessor of the object's class is still there.
  if (key in state && state[key] !== undefined) state[key] = undefined
}
