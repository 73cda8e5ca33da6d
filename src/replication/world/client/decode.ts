import { within } from '../../../bits/fault.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { fallBack } from '../../../runtime/fallback.js'
import { generateReadDelta } from '../generated/read-delta.js'
import { isWorthGenerating } from '../generated/shared.js'
import type { Audience, FieldLayout } from '../wire/layout.js'
import { takeFlag, violation } from '../wire/reading.js'
import { paceOf, readLanes, readResiduals } from '../wire/residuals.js'
import type { State } from './replica.js'

// The fields of a record's body. A fault gets the field's name as its path.

export function readWhole(reader: BitReader, audience: Audience, tick: number): State {
  const { fields, widths } = audience
  const lanes = Array.from(widths, () => 0)
  const values: unknown[] = []
  for (const field of fields) {
    try {
      if (field.isLaned) readLanes(reader, field, widths, lanes)
      else values[field.index] = field.codec.read(reader)
    } catch (thrown) {
      throw within(thrown, field.source.key)
    }
  }
  return { tick, audience, lanes, values, prior: undefined, priorTick: 0 }
}

export function readDelta(reader: BitReader, base: State, isPredicted: boolean, tick: number): State {
  const { audience, prior } = base
  const { tracked, widths } = audience
  if (isPredicted && !prior) violation(reader, 'there is nothing to predict from')
  const pace = isPredicted ? paceOf(base.priorTick, base.tick, tick) : 0
  const read = isWorthGenerating(audience) && (audience.readDelta ??= generateReadDelta(audience))
  if (read) {
    const { position, origin, end } = reader
    const state = {
      tick,
      audience,
      lanes: base.lanes,
      values: base.values,
      prior: base.lanes,
      priorTick: base.tick,
    }
    try {
      state.lanes = read(reader, base.lanes, prior ?? base.lanes, pace, state)!
      if (state.lanes) return state
      reader.position = position
    } catch (thrown) {
      Object.assign(reader, { position, origin, end })
      return fallBack(thrown, () => readDelta(reader, base, isPredicted, tick))
    }
  }
  const lanes = base.lanes.slice()
  let values: unknown[] | undefined
  let field: FieldLayout | undefined
  try {
    for (let at = 0; at < tracked.length; at++) {
      if (!takeFlag(reader)) continue
      field = tracked[at]!
      if (field.isLaned) readResiduals(reader, field, widths, lanes, prior ?? lanes, pace)
      else
        (values ??= base.values.slice())[field.index] = field.codec.readChange(
          reader,
          base.values[field.index],
        )
    }
  } catch (thrown) {
    throw within(thrown, field!.source.key)
  }
  return { tick, audience, lanes, values: values ?? base.values, prior: base.lanes, priorTick: base.tick }
}
