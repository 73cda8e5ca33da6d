import type { Routine } from '../../compiler/form.js'
import { Job } from '../../runtime/job.js'
import type { ReadJob } from '../../runtime/message.js'
import { applyRoutine, type ApplyUpdate } from './apply-routine.js'
import { slotsFor, type Slots } from './held.js'
import { perLayout, type LayoutField } from './layout.js'
import { updateReader, type CarriedField } from './unpack.js'

/** What all the receivers of a component share. */
export interface ReceivePlan {
  /** Those that have a value, in source order. */
  readonly fields: readonly LayoutField[]
  readonly slots: Slots
  /** Reads an update without generated code. It handles each object's first update, and explains errors. */
  readonly job: ReadJob<boolean, CarriedField[]>
  readonly routine: () => Routine
  generated: ApplyUpdate | false | undefined
}

export const receivePlanOf = /* @__PURE__ */ perLayout((layout): ReceivePlan => {
  const fields = [...layout.fields, ...layout.absent]
    .filter(({ presence }) => presence !== 'filler')
    .sort((a, b) => a.index - b.index)
  const slots = slotsFor(fields)
  const job = new Job((backend) => updateReader(layout, backend))
  return {
    fields,
    slots,
    job,
    routine: () => applyRoutine(layout, fields, slots),
    generated: undefined,
  }
})
