import { readVarint } from '../../../bits/varint.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { takeFlag, takeGolomb } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// The ticks that come before a server's records.

const SETTLED_ORDER = 3

/** On a reliable transport: the step from the tick of the packet before, which is usually 1. */
export function writeTickStep(out: WordWriter, step: number): void {
  out.putFlag(step !== 1)
  if (step !== 1) out.putCount(step)
}

export function readTickStep(reader: BitReader): number {
  return takeFlag(reader) ? readVarint(reader, false) : 1
}

/** On an unreliable one: the whole tick, and the settled tick that implied ages count from. */
export function writeTicks(out: WordWriter, tick: number, settledTick: number): void {
  out.putCount(tick)
  out.putGolomb(tick - settledTick, SETTLED_ORDER)
}

export function readTicks(reader: BitReader): [tick: number, settledTick: number] {
  const tick = readVarint(reader, false)
  return [tick, tick - takeGolomb(reader, SETTLED_ORDER)]
}
