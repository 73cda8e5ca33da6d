import type { BitCursor } from '../../bits/cursor.js'
import { within } from '../../bits/fault.js'
import { setField } from '../../bits/fields.js'
import { backendOf } from '../../runtime/warming.js'
import { checkArray, checkLength, checkObject } from '../../schema/codes.js'
import { hasKey, isDependent, type Node, type StructNode } from '../../schema/node.js'
import { offer } from './arrival.js'
import type { DeltaSteps, Walk } from './walk.js'

type Fields = Record<string | number, unknown>

/**
 * Each field's flag and change. Fillers have no value, so they take no bits. A dependent field has a bit in front:
 * set if both values chose the same layout, and clear if the whole new value follows.
 */
export function structSteps({ fields, tuple }: StructNode, walk: Walk): DeltaSteps {
  const steps = fields.map((field) => (isDependent(field) ? undefined : walk.flagged(field.node)))
  const hasDependents = fields.some(isDependent)
  const chosenSteps = (node: Node, cursor: BitCursor): DeltaSteps => walk.on(backendOf(cursor)).flagged(node)
  const fieldsOf = (value: unknown): Readonly<Fields> => {
    if (tuple) checkLength(checkArray(value).length, 'item', Infinity, fields.length)
    return checkObject(value)
  }
  return {
    write(writer, baseline, target) {
      const after = fieldsOf(target)
      const before = fieldsOf(baseline)
      const previous = hasDependents ? { before: {}, after: {} } : undefined
      let changed = false
      let index = 0
      let start = 0
      try {
        for (; index < fields.length; index++) {
          start = writer.position
          const declared = fields[index]!
          const { key } = declared
          const field = isDependent(declared) ? declared.choose(previous!.after) : declared
          // `choose` may build a new codec each time, but it is pure.
          const old = changed && isDependent(declared) ? declared.choose(previous!.before) : field
          if (field.presence !== 'filler') {
            if (field !== declared) writer.put(old.node === field.node ? 1 : 0, 1)
            if (old.node !== field.node) backendOf(writer).writerOf(field.node)(writer, after[key])
            else if ((steps[index] ?? chosenSteps(field.node, writer)).write(writer, before[key], after[key]))
              changed = true
          }
          if (!previous) continue
          offer(previous.before, old, before[key], writer)
          offer(previous.after, field, after[key], writer)
        }
      } catch (thrown) {
        throw within(thrown, fields[index]!.key, start)
      }
      return changed
    },
    read(reader, baseline) {
      const before = fieldsOf(baseline)
      const result = (tuple ? [] : {}) as Fields
      let index = 0
      let start = 0
      try {
        for (; index < fields.length; index++) {
          start = reader.position
          const declared = fields[index]!
          const field = isDependent(declared) ? declared.choose(result) : declared
          if (field.presence === 'filler') continue
          const item =
            field !== declared && reader.take(1) === 0
              ? backendOf(reader).readerOf(field.node)(reader)
              : (steps[index] ?? chosenSteps(field.node, reader)).read(reader, before[field.key])
          if (hasKey(field, item)) setField(result, field.key, item)
        }
      } catch (thrown) {
        throw within(thrown, fields[index]!.key, start)
      }
      return result
    },
  }
}
