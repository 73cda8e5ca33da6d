import { Ambient, withBinding } from '../bits/ambient.js'
import { checkObject } from '../schema/codes.js'
import type { Provided } from '../schema/contexts.js'
import { ambientInside, type FrameNode } from '../schema/frames.js'
import type { Form, FormOf } from './form.js'
import { statefulForm } from './lists.js'
import { scoped } from './scoped.js'
import { versionedForm } from './versions.js'

/** The form of a frame: its child's, under any version, limits or context that the frame sets. */
export function frameForm(node: FrameNode, formOf: FormOf): Form {
  switch (node.frame) {
    case 'lengthPrefixed':
    case 'fixedSize':
    case 'checksummed':
    case 'msbFirst':
    case 'withLengths':
    case 'snapshotField':
    case 'pointer':
    case 'addressSpace':
    case 'transformed':
    case 'firstOf':
      return formOf(node.child)
    case 'onDemand':
      return openedForm(formOf(node.child))
    case 'byteOrder':
    case 'atVersion':
      return scoped(formOf(node.child), (outer) => ambientInside(node, outer))
    case 'options':
      return scoped(formOf(node.child), (outer) => new Ambient(outer, node.options))
    case 'provide':
      return scoped(formOf(node.child), (outer) =>
        withBinding(outer, node.context, { value: node.value } satisfies Provided),
      )
    case 'versioned':
      return versionedForm(node, formOf)
    case 'stateful':
      return statefulForm(node, formOf)
  }
}

/**
 * Decodes an `onDemand` block first. A damaged one's issue already has `value` in its path, and must not get it twice.
 */
function openedForm({ toJson, fromJson }: Form): Form {
  return {
    toJson: (block, walk) => toJson({ ...checkObject(block), value: checkObject(block).value }, walk),
    fromJson,
  }
}
