import type { BitReader } from '../../index.js'

// A cache that interns short strings. Most of a save is the same few names and types, so a lookup is quicker than
// decoding each again, and the value holds only one copy.

/** The longest string that is looked up, with its NUL. */
export const MAX_NAME_BYTES = 128

export interface StoredText {
  readonly text: string
  readonly isAscii: boolean
  readonly isTerminated: boolean
}

const SLOT_BITS = 10
const SLOT_WORDS = MAX_NAME_BYTES / 4

// A hash table in which a new string takes the slot of an old one. Its bytes are compared as 32-bit words.
const slots: (StoredText | undefined)[] = /* @__PURE__ */ new Array(1 << SLOT_BITS)
const slotWords = /* @__PURE__ */ new Int32Array(SLOT_WORDS << SLOT_BITS)
const words = /* @__PURE__ */ new Int32Array(SLOT_WORDS)

/** Reads `count` bytes, of which the last should be a NUL. */
export function readRecent(reader: BitReader, count: number): StoredText {
  const wordCount = (count + 3) >> 2
  let hash = count
  for (let at = 0; at < wordCount; at++) {
    words[at] = reader.readBits(Math.min(count - 4 * at, 4) * 8)
    hash = Math.imul(hash ^ words[at]!, 0x9e3779b1)
  }
  const slot = hash >>> (32 - SLOT_BITS)
  const start = slot * SLOT_WORDS
  let same = 0
  while (same < wordCount && slotWords[start + same] === words[same]) same++
  const known = slots[slot]
  if (same === wordCount && known?.text.length === count - 1) return known

  const codes = new Array<number>(count)
  for (let at = 0; at < count; at++) codes[at] = (words[at >> 2]! >>> ((at & 3) * 8)) & 255
  for (let at = 0; at < wordCount; at++) slotWords[start + at] = words[at]!
  const isTerminated = codes.pop() === 0
  const isAscii = codes.every((code) => code < 0x80)
  return (slots[slot] = { text: String.fromCharCode(...codes), isAscii, isTerminated })
}
