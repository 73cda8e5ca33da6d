import { within } from '../../../bits/fault.js'
import type { WordReader } from '../../../bits/word-reader.js'
import type { WorldField } from '../layout.js'
import { readBitDelta } from './bit-delta.js'
import {
  BIT_DELTA,
  SIZE_ORDER,
  VALUE_DELTA,
  WHOLE_BLOCK,
  type Block,
  type BlockFormat,
  type Blocks,
} from './block.js'

// These throw a `Fault`, with the field's name as its path.

/** Gives `others` with the blocks of these fields in place of its own. */
export function readBlocks(input: WordReader, fields: readonly WorldField[], others: Blocks): Blocks {
  if (fields.length === 0) return others
  const blocks = [...others]
  for (const { block, index, key } of fields) {
    try {
      blocks[index] = readBlock(input, block)
    } catch (thrown) {
      throw within(thrown, key)
    }
  }
  return blocks
}

/** Gives `baselines` itself if none has changed. */
export function readBlockChanges(
  input: WordReader,
  fields: readonly WorldField[],
  baselines: Blocks,
): Blocks {
  if (fields.length === 0 || !input.takeFlag()) return baselines
  const blocks = [...baselines]
  for (const { block, index, key } of fields) {
    try {
      if (fields.length === 1 || input.takeFlag()) blocks[index] = readChange(input, block, baselines[index]!)
    } catch (thrown) {
      throw within(thrown, key)
    }
  }
  return blocks
}

function readBlock(input: WordReader, { isFixed, minBits }: BlockFormat): Block {
  return takeBlock(input, minBits + (isFixed ? 0 : input.takeGolomb(SIZE_ORDER)))
}

function readChange(input: WordReader, format: BlockFormat, baseline: Block): Block {
  const form = format.hasForms ? input.take(2) : WHOLE_BLOCK
  if (form === WHOLE_BLOCK) return readBlock(input, format)
  if (form === BIT_DELTA) return readBitDelta(input, baseline)
  if (form !== VALUE_DELTA || !format.hasValueDeltas)
    input.refuse(`the field has no change of the form ${form}`)
  const delta = takeBlock(input, input.takeGolomb(SIZE_ORDER))
  return format.encode(format.patch(format.decode(baseline), delta))
}

function takeBlock(input: WordReader, bits: number): Block {
  return { bytes: input.takeBits(bits), bits }
}
