import type { TraceField } from './model.js'

/** A field's type, and the case if a switch chose it. */
export function typeText({ type, switchCase }: TraceField): string {
  return switchCase === undefined ? type : `${type} <${switchCase}>`
}

/** A field's offset, with a `+` for each transform that it is inside, since it counts in that one's content. */
export function offsetText({ bitOffset }: TraceField, transforms: number): string {
  return '+'.repeat(transforms) + bitOffset
}

export const OFFSET_LEGEND = 'An offset with + counts in the (content) around it, not in the payload.'
