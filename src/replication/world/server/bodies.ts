import { WordWriter } from '../../../bits/word-writer.js'
import { writeDelta, writeRemoval, writeWhole } from './encode.js'
import type { Blocks, Snapshot } from './entity.js'
import type { View } from './view.js'

/** A record's body: where its bits are, and what they were made from. */
export interface Body {
  readonly start: number
  readonly bits: number
  /** The baseline of a delta, or the `initialOnly` fields of a whole state. */
  readonly from: Snapshot | Blocks | undefined
  readonly prior: Snapshot | undefined
  readonly pace: number
  readonly next: Body | undefined
}

/** With more baselines than this about, searching them would cost more than encoding again. */
const MAX_SEARCHED = 8

/** The bodies encoded in this tick. Links that need the same one get the same bits. */
export class Bodies {
  readonly bits = new WordWriter()
  private readonly encoded: Snapshot[] = []

  clear(): void {
    for (const snapshot of this.encoded) snapshot.bodies = undefined
    this.encoded.length = this.bits.position = 0
  }

  /** With `sizes`, it is encoded afresh, so as to fill them. */
  whole({ entity, audience, snapshot, initial }: View, sizes?: number[]): Body {
    const known = sizes ? undefined : find(snapshot, initial, undefined, 0)
    if (known) return known
    const start = this.bits.position
    writeWhole(this.bits, entity, audience, snapshot, initial, sizes)
    return this.keep(snapshot, start, initial, undefined, 0)
  }

  delta({ audience, snapshot }: View, base: Snapshot, prior: Snapshot, pace: number, sizes?: number[]): Body {
    const known = sizes ? undefined : find(snapshot, base, prior, pace)
    if (known) return known
    const start = this.bits.position
    writeDelta(this.bits, audience, snapshot, base, prior, pace, sizes)
    return this.keep(snapshot, start, base, prior, pace)
  }

  removal({ entity }: View): Body {
    const start = this.bits.position
    writeRemoval(this.bits, entity)
    return {
      start,
      bits: this.bits.position - start,
      from: undefined,
      prior: undefined,
      pace: 0,
      next: undefined,
    }
  }

  private keep(
    snapshot: Snapshot,
    start: number,
    from: Body['from'],
    prior: Body['prior'],
    pace: number,
  ): Body {
    const next = snapshot.bodies
    if (!next) this.encoded.push(snapshot)
    return (snapshot.bodies = { start, bits: this.bits.position - start, from, prior, pace, next })
  }
}

function find(snapshot: Snapshot, from: Body['from'], prior: Body['prior'], pace: number): Body | undefined {
  let body = snapshot.bodies
  for (let searched = 0; body && searched < MAX_SEARCHED; body = body.next, searched++) {
    if (body.from === from && body.prior === prior && body.pace === pace) return body
  }
  return undefined
}
