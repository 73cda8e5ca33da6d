import { boundValue, withBinding, type Ambient } from '../bits/ambient.js'
import { fail } from '../bits/fault.js'
import type { WriteCursor } from '../bits/writer.js'

// Lengths and offsets that are stored apart from their content are found by writing more than once. Patching them in
// instead would miss a checksum over them, or a number whose width depends on its value.

/** @internal The lengths or offsets that a frame computed when it was last written in this call. */
export interface Finding<T> {
  value?: T
}

/** The findings inside the outermost frame that makes several passes, in the order of their frames. */
interface Findings {
  readonly all: Finding<unknown>[]
  readonly sorts: string[]
  next: number
}

const FINDINGS = 'findings'

/** @internal The finding of the frame of this `sort` that is written next. It is empty unless an outer frame is writing again. */
export function nextFinding<T>(ambient: Ambient, sort: string): Finding<T> {
  const findings = boundValue(ambient, FINDINGS) as Findings | undefined
  if (!findings) return {}
  const index = findings.next++
  if (findings.sorts[index] !== sort) findings.all[index] = {}
  findings.sorts[index] = sort
  return findings.all[index] as Finding<T>
}

/**
 * @internal Runs `pass` until it says that what it wrote is right. When an outer frame writes again, the inner ones
 * start from their findings, so nesting does not multiply the work at each level.
 */
export function settle<T>(
  writer: WriteCursor,
  maxPasses: number,
  problem: string,
  pass: (ambient: Ambient, finding: Finding<T>) => boolean,
): void {
  const { position, emptyItems, inflated, restLimit } = writer
  let { ambient } = writer
  if (!boundValue(ambient, FINDINGS))
    ambient = withBinding(ambient, FINDINGS, { all: [], sorts: [], next: 0 })
  const finding = nextFinding<T>(ambient, problem)
  const findings = boundValue(ambient, FINDINGS) as Findings
  const { next } = findings
  const journal = ambient.journal!
  const changes = journal.length
  for (let passes = 1; !pass(ambient, finding); passes++) {
    if (passes === maxPasses) fail('invalid_value', problem)
    while (journal.length > changes) journal.pop()!()
    writer.rewind(position)
    Object.assign(writer, { emptyItems, inflated, restLimit })
    findings.next = next
  }
}
