import { isWorthGenerating } from '../generated/shared.js'
import { generateWriteDelta } from '../generated/write-delta.js'
import { lanesDiffer } from '../wire/lanes.js'
import type { Audience } from '../wire/layout.js'
import { DESPAWNED, HIDDEN, PLAIN, PREDICTED, WHOLE, writeKind } from '../wire/record.js'
import { Residuals, writeLanes } from '../wire/residuals.js'
import type { WordWriter } from '../../../bits/word-writer.js'
import type { Blocks, Entity, Snapshot } from './entity.js'

// The bodies of records. Given `sizes`, each function notes there the bits of every field that it sends.

export function writeWhole(
  out: WordWriter,
  { id, layout }: Entity,
  audience: Audience,
  { lanes, blocks }: Snapshot,
  initial: Blocks,
  sizes?: number[],
): void {
  writeKind(out, WHOLE)
  out.putCount(id)
  out.put(layout.index, layout.typeBits)
  out.putFlag(audience.isOwner)
  for (const field of audience.fields) {
    const start = out.position
    if (field.isLaned) writeLanes(out, field, audience.widths, lanes)
    else field.codec.write(out, (field.isInitial ? initial : blocks)[field.index]!)
    if (sizes) sizes[field.index] = out.position - start
  }
}

const residuals = /* @__PURE__ */ new Residuals()
const hasChanged: boolean[] = []

/** Predicts from `prior` at `pace`, if that is shorter. With a pace of 0, `prior` does not count. */
export function writeDelta(
  out: WordWriter,
  audience: Audience,
  target: Snapshot,
  base: Snapshot,
  prior: Snapshot,
  pace: number,
  sizes?: number[],
): void {
  const generated =
    !sizes && isWorthGenerating(audience) && (audience.writeDelta ??= generateWriteDelta(audience))
  if (generated) return generated(out, target, base, prior, pace)
  const { tracked, widths } = audience
  const { lanes, blocks } = target
  residuals.reset(widths.length)
  for (let at = 0; at < tracked.length; at++) {
    const field = tracked[at]!
    const differs = field.isLaned
      ? lanesDiffer(lanes, base.lanes, field.firstLane, field.endLane)
      : blocks[field.index] !== base.blocks[field.index]
    hasChanged[at] = differs
    if (differs) residuals.measure(field, widths, lanes, base.lanes, prior.lanes, pace)
  }
  const isPredicted = pace > 0 && residuals.saving >= 0
  writeKind(out, isPredicted ? PREDICTED : PLAIN)
  for (let at = 0; at < tracked.length; at++) {
    out.putFlag(hasChanged[at]!)
    if (!hasChanged[at]) continue
    const field = tracked[at]!
    const start = out.position
    if (field.isLaned) residuals.write(out, field, widths, lanes, isPredicted)
    else field.codec.writeChange(out, base.blocks[field.index]!, blocks[field.index]!)
    if (sizes) sizes[field.index] = out.position - start
  }
}

/** A hidden entity is named, because the client may still hold the slot's last one, which was despawned. */
export function writeRemoval(out: WordWriter, { id, isAlive }: Entity): void {
  writeKind(out, isAlive ? HIDDEN : DESPAWNED)
  if (isAlive) out.putCount(id)
}
