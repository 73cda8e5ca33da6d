import { fail, within } from '../../bits/fault.js'
import { setField } from '../../bits/fields.js'
import { checkArray, checkObject } from '../../schema/codes.js'
import { hasKey, type Node, type PlainField, type StructNode } from '../../schema/node.js'
import type { Backend, ReadStep, Slot, WriteStep } from '../backend.js'

export type Fields = Record<string | number, unknown>

// A single `value[key]` for all structs would be megamorphic, and slow. Vector axes are most of a game's fields, so
// each gets a property access of its own, chosen by its index here.
const AXES: readonly unknown[] = ['x', 'y', 'z', 'w']
const FILLER = -2

export function structWriter(node: StructNode, backend: Backend): WriteStep {
  const { tuple } = node
  const parts = partsOf(node, backend.writerOf.bind(backend))
  return (writer, value) => {
    const source = tuple ? checkTuple(value, parts.length) : checkObject(value)
    let index = 0
    let start = 0
    try {
      for (; index < parts.length; index++) {
        const { key, axis, step } = parts[index]!
        start = writer.position
        if (axis < 0) step(writer, axis === FILLER ? undefined : source[key])
        else step(writer, axis === 0 ? source.x : axis === 1 ? source.y : axis === 2 ? source.z : source.w)
      }
    } catch (thrown) {
      throw within(thrown, parts[index]!.key, start)
    }
  }
}

export function structReader(node: StructNode, backend: Backend): ReadStep {
  const { tuple } = node
  const parts = partsOf(node, backend.readerOf.bind(backend))
  return (reader) => {
    const result = (tuple ? [] : {}) as Fields
    let index = 0
    let start = 0
    try {
      for (; index < parts.length; index++) {
        const { key, axis, step, field } = parts[index]!
        start = reader.position
        const item = step(reader)
        if (!hasKey(field, item)) continue
        if (axis < 0) setField(result, key, item)
        else if (axis === 0) result.x = item
        else if (axis === 1) result.y = item
        else if (axis === 2) result.z = item
        else result.w = item
      }
    } catch (thrown) {
      throw within(thrown, parts[index]!.key, start)
    }
    return result
  }
}

interface Part<Step> {
  readonly field: PlainField
  readonly key: string | number
  readonly axis: number
  readonly step: Step
}

function partsOf<Step>({ fields }: StructNode, stepOf: (node: Node, slot: Slot) => Step): Part<Step>[] {
  return (fields as readonly PlainField[]).map((field) => {
    const { key, node, presence } = field
    return { field, key, axis: presence === 'filler' ? FILLER : AXES.indexOf(key), step: stepOf(node, key) }
  })
}

function checkTuple(value: unknown, length: number): Readonly<Fields> {
  const items = checkArray(value)
  if (items.length !== length) fail('wrong_length', `expected ${length} items, got ${items.length}`)
  return checkObject(items)
}
