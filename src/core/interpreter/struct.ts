import { fail, within } from '../../bits/fault.js'
import type { Backend } from '../backend.js'
import { checkArray, checkObject } from '../codes.js'
import type { PlainField, ReadStep, StructNode, WriteStep } from '../node.js'

export type Fields = Record<string | number, unknown>

export function structWriter(node: StructNode, backend: Backend): WriteStep {
  const fields = node.fields as readonly PlainField[]
  const keys = fields.map(({ key, presence }) => (presence === 'filler' ? undefined : key))
  const steps = fields.map((field) => backend.writerOf(field.node, field.key))
  const { tuple } = node
  return (writer, value) => {
    const source = tuple ? checkTuple(value, keys.length) : checkObject(value)
    let index = 0
    let start = 0
    try {
      for (; index < keys.length; index++) {
        const key = keys[index]
        start = writer.position
        steps[index]!(writer, key === undefined ? undefined : propertyOf(source, key))
      }
    } catch (thrown) {
      throw within(thrown, fields[index]!.key, start)
    }
  }
}

export function structReader(node: StructNode, backend: Backend): ReadStep {
  const fields = node.fields as readonly PlainField[]
  const keys = fields.map(({ key }) => key)
  const required = fields.map(({ presence }) => presence === 'required')
  const steps = fields.map((field) => backend.readerOf(field.node, field.key))
  const { tuple } = node
  return (reader) => {
    const result = (tuple ? [] : {}) as Fields
    let index = 0
    let start = 0
    try {
      for (; index < keys.length; index++) {
        start = reader.position
        const item = steps[index]!(reader)
        if (required[index] || hasKey(fields[index]!, item)) setProperty(result, keys[index]!, item)
      }
    } catch (thrown) {
      throw within(thrown, keys[index]!, start)
    }
    return result
  }
}

// One place that looks up every key of every struct is slow. The axes of vectors are most of a game's fields,
// so each gets a place of its own.

function propertyOf(source: Readonly<Fields>, key: string | number): unknown {
  return key === 'x'
    ? source.x
    : key === 'y'
      ? source.y
      : key === 'z'
        ? source.z
        : key === 'w'
          ? source.w
          : source[key]
}

function setProperty(target: Fields, key: string | number, item: unknown): void {
  if (key === 'x') target.x = item
  else if (key === 'y') target.y = item
  else if (key === 'z') target.z = item
  else if (key === 'w') target.w = item
  else target[key] = item
}

/** Whether a field that holds `item` shows in the decoded value. */
export function hasKey({ presence }: PlainField, item: unknown): boolean {
  return presence === 'required' || (presence === 'optional' && item !== undefined)
}

function checkTuple(value: unknown, length: number): Readonly<Fields> {
  const items = checkArray(value)
  if (items.length !== length) fail('wrong_length', `expected ${length} items, got ${items.length}`)
  return checkObject(items)
}
