import type { WordWriter } from '../../../bits/word-writer.js'
import { Job } from '../../../runtime/job.js'
import type { WriteJob } from '../../../runtime/message.js'
import { deltaWriter } from '../../delta/steps.js'
import type { WorldField } from '../layout.js'
import { bitDelta } from './bit-delta.js'
import {
  areSameBlocks,
  BIT_DELTA,
  blockOf,
  MAX_PLAIN_BITS,
  SIZE_ORDER,
  VALUE_DELTA,
  WHOLE_BLOCK,
  type Block,
  type BlockFormat,
  type Blocks,
} from './block.js'

interface Change {
  readonly form: number
  readonly content: Block
}

/** A value delta no larger than this is not worth trying to beat. */
const SHORT_DELTA_BITS = 256

/** By target and baseline. Links and ticks ask for the same change many times, and finding it takes long. */
const changes = /* @__PURE__ */ new WeakMap<Block, WeakMap<Block, Change>>()
const deltaJobs = /* @__PURE__ */ new WeakMap<BlockFormat, WriteJob<readonly [unknown, unknown]>>()

/** `fieldBits` gains the size of each, by the field's index. */
export function writeBlocks(
  out: WordWriter,
  fields: readonly WorldField[],
  blocks: Blocks,
  fieldBits?: number[],
): void {
  for (const { block, index } of fields) {
    const start = out.position
    writeBlock(out, block, blocks[index]!)
    if (fieldBits) fieldBits[index]! += out.position - start
  }
}

/** Writes the blocks that differ from their baselines. */
export function writeBlockChanges(
  out: WordWriter,
  fields: readonly WorldField[],
  baselines: Blocks,
  blocks: Blocks,
  fieldBits?: number[],
): void {
  // Compared by bits. Whether two blocks are the same object could depend on changes that the client may not see.
  const differs = ({ index }: WorldField): boolean => !areSameBlocks(baselines[index], blocks[index])
  const hasChanges = baselines !== blocks && fields.some(differs)
  out.putFlag(hasChanges)
  if (!hasChanges) return
  for (const field of fields) {
    const isChanged = fields.length === 1 || differs(field)
    if (fields.length > 1) out.putFlag(isChanged)
    if (!isChanged) continue
    const start = out.position
    writeChange(out, field.block, baselines[field.index]!, blocks[field.index]!)
    if (fieldBits) fieldBits[field.index]! += out.position - start
  }
}

function writeBlock(out: WordWriter, { isFixed, minBits }: BlockFormat, { bytes, bits }: Block): void {
  if (!isFixed) out.putGolomb(bits - minBits, SIZE_ORDER)
  out.putBytes(bytes, 0, bits)
}

function writeChange(out: WordWriter, format: BlockFormat, baseline: Block, target: Block): void {
  if (!format.hasForms) return writeBlock(out, format, target)
  const isPlain = Math.min(baseline.bits, target.bits) <= MAX_PLAIN_BITS
  const { form, content } = isPlain
    ? { form: WHOLE_BLOCK, content: target }
    : changeOf(format, baseline, target)
  out.put(form, 2)
  if (form === WHOLE_BLOCK) return writeBlock(out, format, target)
  if (form === VALUE_DELTA) out.putGolomb(content.bits, SIZE_ORDER)
  out.putBytes(content.bytes, 0, content.bits)
}

function changeOf(format: BlockFormat, baseline: Block, target: Block): Change {
  let known = changes.get(target)
  if (!known) changes.set(target, (known = new WeakMap()))
  let best = known.get(baseline)
  if (best) return best
  best = { form: WHOLE_BLOCK, content: target }
  const ofValues = format.hasValueDeltas ? valueDelta(format, baseline, target) : undefined
  if (ofValues && ofValues.bits < target.bits) best = { form: VALUE_DELTA, content: ofValues }
  if (best.form === WHOLE_BLOCK || best.content.bits > SHORT_DELTA_BITS) {
    const ofBits = bitDelta(baseline, target)
    if (ofBits.bits < best.content.bits) best = { form: BIT_DELTA, content: ofBits }
  }
  known.set(baseline, best)
  return best
}

/**
 * Returns a value delta, but only if the patched value encodes to exactly `target`: the client uses those bits as its
 * next baseline.
 */
function valueDelta(format: BlockFormat, baseline: Block, target: Block): Block | undefined {
  let job = deltaJobs.get(format)
  if (!job) {
    job = new Job((backend) => {
      const write = deltaWriter(format.node, backend)
      return (writer, [from, to]) => write(writer, from, to)
    })
    deltaJobs.set(format, job)
  }
  try {
    const from = format.decode(baseline)
    const delta = blockOf(job, [from, format.decode(target)])
    return format.encode(format.patch(from, delta), target) === target ? delta : undefined
  } catch {
    // A delta can exceed a limit that the value itself keeps. The other two forms always work.
    return undefined
  }
}
