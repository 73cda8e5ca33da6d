import { checkObject } from '../schema/codes.js'
import type { ListNode, MapNode, PlainField, StructNode } from '../schema/node.js'
import type { Form, FormOf, JsonObject } from './form.js'
import { checkJsonObject, missingKey, withTag } from './keys.js'
import { recordForm } from './lists.js'
import { INTEGER } from './numbers.js'
import { marked, opaqueForm } from './opaque.js'
import { NOTHING } from './primitives.js'
import { part } from './structs.js'

export function conversionForm(node: MapNode, formOf: FormOf): Form {
  switch (node.conversion) {
    case 'general':
      return opaqueForm(node, INNER, innerForm(node, formOf))
    case 'migration':
      return marked(OLD, innerForm(node, formOf))
    case 'normalized':
    case 'instance':
    case 'map':
    case 'set':
    case 'keyed':
    case 'quaternion':
    case 'reference':
      return innerForm(node, formOf)
    case 'refinement':
      return refinedForm(node, formOf(node.child))
    case 'record': {
      const [key, value] = fieldsOf((node.child as ListNode).item)
      return recordForm(key!.node, formOf(value!.node))
    }
    case 'case':
      return caseForm(node, formOf(node.child))
    case 'fallback':
      return fallbackForm(node, formOf)
    case 'number':
      return INTEGER
    case 'absent':
    case 'removed':
      return NOTHING
  }
}

/** The marker for a conversion's inner value, which is shown when its own value has no JSON form. */
const INNER = '$inner'
/** Marks a value in the layout of the version that is being written. */
export const OLD = '$old'

/** The form of the child, for the value that the conversion gives it. */
function innerForm(node: MapNode, formOf: FormOf): Form {
  const child = formOf(node.child)
  return {
    toJson: (value, walk) => child.toJson(node.encode(value, walk.cursor), walk),
    fromJson(json, walk) {
      const inner = child.fromJson(json, walk)
      const rebuild = (): unknown => node.decode(inner, walk.cursor)
      return walk.onRebuild ? walk.onRebuild(node, inner, rebuild, walk.cursor) : rebuild()
    },
  }
}

/** The form of `refine`. The test runs when the whole value is encoded, and here only to find the path of a failure. */
function refinedForm(node: MapNode, child: Form): Form {
  return {
    toJson: child.toJson,
    fromJson(json, walk) {
      const value = child.fromJson(json, walk)
      return walk.explains ? node.decode(value, walk.cursor) : value
    },
  }
}

/** The form of a `tagged` case whose own node does not include the tag's key. */
function caseForm(node: MapNode, child: Form): Form {
  return {
    toJson(value, walk) {
      const tag = node.decode({}, walk.cursor) as JsonObject
      const json = withTag(child.toJson, value, Object.keys(tag)[0]!, walk)
      return { ...tag, ...(checkJsonObject(json) as JsonObject) }
    },
    fromJson(json, walk) {
      const [key] = Object.keys(node.decode({}, walk.cursor) as JsonObject)
      return node.decode(withTag(child.fromJson, json, key!, walk), walk.cursor)
    },
  }
}

/** The case of `tagged` for unknown tags: the keys of its body, and the tag as `code`. */
function fallbackForm(node: MapNode, formOf: FormOf): Form {
  const [code, body] = fieldsOf(node.child).map((field) => formOf(field.node)) as [Form, Form]
  return {
    toJson(value, walk) {
      const json = checkJsonObject(withTag(body.toJson, value, 'code', walk)) as JsonObject
      const [tag] = Object.keys(json) as [string]
      // The code goes next to the case's name, and not after a long body.
      return { [tag]: json[tag]!, code: part('code', code.toJson, checkObject(value).code, walk), ...json }
    },
    fromJson(json, walk) {
      const given = checkJsonObject(json).code
      const value = withTag(body.fromJson, json, 'code', walk)
      if (given === undefined) throw missingKey('code')
      return node.decode({ code: part('code', code.fromJson, given, walk), body: value }, walk.cursor)
    },
  }
}

function fieldsOf(struct: MapNode['child']): readonly PlainField[] {
  return (struct as StructNode).fields as readonly PlainField[]
}
