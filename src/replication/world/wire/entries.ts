import type { WordReader } from '../../../bits/word-reader.js'
import { golombBits, type WordWriter } from '../../../bits/word-writer.js'
import { CHUNK_SHIFT, CHUNK_SIZE, countBits, lowestBit } from '../masks.js'

// A server's packet has a list of entries. Each starts with a step to its chunk, and then holds either the deltas of
// the entities in a mask, or a single record of another kind.

// The kinds of a single record.
/** An entity's identity and its whole state. */
export const SPAWN = 0
/** The tracked fields, with no baseline. */
export const WHOLE = 1
/** A delta from the entity's anchor: its latest large record. */
export const ANCHORED = 2
export const REMOVAL = 3
export const KIND_BITS = 2
export const AUDIENCE_BITS = 2
/** Of the size of a despawned entity's last state. */
export const LAST_STATE_ORDER = 5
/** Of the ticks since an entity that was at rest began to change. */
export const ONSET_ORDER = 2

/** No link numbers an entity as high as this. */
export const MAX_NUMBERS = 2 ** 26
/** The most bits that an entry's step and mask take, with the end of the list. */
export const ENTRY_HEAD_BITS = 72
export const END_BITS = 3

// The codes of a step. Higher ones skip chunks.
const NEXT = 0
const END = 1
const SAME = 2
const JUMP = 3

const TOGGLE_ORDER = 2

/** `previous` is −1 for a packet's first entry. */
export function writeStep(out: WordWriter, previous: number, chunk: number): void {
  const step = chunk - previous
  if (step >= 0 && step < 1024) return out.putGolomb(step === 1 ? NEXT : step === 0 ? SAME : step + 2, 0)
  out.putGolomb(JUMP, 0)
  out.putCount(chunk)
}

export function writeEnd(out: WordWriter): void {
  out.putGolomb(END, 0)
}

/** Gives the entry's chunk, or −1 at the end of the list. */
export function readStep(input: WordReader, previous: number): number {
  const code = input.takeGolomb(0)
  if (code === END) return -1
  const chunk = code === JUMP ? input.takeCount() : previous + (code === NEXT ? 1 : code - 2)
  return chunk >= 0 && chunk < MAX_NUMBERS >> CHUNK_SHIFT ? chunk : input.refuse(`there is no chunk ${chunk}`)
}

/** Writes a mask that is not empty, as its difference from `reference`: the chunk's latest settled one. */
export function writeMask(out: WordWriter, mask: number, reference: number): void {
  const toggles = mask ^ reference
  if (toggles === 0) return out.put(1, 1)
  const count = countBits(toggles)
  let bits = golombBits(count - 1, 0)
  for (let rest = toggles, next = 0; rest !== 0 && bits <= CHUNK_SIZE; rest &= rest - 1) {
    bits += golombBits(lowestBit(rest) - next, TOGGLE_ORDER)
    next = lowestBit(rest) + 1
  }
  if (bits > CHUNK_SIZE) {
    out.put(0b100, 3)
    return out.put(mask, CHUNK_SIZE)
  }
  out.put(0b10, 2)
  out.putGolomb(count - 1, 0)
  for (let rest = toggles, next = 0; rest !== 0; rest &= rest - 1) {
    out.putGolomb(lowestBit(rest) - next, TOGGLE_ORDER)
    next = lowestBit(rest) + 1
  }
}

/** Stands in place of a mask, in front of a single record. */
export function writeSingle(out: WordWriter, number: number): void {
  out.put((number & (CHUNK_SIZE - 1)) << 3, 3 + CHUNK_SHIFT)
}

/** Gives 0 for a single record, whose place in the chunk follows. */
export function readMask(input: WordReader, reference: number): number {
  let mask = reference
  let zeros = 0
  while (zeros < 3 && !input.takeFlag()) zeros++
  if (zeros === 3) return 0
  if (zeros === 2) mask = input.take(CHUNK_SIZE)
  for (let left = zeros === 1 ? input.takeGolomb(0) + 1 : 0, next = 0; left > 0; left--) {
    next += input.takeGolomb(TOGGLE_ORDER)
    if (next >= CHUNK_SIZE) input.refuse('a mask is longer than its chunk')
    mask ^= 1 << next++
  }
  return mask === 0 ? input.refuse('a mask is empty') : mask
}
