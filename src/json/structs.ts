import { NO_BYTES } from '../bits/cursor.js'
import { counted, fail, within } from '../bits/fault.js'
import { setField } from '../bits/fields.js'
import { readAside } from '../runtime/aside.js'
import { checkArray, checkObject } from '../schema/codes.js'
import { hasKey, isDependent, type Field, type PlainField, type StructNode } from '../schema/node.js'
import { existsAt } from '../schema/versions.js'
import { offer } from './arrival.js'
import type { Form, FormOf, Json, JsonObject, Walk } from './form.js'
import { checkJsonObject, checkKeys, missingKey, neverNull, ownValue } from './keys.js'

type Fields = Record<string, unknown>

export function structForm(node: StructNode, formOf: FormOf): Form {
  if (node.tuple) return tupleForm((node.fields as readonly PlainField[]).map((field) => formOf(field.node)))
  const fields = node.fields.filter((field) => isDependent(field) || field.presence !== 'filler')
  const keys = fields.map(({ key }) => key as string)
  const fieldForm = ({ node, presence }: PlainField): Form =>
    presence === 'optional' ? optionalForm(formOf(node)) : formOf(node)
  const forms = fields.map((field) => (isDependent(field) ? undefined : fieldForm(field)))
  const lastDependent = fields.map(isDependent).lastIndexOf(true)
  return {
    toJson(value, walk) {
      const source = checkObject(value)
      const json: JsonObject = {}
      const previous = lastDependent < 0 ? undefined : {}
      let index = 0
      try {
        for (; index < fields.length; index++) {
          const field = resolve(fields[index]!, previous)
          if (field.presence === 'filler') continue
          const item = source[field.key]
          if (item !== undefined || isNeeded(field, walk))
            setField(json, field.key, (forms[index] ?? fieldForm(field)).toJson(item, walk))
          if (index < lastDependent) offer(previous!, field, item, walk.cursor)
        }
      } catch (thrown) {
        throw within(thrown, keys[index]!)
      }
      return json
    },
    fromJson(json, walk) {
      const source = checkJsonObject(json)
      checkKeys(source, keys, walk)
      const value: Fields = {}
      const previous = lastDependent < 0 ? undefined : {}
      let index = 0
      try {
        for (; index < fields.length; index++) {
          const field = resolve(fields[index]!, previous)
          const given = ownValue(source, keys[index]!)
          if (field.presence === 'filler') {
            if (given !== undefined) fail('invalid_value', 'has no place in this layout')
            continue
          }
          const item =
            given === undefined
              ? leftOut(field, walk)
              : (forms[index] ?? fieldForm(field)).fromJson(given, walk)
          if (hasKey(field, item)) setField(value, field.key, item)
          if (index < lastDependent) offer(previous!, field, item, walk.cursor)
        }
      } catch (thrown) {
        throw within(thrown, keys[index]!)
      }
      return value
    },
  }
}

function resolve(field: Field, previous: Fields | undefined): PlainField {
  return isDependent(field) ? field.choose(previous!) : field
}

/** A field may be left out if it is optional, or if this version does not have it. */
function isNeeded({ presence, node }: PlainField, { cursor }: Walk): boolean {
  return presence === 'required' && existsAt(node, cursor.version)
}

function leftOut(field: PlainField, walk: Walk): unknown {
  if (field.presence === 'optional') return undefined
  if (isNeeded(field, walk)) throw missingKey()
  // It takes no bits, and reads as its default.
  return readAside(field.node, NO_BYTES, walk.cursor)
}

/** An optional field's key is left out for `undefined`, which leaves `null` free to mean `null`. */
function optionalForm(form: Form): Form {
  const present = neverNull(form)
  return {
    toJson: (value, walk) => (value === null ? null : present.toJson(value, walk)),
    fromJson: (json, walk) => (json === null ? null : present.fromJson(json, walk)),
  }
}

function tupleForm(forms: readonly Form[]): Form {
  const step =
    <R>(direction: keyof Form) =>
    (input: unknown, walk: Walk): R[] => {
      const items = checkArray(input)
      if (items.length !== forms.length)
        fail('wrong_length', `expected ${counted(forms.length, 'item')}, got ${items.length}`)
      return forms.map((form, index) => part(index, form[direction], items[index], walk) as R)
    }
  return { toJson: step<Json>('toJson'), fromJson: step('fromJson') }
}

/** An object with fixed keys, for a value whose parts are not nodes. */
export function objectForm(required: Record<string, Form>, optional: Record<string, Form> = {}): Form {
  const forms = Object.entries({ ...required, ...optional })
  const keys = forms.map(([key]) => key)
  const convert = (direction: keyof Form, source: Readonly<Fields>, walk: Walk): Fields => {
    const result: Fields = {}
    for (const [key, form] of forms) {
      if (source[key] !== undefined) result[key] = part(key, form[direction], source[key], walk)
      else if (key in required) throw missingKey(key)
    }
    return result
  }
  return {
    toJson: (value, walk) => convert('toJson', checkObject(value), walk) as JsonObject,
    fromJson(json, walk) {
      checkKeys(checkJsonObject(json), keys, walk)
      return convert('fromJson', json as Fields, walk)
    },
  }
}

/** Converts the part under a key, which a fault then has in its path. */
export function part<R>(
  key: string | number,
  step: (input: unknown, walk: Walk) => R,
  input: unknown,
  walk: Walk,
): R {
  try {
    return step(input, walk)
  } catch (thrown) {
    throw within(thrown, key)
  }
}
