import type { WordReader } from '../../bits/word-reader.js'
import { golombBits, type WordWriter } from '../../bits/word-writer.js'
import { MAX_IN_FLIGHT } from './limits.js'

/** An ack: which of the peer's packets arrived, and which were lost. */
export interface Acknowledgement {
  /** Every packet before this sequence number has been reported as arrived or lost, and that never changes. */
  readonly end: number
  /** How many packets the receiver knows to have been sent. Those from `end` on may still arrive in time. */
  readonly known: number
  /** The packet `known − 1` has just arrived, so the sender can take a round-trip sample from this ack. */
  readonly isTimed: boolean
  /** The lost packets before `end`, as ascending ranges: the first of a range, then the one after its last. */
  readonly missing: readonly number[]
}

const GAP_ORDER = 2

/** The size of one range in an ack: `length` lost packets, followed by `gap` that arrived. */
export function runBits(gap: number, length: number): number {
  return 1 + golombBits(gap, GAP_ORDER) + golombBits(length - 1, 0)
}

export function writeAcknowledgement(
  out: WordWriter,
  { end, known, isTimed, missing }: Acknowledgement,
): void {
  out.putCount(end)
  out.putGolomb(known - end, 0)
  out.putFlag(isTimed)
  for (let at = missing.length - 2; at >= 0; at -= 2) {
    out.putFlag(true)
    out.putGolomb((missing[at + 2] ?? end) - missing[at + 1]!, GAP_ORDER)
    out.putGolomb(missing[at + 1]! - missing[at]! - 1, 0)
  }
  out.putFlag(false)
}

export function readAcknowledgement(input: WordReader): Acknowledgement {
  const end = input.takeCount()
  const known = end + input.takeGolomb(0)
  const isTimed = input.takeFlag()
  const missing: number[] = []
  for (let first = end; input.takeFlag();) {
    const after = first - input.takeGolomb(GAP_ORDER)
    first = after - input.takeGolomb(0) - 1
    if (first < Math.max(end - MAX_IN_FLIGHT, 0)) input.refuse('an acknowledgement reaches too far back')
    missing.push(after, first)
  }
  return { end, known, isTimed, missing: missing.reverse() }
}
