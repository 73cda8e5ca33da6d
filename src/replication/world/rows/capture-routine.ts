import type { Ambient } from '../../../bits/ambient.js'
import { Builder } from '../../../compiler/builder.js'
import { add, anyOf, item, ne, or, xor, type Routine } from '../../../compiler/form.js'
import { fieldValue } from '../../../compiler/kinds/struct.js'
import type { RowField } from './field-lanes.js'
import { RowSink } from './sink.js'
import { RowSource } from './source.js'

/** A laned field, with the bits that a capture gives when it has changed. */
export type FlaggedField = RowField & { readonly flag: number }

export interface CapturedField {
  readonly field: FlaggedField
  /**
   * Unless all that it encodes also decodes: the index of a raw value that is NaN until the field has lanes that are
   * known to decode. The zeros that a failed spawn leaves are not.
   */
  readonly checkedAt: number | undefined
}

/**
 * Gives the flags of the fields that changed. If any did, it stores the lanes of all at `next`, which may be `last`.
 * If it fails, it has stored none, and never says why.
 */
export type CaptureFunction = (
  state: object,
  cells: Int32Array,
  last: number,
  next: number,
  raw: Float64Array,
  rawAt: number,
) => number

/** The routine of a `CaptureFunction`, which uses the raw values from `rawStart` up to `rawEnd`. */
export function captureRoutine(
  fields: readonly CapturedField[],
  ambient: Ambient,
  rawStart: number,
): { routine: Routine; rawEnd: number } {
  const code = new Builder()
  const flags = code.variable('flags')
  const hasChanged = code.variable('changed')
  let rawEnd = rawStart
  const stores = fields.flatMap(({ field, checkedAt }) => {
    const { node, firstLane, endLane, flag } = field
    const lanes = Array.from({ length: endLane - firstLane }, () => code.variable('lane'))
    const sink = new RowSink(code, ambient, lanes, rawEnd)
    sink.emit(node, fieldValue(code, 'state', field))
    rawEnd = sink.rawEnd
    const differences = lanes.map((lane, index) => xor(lane, item('cells', add('last', firstLane + index))))
    const differs = code.define('differs', ne(or(0, ...differences), 0))
    code.when(differs, () => {
      code.assign(flags, or(flags, flag))
      code.assign(hasChanged, 1)
    })
    if (checkedAt !== undefined) {
      const checked = item('raw', add('rawAt', checkedAt))
      code.when(anyOf(differs, ne(checked, 0)), () => {
        let taken = 0
        new RowSource(code, ambient, () => lanes[taken++]!).emit(node)
        code.assign(checked, 0)
      })
    }
    return lanes.map((lane, index) => [item('cells', add('next', firstLane + index)), lane] as const)
  })
  code.when(hasChanged, () => stores.forEach(([cell, lane]) => code.assign(cell, lane)))
  return { routine: code.finish(['state', 'cells', 'last', 'next', 'raw', 'rawAt'], flags), rawEnd }
}
