import { tagOf } from '../../bits/fault.js'
import { makeCodec } from '../../runtime/make.js'
import { nodesIn } from '../../schema/children.js'
import type { Node } from '../../schema/node.js'
import { primitiveText } from './literals.js'
import { objectType, unionText, type Type } from './type-text.js'

const SAMPLES = 400
const SAMPLE_BYTES = 256

/**
 * The type of a node that `bitloom/formats` makes with functions, such as `fString` or `hitResult`. Such a node says
 * nothing of its type, so this decodes a fixed series of inputs, and gives the type that the values have.
 * A test compares the result with the declared type of each such codec.
 */
export function sampledType(node: Node): Type {
  // No set of samples shows all that a recursive value may hold.
  if (nodesIn(node).some(({ kind }) => kind === 'lazy' || kind === 'contextual')) return ['unknown']
  const { decodePrefix } = makeCodec(node)
  const values = node.kind === 'custom' ? [...node.examples] : []
  let state = 1
  const random = (): number => (state = (state * 48271) % 0x7fffffff) & 0xff
  for (let sample = 0; sample < SAMPLES; sample++) {
    // Inputs with many zeros have short lengths, and so decode.
    const bytes = Uint8Array.from({ length: SAMPLE_BYTES }, () =>
      random() < (sample % 8) * 37 ? random() : 0,
    )
    const result = decodePrefix(bytes, { version: Number.MAX_SAFE_INTEGER })
    if (result._tag === 'Right') values.push(result.right.value)
  }
  return typeOfAll(values)
}

function typeOfAll(values: readonly unknown[]): Type {
  if (values.length === 0) return ['unknown']
  const tagged = <T>(tag: string): T[] => values.filter((value) => tagOf(value) === tag) as T[]
  const text = (parts: readonly unknown[]): string => unionText(typeOfAll(parts))
  return [...new Set(values.map(tagOf))].sort().flatMap((tag) => {
    if (tag === 'Array') return `Array<${text(tagged<unknown[]>(tag).flat())}>`
    if (tag === 'Set') return `Set<${text(tagged<Set<unknown>>(tag).flatMap((set) => [...set]))}>`
    if (tag === 'Map') {
      const entries = tagged<Map<unknown, unknown>>(tag).flatMap((map) => [...map])
      return `Map<${text(entries.map(([key]) => key))}, ${text(entries.map(([, value]) => value))}>`
    }
    if (tag !== 'Object') return tag.endsWith('Array') ? tag : tag.toLowerCase()
    return objectTypes(tagged(tag))
  })
}

/** The formats' unions have their tag in `kind`. */
function objectTypes(objects: readonly Record<string, unknown>[]): Type {
  return [...new Set(objects.map(({ kind }) => kind))].map((kind) => {
    const alike = objects.filter((object) => object.kind === kind)
    return objectType(
      [...new Set(alike.flatMap(Object.keys))].map((key) => {
        const found = alike.filter((object) => key in object).map((object) => object[key])
        const type = key === 'kind' ? [primitiveText(kind)] : typeOfAll(found)
        return { key, type, isOptional: found.length < alike.length }
      }),
    )
  })
}
