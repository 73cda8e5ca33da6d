import { Coverage, type Span } from './coverage.js'
import { endOf, type TraceField } from './model.js'

/** A run of bits that is one field's own. */
export interface Segment extends Span {
  readonly field: TraceField
}

/**
 * Gives each bit that was read to one field, in no particular order. `root` is a trace's, or the content of a
 * transform, and any content inside it is left out. Shared bytes go to the first field that reads them, and the
 * fields that hold a pointer come before its target.
 */
export function segmentsOf(root: TraceField): Segment[] {
  const coverage = new Coverage()
  const segments: Segment[] = []
  const claim = (field: TraceField, end: number): void => {
    for (const span of coverage.claim(field.bitOffset, end)) segments.push({ ...span, field })
  }
  const visit = (field: TraceField, outerTargets: TraceField[]): void => {
    const targets = field.isSpace ? [] : outerTargets
    for (const child of field.children) {
      if (child.elsewhere) targets.push(child)
      else if (child.bytes) continue
      else {
        if (!field.isSpace) claim(field, child.bitOffset)
        visit(child, targets)
      }
    }
    if (field.isSpace) for (const target of targets) visit(target, targets)
    claim(field, endOf(field))
  }
  const targets = [root]
  for (const target of targets) visit(target, targets)
  return segments
}

/** The contents of all the transforms inside a field, at any depth. */
export function contentsIn({ children }: TraceField): TraceField[] {
  return children.flatMap((child) => (child.bytes ? [child, ...contentsIn(child)] : contentsIn(child)))
}
