import { extentOf } from '../../schema/measure.js'
import type { LayoutField } from './layout.js'
import type { CarriedField } from './unpack.js'

/** The small fields of an object share one array, since an array for each would take far more memory than its content. */
export interface Slots {
  /** By a field's index, where its slot starts. A slot is 0 if empty, or else its size plus one and its bytes. */
  readonly starts: readonly (number | undefined)[]
  readonly byteLength: number
}

const MAX_SLOT_BYTES = 64

export function slotsFor(fields: readonly LayoutField[]): Slots {
  const starts: (number | undefined)[] = []
  let byteLength = 0
  for (const { index, node } of fields) {
    const size = Math.ceil(extentOf(node).maxBits / 8)
    if (size > MAX_SLOT_BYTES) continue
    starts[index] = byteLength
    byteLength += 1 + size
  }
  return { starts, byteLength }
}

/** Each field of one object as it was last carried. Its bits tell a change, and can be read again for references. */
export class HeldFields {
  private readonly small: Uint8Array
  /** The fields that have no slot, by index. */
  private readonly large: (Uint8Array | undefined)[] = []
  /** The ids that are not known, for the fields that have any. */
  private missing: Map<LayoutField, readonly number[]> | undefined = undefined

  constructor(private readonly slots: Slots) {
    this.small = new Uint8Array(slots.byteLength)
  }

  bitsOf({ index }: LayoutField): Uint8Array | undefined {
    const slot = this.slots.starts[index]
    if (slot === undefined) return this.large[index]
    return this.small[slot] ? this.small.subarray(slot + 1, slot + this.small[slot]) : undefined
  }

  /** Gives whether the field is new, has other bits, or lacks other references than before. */
  keep(carried: CarriedField): boolean {
    const hasOtherBits = this.keepBits(carried)
    return this.keepMissing(carried) || hasOtherBits
  }

  forget(field: LayoutField): void {
    const slot = this.slots.starts[field.index]
    if (slot === undefined) this.large[field.index] = undefined
    else this.small[slot] = 0
    this.missing?.delete(field)
  }

  missingIds(): number[] {
    return this.missing?.size ? [...new Set([...this.missing.values()].flat())] : []
  }

  /** The fields that lack an id for which `isKnown` now holds. */
  waitingFor(isKnown: (id: number) => unknown): LayoutField[] {
    return [...(this.missing ?? [])].filter(([, ids]) => ids.some(isKnown)).map(([field]) => field)
  }

  private keepBits(carried: CarriedField): boolean {
    const { small, large } = this
    const { index } = carried.field
    const size = (carried.end - carried.start + 7) >>> 3
    const slot = this.slots.starts[index]
    if (slot === undefined) {
      const isResized = large[index]?.length !== size
      if (isResized) large[index] = new Uint8Array(size)
      return overwrite(large[index]!, 0, carried) || isResized
    }
    const isResized = small[slot] !== size + 1
    small[slot] = size + 1
    return overwrite(small, slot + 1, carried) || isResized
  }

  private keepMissing({ field, missing }: CarriedField): boolean {
    if (!missing) return this.missing?.delete(field) ?? false
    const before = this.missing?.get(field)
    ;(this.missing ??= new Map()).set(field, missing)
    return before?.length !== missing.length || before.some((id, at) => id !== missing[at])
  }
}

/** Copies a field's bits to the byte `at`, and gives whether they differ from what was there. */
function overwrite(target: Uint8Array, at: number, { bytes, start, end }: CarriedField): boolean {
  const shift = start & 7
  let differs = 0
  for (let from = start >>> 3, left = end - start; left > 0; at++, from++, left -= 8) {
    const width = left < 8 ? left : 8
    const pair = shift + width > 8 ? bytes[from]! | (bytes[from + 1]! << 8) : bytes[from]!
    const byte = (pair >>> shift) & ((1 << width) - 1)
    differs |= byte ^ target[at]!
    target[at] = byte
  }
  return differs !== 0
}
