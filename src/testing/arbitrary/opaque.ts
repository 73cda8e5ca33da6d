import fc from 'fast-check'
import { extentOf } from '../../core/extent.js'
import type { CustomNode, Node, PackedNode } from '../../core/node.js'
import { fitting, orRefusal } from './accepted.js'
import { bigints, unitVectors } from './numbers.js'
import type { Scope, Values } from './scope.js'
import { byteArrays, byteValues, strings } from './text.js'

/** Values of a node whose work is done by functions: from its description if that is known, else by reading. */
export function opaqueValues(node: CustomNode | PackedNode, scope: Scope): Values {
  const { description } = node
  switch (description.type) {
    case 'string':
      return strings(description, scope)
    case 'bytes':
      return byteArrays(description, scope)
    case 'bigint':
      return bigints(BigInt(description.min as string), BigInt(description.max as string), scope.place.size)
    case 'quatSmallest3':
      return unitVectors('xyzw')
    case 'unitVec3':
      return unitVectors('xyz')
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
      return fc.constant(undefined)
  }
  const examples = (node.kind === 'custom' && node.examples) || []
  const read = readValues(node, scope)
  return fitting(node, scope, () =>
    examples.length > 0 ? fc.oneof(fc.constantFrom(...examples), read) : read,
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
