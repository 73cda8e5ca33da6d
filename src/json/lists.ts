import { within } from '../bits/fault.js'
import { checkItems } from '../bits/limits.js'
import { writeAside } from '../runtime/aside.js'
import { checkArray } from '../schema/codes.js'
import { statefulItemOf, type StatefulNode } from '../schema/frames.js'
import type { Node } from '../schema/node.js'
import { arrivalOf } from './arrival.js'
import type { Form, FormOf, Json, Walk } from './form.js'
import { checkJsonObject } from './keys.js'
import { part } from './structs.js'

export function listForm(item: Form): Form {
  return { toJson: eachItem(item.toJson), fromJson: eachItem(item.fromJson) }
}

function eachItem<R>(step: (input: unknown, walk: Walk) => R): (input: unknown, walk: Walk) => R[] {
  return (input, walk) => {
    const items = checkArray(input)
    checkItems(walk.cursor, items.length)
    const results: R[] = []
    try {
      for (let index = 0; index < items.length; index++) results.push(step(items[index], walk))
    } catch (thrown) {
      throw within(thrown, results.length)
    }
    return results
  }
}

/** A list in which each item's node follows from the items before it. */
export function statefulForm(frame: StatefulNode, formOf: FormOf): Form {
  const { choose, next } = statefulItemOf(frame)
  const step =
    <R>(direction: keyof Form) =>
    (input: unknown, walk: Walk): R[] => {
      let state = frame.initial()
      return eachItem((item) => {
        const node = choose(state)
        const result = formOf(node)[direction](item, walk)
        state = next!(state, arrivalOf(node, direction === 'toJson' ? item : result, walk.cursor))
        return result as R
      })(input, walk)
    }
  return { toJson: step<Json>('toJson'), fromJson: step('fromJson') }
}

/** An object with any keys. `Object.fromEntries` keeps `__proto__` as a key like any other. */
export function recordForm(key: Node, item: Form): Form {
  const checkKey = (name: unknown, { cursor }: Walk): void => writeAside(key, name, cursor, () => {})
  const step =
    <R>(convert: (input: unknown, walk: Walk) => R) =>
    (input: unknown, walk: Walk): Record<string, R> => {
      const entries = Object.entries(checkJsonObject(input))
      checkItems(walk.cursor, entries.length)
      for (const entry of entries) {
        // The encoder would name a bad key by its position, which is no place in an object.
        if (walk.explains) part(entry[0], checkKey, entry[0], walk)
        entry[1] = part(entry[0], convert, entry[1], walk)
      }
      return Object.fromEntries(entries) as Record<string, R>
    }
  return { toJson: step(item.toJson), fromJson: step(item.fromJson) }
}
