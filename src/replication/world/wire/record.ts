import type { BitReader } from '../../../runtime/bit-reader.js'
import { golombBits, takeFlag, takeGolomb } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

// A record is a head, which belongs to one packet, and a body, which links share. The head holds the gap from
// the slot before and, if packets can be lost, the age of the baseline. The body starts with its kind.

export const WHOLE = 0
export const DESPAWNED = 1
export const HIDDEN = 2
export const END = 3
export const PLAIN = 4
export const PREDICTED = 5

/** The age that stands for the newest state that the client holds from the packet's settled tick or before. */
export const IMPLIED = 0

/** The most bits that the end of a list of records takes. */
export const END_BITS = 6

const AGE_ORDER = 3

export function writeKind(out: WordWriter, kind: number): void {
  if (kind === PREDICTED) out.put(1, 1)
  else if (kind === PLAIN) out.put(2, 2)
  else out.put(kind << 2, 4)
}

export function readKind(reader: BitReader): number {
  if (takeFlag(reader)) return PREDICTED
  return takeFlag(reader) ? PLAIN : reader.take(2)
}

export function writeGap(out: WordWriter, previousSlot: number, slot: number): void {
  out.putGolomb(slot - previousSlot - 1, 0)
}

export function gapBits(previousSlot: number, slot: number): number {
  return golombBits(slot - previousSlot - 1, 0)
}

export function readSlot(reader: BitReader, previousSlot: number): number {
  return previousSlot + 1 + takeGolomb(reader, 0)
}

export function writeAge(out: WordWriter, age: number): void {
  out.putFlag(age !== IMPLIED)
  if (age !== IMPLIED) out.putGolomb(age - 1, AGE_ORDER)
}

export function ageBits(age: number): number {
  return age === IMPLIED ? 1 : 1 + golombBits(age - 1, AGE_ORDER)
}

export function readAge(reader: BitReader): number {
  return takeFlag(reader) ? takeGolomb(reader, AGE_ORDER) + 1 : IMPLIED
}

export function writeEnd(out: WordWriter, hasAges: boolean): void {
  writeGap(out, 0, 1)
  if (hasAges) writeAge(out, IMPLIED)
  writeKind(out, END)
}
