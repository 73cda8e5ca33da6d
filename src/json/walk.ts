import { descend } from '../bits/limits.js'
import { writeAside } from '../runtime/aside.js'
import { nodeIn } from '../schema/contexts.js'
import type { LeafNode, Node } from '../schema/node.js'
import { BYTES, typedArrayForm } from './bytes.js'
import { conversionForm } from './conversions.js'
import { customForm } from './custom.js'
import type { Form, Walk } from './form.js'
import { frameForm } from './frames.js'
import { keptForm } from './kept.js'
import { listForm } from './lists.js'
import { bigintForm, floatForm, INTEGER, NUMBER } from './numbers.js'
import { NOTHING, tableForm, TEXT } from './primitives.js'
import { objectForm, structForm } from './structs.js'
import { unionForm } from './unions.js'
import { selectForm } from './versions.js'

const forms = /* @__PURE__ */ new WeakMap<Node, Form>()

/** The form of a node's values. `docs/json.md` has it as a table, and it is stored data, so it must not change. */
export function formOf(node: Node): Form {
  let form = forms.get(node)
  if (!form) forms.set(node, (form = buildForm(node)))
  return form
}

function buildForm(node: Node): Form {
  switch (node.kind) {
    case 'struct':
      return structForm(node, formOf)
    case 'list':
      return listForm(formOf(node.item))
    case 'union':
      return unionForm(node, formOf)
    case 'map':
      return conversionForm(node, formOf)
    case 'frame':
      return frameForm(node, formOf)
    case 'select':
      return selectForm(node, formOf)
    case 'lazy':
      return lateForm(() => node.target(), true)
    case 'contextual':
      return lateForm(({ cursor }) => nodeIn(node, cursor.ambient), false)
    default:
      return explaining(node, leafForm(node))
  }
}

function leafForm(node: LeafNode): Form {
  switch (node.kind) {
    case 'int':
    case 'varint':
    case 'detachedLength':
      return INTEGER
    case 'bigint':
    case 'bigVarint':
      return bigintForm(node.bits)
    case 'float':
    case 'half':
      return floatForm(node.bits)
    case 'grid':
      return NUMBER
    case 'packed':
      return objectForm({
        x: NUMBER,
        y: NUMBER,
        z: NUMBER,
        ...(node.packing.shape === 'rotation' && { w: NUMBER }),
      })
    case 'table':
      return tableForm(node)
    case 'text':
      return TEXT
    case 'bytes':
      return BYTES
    case 'delimited':
      return node.encoding ? TEXT : BYTES
    case 'charArray':
      return node.junk === 'keep' ? objectForm({ text: TEXT }, { junk: BYTES }) : TEXT
    case 'typedArray':
      return typedArrayForm(node.element)
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
      return NOTHING
    case 'kept':
      return keptForm()
    case 'custom':
      return customForm(node, formOf)
  }
}

/** On the pass that looks for a fault, a leaf is encoded as soon as it is read, so the path is the one in the JSON. */
function explaining(node: LeafNode, { toJson, fromJson }: Form): Form {
  return {
    toJson,
    fromJson(json, walk) {
      const value = fromJson(json, walk)
      if (walk.explains) writeAside(node, value, walk.cursor, () => {})
      return value
    },
  }
}

/** The form of a node that is known only during the conversion, such as a recursive one. */
function lateForm(find: (walk: Walk) => Node, isRecursive: boolean): Form {
  const step =
    <R>(direction: keyof Form) =>
    (input: unknown, walk: Walk): R => {
      if (isRecursive) descend(walk.cursor)
      const result = formOf(find(walk))[direction](input, walk)
      if (isRecursive) walk.cursor.depth--
      return result as R
    }
  return { toJson: step('toJson'), fromJson: step('fromJson') }
}
