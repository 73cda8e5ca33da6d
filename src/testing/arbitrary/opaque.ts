import fc from 'fast-check'
import { extentOf } from '../../schema/measure.js'
import type { CustomNode, DetachedLengthNode, Node } from '../../schema/node.js'
import { fitting, orDeadEnd, orRefusal, receivedIn, Refusal } from './accepted.js'
import type { Scope, Values } from './scope.js'
import { byteValues } from './text.js'

/** A custom codec's examples, and what it reads from random bytes. If those fail, the values of its `json` codec. */
export function customValues(node: CustomNode | DetachedLengthNode, scope: Scope): Values {
  const examples = node.kind === 'custom' ? node.examples : []
  const read = readValues(node, scope)
  const model = node.kind === 'custom' && node.json && 'kind' in node.json ? node.json : undefined
  return fitting(
    node,
    scope,
    () => (examples.length > 0 ? fc.oneof(fc.constantFrom(...examples), read) : read),
    model && (() => modelValues(node, model, scope)),
  )
}

/** The values of the codec that a custom one gives as its `json`, as the custom one reads them back. */
function modelValues(node: Node, model: Node, scope: Scope): Values {
  return orDeadEnd(scope.deeper().valuesOf(model)).map((value) =>
    value instanceof Refusal ? value : orRefusal(() => receivedIn(scope, node, value)),
  )
}

/** What the node reads from random bytes, or its refusal of them. */
export function readValues(node: Node, { probe }: Scope): Values {
  const { minBits, maxBits } = extentOf(node)
  const minLength = Math.ceil(minBits / 8)
  const maxLength = Math.min(Math.ceil(maxBits / 8), minLength + 48)
  // Counts, tags and text are more often valid when the bytes are small, or letters.
  const small = fc.oneof({ arbitrary: fc.constant(0), weight: 2 }, fc.nat(4))
  const kinds = [byteValues(), fc.oneof(small, byteValues()), small, fc.integer({ min: 0x61, max: 0x7a })]
  return fc
    .oneof(...kinds.map((byte) => fc.array(byte, { minLength, maxLength, size: 'max' })))
    .map((bytes) => orRefusal(() => probe.reading(probe.backend.readerOf(node), Uint8Array.from(bytes))))
}
