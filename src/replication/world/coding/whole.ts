import type { WordReader } from '../../../bits/word-reader.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Lane } from '../rows/lane.js'

/** Up to this width, saying that a lane is small would cost about as much as it saves. */
const MAX_PLAIN_BITS = 4

/** Writes a lane with no baseline. One that is often small starts with a flag for 0, and one for a short form. */
export function writeLane(out: WordWriter, { bits, isOftenSmall }: Lane, code: number): void {
  if (isOftenSmall && bits > MAX_PLAIN_BITS) {
    out.putFlag(code !== 0)
    if (code === 0) return
    const isSmall = code >>> (bits >> 1) === 0
    out.putFlag(isSmall)
    if (isSmall) return out.putGolomb(code - 1, bits >> 3)
  }
  out.put(code, bits)
}

export function readLane(input: WordReader, { bits, isOftenSmall }: Lane): number {
  if (isOftenSmall && bits > MAX_PLAIN_BITS) {
    if (!input.takeFlag()) return 0
    if (input.takeFlag()) return (input.takeGolomb(bits >> 3) + 1) & (-1 >>> (32 - bits))
  }
  return input.take(bits)
}
