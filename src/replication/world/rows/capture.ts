import type { Ambient } from '../../../bits/ambient.js'
import { toFault, type Fault } from '../../../bits/fault.js'
import type { Routine } from '../../../compiler/form.js'
import { interpreting, isCompiling, link } from '../../../runtime/choice.js'
import { countFallback, unlessRefused } from '../../../runtime/fallback.js'
import { DecodeCheck } from '../../connection/decode-check.js'
import {
  captureRoutine,
  type CapturedField,
  type CaptureFunction,
  type FlaggedField,
} from './capture-routine.js'
import { LaneDecoder, lanesDiffer } from './decoder.js'
import { LaneEncoder } from './encoder.js'
import type { RowField } from './field-lanes.js'
import { groupFields } from './groups.js'
import { atNewestVersion } from '../../../schema/scopes.js'

type OnFault = (field: RowField, fault: Fault) => void

interface CodedField extends CapturedField {
  readonly encoder: LaneEncoder
  readonly decoder: LaneDecoder
  readonly check: DecodeCheck
}

interface Group {
  readonly fields: readonly CodedField[]
  /** `undefined` for fields that are encoded to bits first, and cut into lanes from there. */
  readonly routine: Routine | undefined
  /** Generated on first use. */
  run: CaptureFunction | false | undefined
}

/** Turns the game's objects of one component into rows of lanes. A value that does not fit keeps its last good one. */
export class RowCapture {
  /** How many numbers of a `Float64Array` each entity needs for its raw values. They are NaN at a spawn. */
  readonly rawCount: number
  readonly groups: readonly Group[]
  /** The group, if one generated function serves all the fields. */
  private readonly whole: Group | undefined
  /** The indexes of the fields' lanes, which may be only some of the row's. */
  private readonly lanes: Int32Array
  private readonly rowLength: number
  /**
   * Unless one function does it all, a row is put together in a draft, which has a second row for trying a field out.
   * This is a stack, because a user's function may capture another entity in the middle of a call.
   */
  private readonly drafts: Int32Array[] = []

  /** Takes only laned fields. */
  constructor(fields: readonly FlaggedField[], given: Ambient) {
    const ambient = atNewestVersion(given)
    let rawCount = 0
    this.groups = groupFields(fields, ambient).map(({ first, end, isInlined }) => {
      const coded = fields.slice(first, end).map((field) => {
        const check = new DecodeCheck(field.node)
        return {
          field,
          check,
          checkedAt: check.isNeeded ? rawCount++ : undefined,
          encoder: new LaneEncoder(field.node, ambient),
          decoder: new LaneDecoder(field.node, ambient),
        }
      })
      const built = isInlined ? captureRoutine(coded, ambient, rawCount) : undefined
      rawCount = built?.rawEnd ?? rawCount
      return { fields: coded, routine: built?.routine, run: undefined }
    })
    this.rawCount = rawCount
    this.whole = this.groups.length === 1 && this.groups[0]!.routine ? this.groups[0] : undefined
    this.lanes = Int32Array.from(
      fields.flatMap(({ firstLane, endLane }) =>
        Array.from({ length: endLane - firstLane }, (_, index) => firstLane + index),
      ),
    )
    this.rowLength = fields.reduce((length, { endLane }) => Math.max(length, endLane), 0)
  }

  /**
   * Compares `state` with the row at `last`, and gives the flags of the fields whose lanes differ. If that is not 0,
   * the lanes of all the fields are at `next`. A field that does not fit keeps its lanes, and is told to `onFault`.
   */
  capture(
    state: object,
    cells: Int32Array,
    last: number,
    next: number,
    raw: Float64Array,
    rawAt: number,
    onFault: OnFault,
  ): number {
    const run = this.whole?.run
    if (!run || !isCompiling())
      return this.captureInDraft(state, cells, last, next, raw, rawAt, onFault, false)
    try {
      return run(state, cells, last, next, raw, rawAt)
    } catch {
      return this.captureInDraft(state, cells, last, next, raw, rawAt, onFault, true)
    }
  }

  /** The same for a spawn, which has no earlier row. It always writes at `next`: zeros for a field that does not fit. */
  captureFirst(
    state: object,
    cells: Int32Array,
    next: number,
    raw: Float64Array,
    rawAt: number,
    onFault: OnFault,
  ): void {
    this.captureInDraft(state, cells, -1, next, raw, rawAt, onFault, false)
  }

  private captureInDraft(
    state: object,
    cells: Int32Array,
    last: number,
    next: number,
    raw: Float64Array,
    rawAt: number,
    onFault: OnFault,
    hasFailed: boolean,
  ): number {
    const { lanes } = this
    const draft = this.drafts.pop() ?? new Int32Array(2 * this.rowLength)
    for (let at = 0; at < lanes.length; at++) draft[lanes[at]!] = last < 0 ? 0 : cells[last + lanes[at]!]!
    let flags = 0
    for (const group of this.groups) {
      // At a spawn, find out whether generated code can call the user's functions in these fields.
      const isChecked = last < 0 && group.fields.some(({ check }) => check.isNeeded)
      const run = hasFailed || isChecked ? undefined : functionOf(group)
      try {
        if (run) flags |= run(state, draft, 0, 0, raw, rawAt)
      } catch {
        hasFailed = true
      }
      if (hasFailed) flags |= this.recapture(group, state, draft, raw, rawAt, onFault)
      else if (!run) flags |= this.captureExactly(group, state, draft, raw, rawAt, onFault)
      hasFailed = false
    }
    if (flags !== 0 || last < 0)
      for (let at = 0; at < lanes.length; at++) cells[next + lanes[at]!] = draft[lanes[at]!]!
    this.drafts.push(draft)
    return flags
  }

  /** Has the interpreter find out why a group's function failed. */
  private recapture(
    group: Group,
    state: object,
    draft: Int32Array,
    raw: Float64Array,
    rawAt: number,
    onFault: OnFault,
  ): number {
    const faults: Parameters<OnFault>[] = []
    let hasExcuse = false
    const keep: OnFault = (field, fault) => faults.push([field, fault])
    const excuse = (): void => void (hasExcuse = true)
    const flags = interpreting(() => this.captureExactly(group, state, draft, raw, rawAt, keep, excuse))
    if (faults.length === 0 && !hasExcuse) countFallback()
    for (const [field, fault] of faults) onFault(field, fault)
    return flags
  }

  /**
   * Captures field by field, with the interpreter. `onException` is told of a value that was accepted although it
   * threw.
   */
  private captureExactly(
    { fields }: Group,
    state: object,
    draft: Int32Array,
    raw: Float64Array,
    rawAt: number,
    onFault: OnFault,
    onException?: () => void,
  ): number {
    const trial = this.rowLength
    let flags = 0
    for (const { field, check, checkedAt, encoder, decoder } of fields) {
      const { key, presence, firstLane, endLane } = field
      try {
        const value = presence === 'filler' ? undefined : (state as Record<string, unknown>)[key]
        encoder.encode(value, draft, trial + firstLane)
        const differs = lanesDiffer(draft, 0, trial, firstLane, endLane)
        if (checkedAt !== undefined && (differs || raw[rawAt + checkedAt] !== 0)) {
          if (!check.run(() => decoder.decode(draft, trial + firstLane))) onException?.()
          raw[rawAt + checkedAt] = 0
        }
        if (!differs) continue
        for (let lane = firstLane; lane < endLane; lane++) draft[lane] = draft[trial + lane]!
        flags |= field.flag
      } catch (thrown) {
        onFault(field, toFault(thrown))
      }
    }
    return flags
  }
}

function functionOf(group: Group): CaptureFunction | false | undefined {
  return group.routine && isCompiling() ? (group.run ??= generate(group.routine)) : undefined
}

function generate(routine: Routine): CaptureFunction | false | undefined {
  return unlessRefused(() => link<CaptureFunction>(routine))
}
