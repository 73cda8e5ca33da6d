/** One integer of an entity's row: a number's wire code, or a piece of at most 32 bits of a longer one. */
export interface Lane {
  /** 1 to 32. No bit is set above them, and a lane of 32 bits is a signed word. */
  readonly bits: number
  /**
   * True if close values have close codes, so that the lane can be predicted. False for tags, flags, enumerations, ids
   * and a quaternion's index.
   */
  readonly isQuantity: boolean
  /** It belongs to a varint, or to a part that may be absent and is then 0. So its whole width is seldom needed. */
  readonly isOftenSmall: boolean
}

/** A lane with its place in the row. */
export interface PlacedLane extends Lane {
  readonly index: number
  /** The index of its field in the component. */
  readonly field: number
}
