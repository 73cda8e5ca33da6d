import { VALUE_READING } from '../connection/values.js'
import type { Blocks } from './blocks/block.js'
import type { WorldField } from './layout.js'
import { RowValues, UNCHANGED } from './rows/values.js'

const readers = /* @__PURE__ */ new WeakMap<readonly WorldField[], RowValues>()

/** The functions that turn rows into the values of these fields. They are made once. */
export function rowValuesOf(fields: readonly WorldField[]): RowValues {
  if (!readers.has(fields)) readers.set(fields, new RowValues(fields, VALUE_READING))
  return readers.get(fields)!
}

/**
 * Builds a new state object from the lanes at `at` and these blocks. A field whose codec refuses its value takes the
 * value in `otherwise`.
 */
export function readState(
  fields: readonly WorldField[],
  cells: Int32Array,
  at: number,
  blocks: Blocks,
  otherwise: Readonly<Record<string, unknown>> = {},
): Record<string, unknown> {
  const lanes = rowValuesOf(fields)
  const values: unknown[] = fields.map(() => UNCHANGED)
  lanes.stage(cells, at, -1, values, 0, () => {})
  fields.forEach(({ isLaned, block, index, key }, place) => {
    try {
      if (!isLaned) values[place] = block.decode(blocks[index]!)
    } catch {
      // The client has reported it to its listeners.
    }
    if (values[place] === UNCHANGED && Object.hasOwn(otherwise, key)) values[place] = otherwise[key]
  })
  const state = {}
  lanes.apply(state, values, 0)
  return state
}
