import { isUint8Array } from '../bits/input.js'
import { BYTES } from './bytes.js'
import type { Form } from './form.js'
import { listForm } from './lists.js'
import { INTEGER } from './numbers.js'
import { BOOLEAN, TEXT } from './primitives.js'
import { objectForm } from './structs.js'

/** What `keep` adds to a value: the `stored` bytes of a transform, or the `layout` of an address space. */
export function keptForm(): Form {
  const target = objectForm(
    { pointer: INTEGER },
    { overlap: INTEGER, gap: TEXT, slack: TEXT, unaligned: BOOLEAN, offsetBits: INTEGER },
  )
  const layout = objectForm({ targets: listForm(target) }, { tail: TEXT })
  return {
    toJson: (value, walk) => (isUint8Array(value) ? BYTES : layout).toJson(value, walk),
    fromJson: (json, walk) => (typeof json === 'string' ? BYTES : layout).fromJson(json, walk),
  }
}
