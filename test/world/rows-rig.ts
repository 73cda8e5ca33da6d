import type { Codec } from 'bitloom'
import { READING, WRITING } from '../../src/bits/ambient.js'
import { toIssue, type Fault } from '../../src/bits/fault.js'
import { RowCapture } from '../../src/replication/world/rows/capture.js'
import { lanesOfField, type RowField } from '../../src/replication/world/rows/field-lanes.js'
import { RowValues } from '../../src/replication/world/rows/values.js'
import { nodeOf, presenceOf } from '../../src/runtime/make.js'
import type { Shape } from '../../src/combinators/shape.js'

export const nodeFor = (codec: Shape[string]) => nodeOf(codec, 'test')
export const lanesOf = (codec: Shape[string]) => lanesOfField(nodeFor(codec))

/** What the cells hold where nothing may be written. */
export const UNTOUCHED = 0x5a5a5a5a

/** Both ends of one component. The row starts after a lane that belongs to no field, and field i has the flag 2 ** (i % 8). */
export function rig(shape: Shape) {
  let width = 1
  const fields = Object.entries(shape).map(([key, codec], index) => {
    const lanes = lanesOf(codec)
    const firstLane = width
    width += lanes?.length ?? 0
    const presence = presenceOf(codec as Codec<unknown>)
    const flag = 2 ** (index % 8)
    return { key, node: nodeFor(codec), presence, isLaned: !!lanes, firstLane, endLane: width, flag }
  })
  const capture = new RowCapture(
    fields.filter(({ isLaned }) => isLaned),
    WRITING,
  )
  const values = new RowValues(fields, READING)
  const faults: object[] = []
  const onFault = ({ key }: RowField, fault: Fault) => {
    const { code, path, message } = toIssue(fault)
    faults.push({ key, code, path, message })
  }
  // Every entity captures into the row at 0, and is then copied to its own.
  const cells = new Int32Array(width * 8).fill(UNTOUCHED)
  const raw = new Float64Array(capture.rawCount * 8).fill(NaN)
  let entities = 0

  function spawn(state: object) {
    const row = ++entities * width
    const rawAt = entities * capture.rawCount
    const commit = () => cells.copyWithin(row, 0, width)
    capture.captureFirst(state, cells, 0, raw, rawAt, onFault)
    commit()
    return {
      row,
      lanes: () => [...cells.subarray(row + 1, row + width)],
      capture(next: object) {
        cells.fill(UNTOUCHED, 0, width)
        const flags = capture.capture(next, cells, row, 0, raw, rawAt, onFault)
        if (flags !== 0) commit()
        return flags
      },
      /** What a client makes of the row. */
      shown(target: Record<string, unknown> = {}, earlier = -1) {
        const staged = ['before']
        values.stage(cells, row, earlier, staged, 1, onFault)
        values.apply(target, staged, 1)
        return target
      },
    }
  }

  return { spawn, cells, values, onFault, takeFaults: () => faults.splice(0) }
}
