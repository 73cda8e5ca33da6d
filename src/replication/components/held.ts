import { borrowReader, returnReader } from '../../bits/pool.js'
import { BitWriter } from '../../runtime/bit-writer.js'
import { extentOf } from '../../schema/measure.js'
import { idsOf, type MissingReference } from '../references/missing.js'
import { wordsFor, type LayoutField } from './layout.js'

/**
 * The layout of the one array that holds an object's small fields. An array for each field would take far more memory
 * than its content. A slot starts with a word that holds the field's size in bits plus one (0 if it is empty), and the
 * bits follow.
 */
export interface Slots {
  /** By a field's index, the word at which its slot starts. */
  readonly starts: readonly (number | undefined)[]
  readonly length: number
}

const MAX_SLOT_BITS = 512

export function slotsFor(fields: readonly LayoutField[]): Slots {
  const starts: (number | undefined)[] = []
  let length = 0
  for (const { index, node } of fields) {
    const { maxBits } = extentOf(node)
    if (maxBits > MAX_SLOT_BITS) continue
    starts[index] = length
    length += 1 + wordsFor(maxBits)
  }
  return { starts, length }
}

/**
 * The bits of each field of one object, as last received. Comparing them detects a change, and decoding them again
 * resolves references.
 */
export class HeldFields {
  readonly words: Int32Array
  /** By index, a slot of its own for each field that has none in `words`. */
  private readonly large: (Int32Array | undefined)[] = []
  /** The references that are not known, for the fields that have any. */
  private missing: Map<LayoutField, readonly MissingReference[]> | undefined = undefined

  constructor(private readonly slots: Slots) {
    this.words = new Int32Array(slots.length)
  }

  has(field: LayoutField): boolean {
    return !!this.arrayOf(field)?.[this.startOf(field)]
  }

  /** The bits of a field that it `has`. */
  bitsOf(field: LayoutField): Uint8Array {
    const words = this.arrayOf(field)!
    const writer = new BitWriter()
    let at = this.startOf(field)
    for (let left = (words[at++]! >>> 0) - 1; left > 0; left -= 32)
      writer.put(words[at++]!, Math.min(left, 32))
    return writer.toBytes()
  }

  /**
   * Stores the bits of `bytes` from `start` up to `end`. Returns true if the field is new, its bits differ, or its set
   * of missing references does.
   */
  keep(
    field: LayoutField,
    bytes: Uint8Array,
    start: number,
    end: number,
    missing: readonly MissingReference[] | undefined,
  ): boolean {
    const hasOtherBits = this.keepBits(field, bytes, start, end)
    return this.keepMissing(field, missing) || hasOtherBits
  }

  forget(field: LayoutField): void {
    if (this.slots.starts[field.index] === undefined) this.large[field.index] = undefined
    else this.words[this.startOf(field)] = 0
    this.missing?.delete(field)
  }

  missingIds(): number[] {
    return this.missing?.size ? idsOf([...this.missing.values()].flat()) : []
  }

  /** The fields that lack a reference which would resolve now. */
  resolvable(): LayoutField[] {
    return [...(this.missing ?? [])]
      .filter(([, missing]) => missing.some(({ id, resolver }) => resolver?.resolve?.(id)))
      .map(([field]) => field)
  }

  private arrayOf({ index }: LayoutField): Int32Array | undefined {
    return this.slots.starts[index] === undefined ? this.large[index] : this.words
  }

  private startOf({ index }: LayoutField): number {
    return this.slots.starts[index] ?? 0
  }

  private keepBits(field: LayoutField, bytes: Uint8Array, start: number, end: number): boolean {
    const size = end - start
    let words = this.arrayOf(field)
    if (!words || (words !== this.words && words.length !== 1 + wordsFor(size)))
      words = this.large[field.index] = new Int32Array(1 + wordsFor(size))
    let at = this.startOf(field)
    let difference = words[at]! ^ (size + 1)
    words[at++] = size + 1
    const reader = borrowReader()
    reader.bytes = bytes
    reader.position = start
    reader.end = end
    for (let left = size; left > 0; left -= 32) {
      const word = reader.take(Math.min(left, 32))
      difference |= words[at]! ^ word
      words[at++] = word
    }
    returnReader(reader)
    return difference !== 0
  }

  private keepMissing(field: LayoutField, missing: readonly MissingReference[] | undefined): boolean {
    if (!missing) return this.missing?.delete(field) ?? false
    const before = this.missing?.get(field)
    ;(this.missing ??= new Map()).set(field, missing)
    return before?.length !== missing.length || before.some(({ id }, at) => id !== missing[at]!.id)
  }
}
