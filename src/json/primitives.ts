import { wrongType } from '../bits/fault.js'
import { tableEncoder } from '../schema/codes.js'
import type { TableNode } from '../schema/node.js'
import type { Form, Json } from './form.js'
import { numberToJson } from './numbers.js'

export const TEXT: Form = { toJson: checkString, fromJson: checkString }

export function checkString(value: unknown): string {
  return typeof value === 'string' ? value : wrongType('a string', value)
}

export const BOOLEAN: Form = { toJson: checkBoolean, fromJson: checkBoolean }

function checkBoolean(value: unknown): boolean {
  return typeof value === 'boolean' ? value : wrongType('true or false', value)
}

/** For a part without a value, where it cannot be left out, as in a tuple. */
export const NOTHING: Form = {
  toJson: () => null,
  fromJson: (json) => (json === null ? undefined : wrongType('null', json)),
}

export function tableForm(node: TableNode): Form {
  const { values } = node
  const shown = values.map(primitiveToJson)
  const jsonOf = new Map(values.map((value, index) => [value, shown[index] as Json]))
  const valueOf = new Map<unknown, unknown>(shown.map((json, index) => [json, values[index]]))
  const [checkValue, checkJson] = [tableEncoder(node), tableEncoder({ ...node, values: shown })]
  // What is not listed is a code of an open enumeration, or else refused.
  return {
    toJson: (value) => (jsonOf.has(value) ? jsonOf.get(value)! : checkValue(value) + 0),
    fromJson: (json) => (valueOf.has(json) ? valueOf.get(json) : checkJson(json)),
  }
}

function primitiveToJson(value: unknown): Json {
  // A table takes −0 and 0 for one value, and adding 0 makes them so.
  if (typeof value === 'number') return numberToJson(value + 0)
  return typeof value === 'bigint' ? String(value) : ((value ?? null) as Json)
}
