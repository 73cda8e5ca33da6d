import type { BitReader, BitWriter, Codec } from '../../index.js'

// A byte of flags, then the components that are neither 0 nor 1.

/** The flags that say that a component is exactly 0 or 1. */
interface Lane {
  readonly zero: number
  readonly one: number
}

export interface FlaggedLayout {
  readonly lanes: readonly Lane[]
  /** The flag for the sign of the omitted component, or 0 if there is none. */
  readonly negative: number
  readonly component: Codec<number>
}

export const XYZ_LANES: readonly Lane[] = [
  { zero: 1, one: 8 },
  { zero: 2, one: 16 },
  { zero: 4, one: 32 },
]

const single = Math.fround

export function writeFlagged(
  writer: BitWriter,
  layout: FlaggedLayout,
  kept: readonly number[],
  isNegative: boolean,
): void {
  const { lanes, negative, component } = layout
  const flags = lanes.map(({ zero, one }, at) =>
    single(kept[at]!) === 0 ? zero : single(kept[at]!) === 1 ? one : 0,
  )
  writer.writeBits(
    flags.reduce((all, flag) => all | flag, isNegative ? negative : 0),
    8,
  )
  kept.forEach((value, at) => flags[at] === 0 && writer.write(component, value))
}

export function readFlagged(
  reader: BitReader,
  { lanes, negative, component }: FlaggedLayout,
): { kept: number[]; isNegative: boolean } {
  const flags = reader.readBits(8)
  // Each component clears at most one flag, so one that is flagged as both 0 and 1 leaves a flag over.
  const unexplained = lanes.reduce((left, { zero, one }) => left & ~(flags & zero || one), flags & ~negative)
  if (unexplained !== 0) reader.fail('invalid_value', `the flags 0x${flags.toString(16)} make no sense`)
  const kept = lanes.map(({ zero, one }) => (flags & zero ? 0 : flags & one ? 1 : reader.read(component)))
  return { kept, isNegative: (flags & negative) !== 0 }
}
