import { fail, listed } from '../bits/fault.js'
import { casePicker } from '../schema/codes.js'
import type { UnionNode } from '../schema/node.js'
import type { Form, FormOf } from './form.js'
import { checkJsonObject, missingKey, nearest, neverNull, ownValue, unknownKey } from './keys.js'
import { part } from './structs.js'

export function unionForm(node: UnionNode, formOf: FormOf): Form {
  const { by } = node
  const forms = node.cases.map((each) => formOf(each.node))
  switch (by.rule) {
    case 'absence':
      return absenceForm(by.absent, forms[1]!)
    case 'key':
      return taggedForm(node, by.key, forms)
    case 'function':
      return forms.length === 1 ? forms[0]! : namedForm(node, forms)
  }
}

function absenceForm(absent: undefined | null, form: Form): Form {
  const present = neverNull(form)
  return {
    toJson: (value, walk) => (value === absent ? null : present.toJson(value, walk)),
    fromJson: (json, walk) => (json === null ? absent : present.fromJson(json, walk)),
  }
}

/** Each case's own form has the key that names it. */
function taggedForm(node: UnionNode, key: string, forms: readonly Form[]): Form {
  const pick = casePicker(node)
  return {
    toJson: (value, walk) => forms[pick(value)]!.toJson(value, walk),
    fromJson(json, walk) {
      const object = checkJsonObject(json)
      if (ownValue(object, key) !== undefined) return forms[pick(object)]!.fromJson(object, walk)
      const misspelt = nearest(key, Object.keys(object))
      throw misspelt === undefined ? missingKey(key) : unknownKey(misspelt, [key], object)
    },
  }
}

/** JSON has no classes, so the value goes under the name of its case. */
function namedForm(node: UnionNode, forms: readonly Form[]): Form {
  const pick = casePicker(node)
  const names = node.cases.map(({ name }) => name)
  return {
    toJson(value, walk) {
      const index = pick(value)
      return { [names[index]!]: forms[index]!.toJson(value, walk) }
    },
    fromJson(json, walk) {
      const object = checkJsonObject(json)
      const keys = Object.keys(object)
      const stranger = keys.find((key) => !names.includes(key))
      if (stranger !== undefined) throw unknownKey(stranger, names, object)
      if (keys.length !== 1) fail('wrong_type', `expected exactly one of the keys ${listed(names)}`)
      return part(keys[0]!, forms[names.indexOf(keys[0]!)]!.fromJson, object[keys[0]!], walk)
    },
  }
}
