import { windowAt, WordReader } from '../../../bits/word-reader.js'
import { WordWriter } from '../../../bits/word-writer.js'
import { MAX_VALUE_BYTES } from '../../connection/limits.js'
import type { Block } from './block.js'

// A bit delta builds a block out of new bits and runs of its baseline's. It knows nothing of the field's codec, so it
// serves strings, bytes and custom codecs too.

const LITERAL_ORDER = 3
const RUN_ORDER = 5
/** The baseline is indexed at multiples of this many bits. */
const INDEX_STEP = 16
/** A shorter run costs more to describe than it saves. */
const MIN_RUN = 32
/** After so many bits with no run, the rest is taken to be new. */
const MAX_SEARCH = 1 << 16

export function bitDelta(baseline: Block, target: Block): Block {
  const from = new WordReader().open(baseline.bytes)
  const to = new WordReader().open(target.bytes)
  const out = new WordWriter()
  const putLiteral = (start: number, end: number): void => {
    out.putGolomb(end - start, LITERAL_ORDER)
    out.copy(to, start, end - start)
  }
  const runAt = (source: number, position: number): number => {
    const most = source < 0 ? 0 : Math.min(baseline.bits - source, target.bits - position)
    for (let length = 0; length < most; length += 32) {
      const differing = windowAt(from.words, source + length) ^ windowAt(to.words, position + length)
      if (differing !== 0) return Math.min(length + 31 - Math.clz32(differing & -differing), most)
    }
    return most
  }
  const bitOf = ({ words }: WordReader, position: number): number => (words[position >>> 5]! >>> position) & 1
  let index: Map<number, number> | undefined
  /** How far the baseline's bits are ahead of the target's, in the latest run. */
  let shift = 0
  let done = 0
  for (let position = 0; position + MIN_RUN <= target.bits && position - done < MAX_SEARCH; position++) {
    let source = position + shift
    // An edit in place needs no index.
    if (runAt(source, position) < MIN_RUN && position - done >= MIN_RUN) {
      source = (index ??= indexOf(from, baseline.bits)).get(windowAt(to.words, position)) ?? -1
    }
    const length = runAt(source, position)
    if (length < MIN_RUN) continue
    const end = position + length
    for (; position > done && source > 0 && bitOf(from, source - 1) === bitOf(to, position - 1); source--)
      position--
    putLiteral(done, position)
    const change = source - position - shift
    out.putFlag(true)
    out.putGolomb(end - position - MIN_RUN, RUN_ORDER)
    out.putGolomb(change < 0 ? -2 * change - 1 : 2 * change, 0)
    shift += change
    done = end
    position = end - 1
  }
  putLiteral(done, target.bits)
  out.putFlag(false)
  const bits = out.position
  return { bytes: out.toBytes(), bits }
}

/** Reads a bit delta, and gives the block that it builds. Throws a `Fault`. */
export function readBitDelta(input: WordReader, baseline: Block): Block {
  const from = new WordReader().open(baseline.bytes)
  const out = new WordWriter()
  for (let shift = 0; ;) {
    const literal = input.takeGolomb(LITERAL_ORDER)
    out.copy(input, input.skip(literal), literal)
    if (!input.takeFlag()) break
    const length = input.takeGolomb(RUN_ORDER) + MIN_RUN
    const change = input.takeGolomb(0)
    shift += change % 2 === 0 ? change / 2 : -(change + 1) / 2
    const source = out.position + shift
    if (source < 0 || source + length > baseline.bits) input.refuse('a run lies outside its baseline')
    if (out.position + length > MAX_VALUE_BYTES * 8)
      input.refuse(`a value is larger than ${MAX_VALUE_BYTES} bytes`)
    out.copy(from, source, length)
  }
  const bits = out.position
  return { bytes: out.toBytes(), bits }
}

/** The first place of each 32-bit pattern. */
function indexOf({ words }: WordReader, bits: number): Map<number, number> {
  const index = new Map<number, number>()
  for (let position = (bits - MIN_RUN) & -INDEX_STEP; position >= 0; position -= INDEX_STEP)
    index.set(windowAt(words, position), position)
  return index
}
