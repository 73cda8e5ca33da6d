import type { Ambient } from '../../../bits/ambient.js'
import { toFault, type Fault } from '../../../bits/fault.js'
import type { Routine } from '../../../compiler/form.js'
import { interpreting, isCompiling, link } from '../../../runtime/choice.js'
import { countFallback, unlessRefused } from '../../../runtime/fallback.js'
import { LaneDecoder, lanesDiffer } from './decoder.js'
import type { RowField } from './field-lanes.js'
import { groupFields, MAX_INLINED_NODES } from './groups.js'
import { atNewestVersion } from '../../../schema/scopes.js'
import {
  applyRoutine,
  dropField,
  stageRoutine,
  storeField,
  UNCHANGED,
  type ApplyFunction,
  type StageFunction,
} from './value-routines.js'

export { UNCHANGED }

type OnFault = (field: RowField, fault: Fault) => void

interface Group {
  /** The index of its first field. */
  readonly first: number
  readonly fields: readonly RowField[]
  /** `undefined` for a field that has no lanes. */
  readonly decoders: readonly (LaneDecoder | undefined)[]
  readonly isInlined: boolean
  /** Both are generated on first use. */
  stage: StageFunction | false | undefined
  apply: ApplyFunction | false | undefined
}

/** Turns rows of lanes into the fields of a client's objects. It takes two steps, so that a bad packet changes nothing. */
export class RowValues {
  readonly ambient: Ambient
  readonly groups: readonly Group[]

  /** Takes one audience's fields in order, laned or not. */
  constructor(all: readonly RowField[], given: Ambient) {
    const ambient = (this.ambient = atNewestVersion(given))
    this.groups = groupFields(all, ambient).map(({ first, end, isInlined }) => {
      const fields = all.slice(first, end)
      const decoders = fields.map(({ node, isLaned }) =>
        isLaned ? new LaneDecoder(node, ambient) : undefined,
      )
      return { first, fields, decoders, isInlined, stage: undefined, apply: undefined }
    })
  }

  /**
   * Sets `values[at + i]` for each field i: to a new value if its lanes at `row` differ from those at `shown`, or if
   * that is -1, and otherwise to `UNCHANGED`. Gives whether there is any new value. A field whose lanes do not decode
   * is `UNCHANGED`, and is told to `onFault`, which may throw.
   */
  stage(
    cells: Int32Array,
    row: number,
    shown: number,
    values: unknown[],
    at: number,
    onFault: OnFault,
  ): boolean {
    const { groups } = this
    let hasChanged = false
    for (let index = 0; index < groups.length; index++) {
      const group = groups[index]!
      const from = at + group.first
      const run = group.isInlined && isCompiling() && (group.stage ??= generateStage(group, this.ambient))
      if (!run) {
        if (stageExactly(group, cells, row, shown, values, from, onFault)) hasChanged = true
        continue
      }
      try {
        if (run(cells, row, shown, values, from)) hasChanged = true
      } catch {
        if (restage(group, cells, row, shown, values, from, onFault)) hasChanged = true
      }
    }
    return hasChanged
  }

  /** Stores the values that are not `UNCHANGED`. An optional field that is `undefined` loses its key. */
  apply(state: Record<string, unknown>, values: readonly unknown[], at: number): void {
    const { groups } = this
    for (let index = 0; index < groups.length; index++) {
      const group = groups[index]!
      const run =
        group.fields.length <= MAX_INLINED_NODES && isCompiling() && (group.apply ??= generateApply(group))
      if (run) run(state, values, at + group.first)
      else applyExactly(group, state, values, at + group.first)
    }
  }
}

/** The routines that these values link, for compiling ahead of time. */
export function valueRoutines({ groups, ambient }: RowValues): Routine[] {
  return groups.flatMap(({ fields, isInlined }) => [
    ...(isInlined ? [stageRoutine(fields, ambient)] : []),
    ...(fields.length <= MAX_INLINED_NODES ? [applyRoutine(fields)] : []),
  ])
}

function generateStage({ fields }: Group, ambient: Ambient): StageFunction | false | undefined {
  return unlessRefused(() => link<StageFunction>(stageRoutine(fields, ambient)))
}

function generateApply({ fields }: Group): ApplyFunction | false | undefined {
  return unlessRefused(() => link<ApplyFunction>(applyRoutine(fields)))
}

function stageExactly(
  { fields, decoders }: Group,
  cells: Int32Array,
  row: number,
  shown: number,
  values: unknown[],
  at: number,
  onFault: OnFault,
): boolean {
  let hasChanged = false
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]!
    const decoder = decoders[index]
    values[at + index] = UNCHANGED
    if (!decoder || (shown >= 0 && !lanesDiffer(cells, row, shown, field.firstLane, field.endLane))) continue
    try {
      values[at + index] = decoder.decode(cells, row + field.firstLane)
      hasChanged = true
    } catch (thrown) {
      onFault(field, toFault(thrown))
    }
  }
  return hasChanged
}

/** Has the interpreter find out why a group's function failed. */
function restage(
  group: Group,
  cells: Int32Array,
  row: number,
  shown: number,
  values: unknown[],
  at: number,
  onFault: OnFault,
): boolean {
  const faults: Parameters<OnFault>[] = []
  const keep: OnFault = (field, fault) => faults.push([field, fault])
  const hasChanged = interpreting(() => stageExactly(group, cells, row, shown, values, at, keep))
  if (faults.length === 0) countFallback()
  for (const [field, fault] of faults) onFault(field, fault)
  return hasChanged
}

function applyExactly({ fields }: Group, state: object, values: readonly unknown[], at: number): void {
  for (let index = 0; index < fields.length; index++) {
    const { key, presence } = fields[index]!
    const value = values[at + index]
    if (value === UNCHANGED || presence === 'filler') continue
    if (presence === 'optional' && value === undefined) dropField(state, key)
    else storeField(state, key, value)
  }
}
