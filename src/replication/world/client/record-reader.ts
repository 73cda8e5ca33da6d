import { WordReader } from '../../../bits/word-reader.js'
import { readBlockChanges, readBlocks } from '../blocks/read.js'
import { Baselines } from '../coding/baselines.js'
import { CHUNK_SHIFT, countBits, lowestBit } from '../masks.js'
import { NO_BLOCKS } from '../row-pool.js'
import {
  ANCHORED,
  AUDIENCE_BITS,
  KIND_BITS,
  LAST_STATE_ORDER,
  MAX_NUMBERS,
  ONSET_ORDER,
  readMask,
  readStep,
  REMOVAL,
  SPAWN,
} from '../wire/entries.js'
import { gapFor, reachFrom, readSettledAge, readWindow, WINDOW } from '../wire/window.js'
import { isSameEntity, Replica } from './replica.js'
import { ANCHOR, BASELINE, NO_REST, type Staging } from './staging.js'
import { NO_ROW } from './stored-rows.js'

/**
 * Thrown for a reordered packet that needs a state which the client has already dropped. The packet is ignored and not
 * acknowledged.
 */
export const TOO_LATE = /* @__PURE__ */ Symbol()

const from = /* @__PURE__ */ new Baselines()

/** Reads records into a staging. Its methods throw a `Fault` or `TOO_LATE`. */
export class RecordReader {
  /** These two come from the latest packet. */
  settledTick = 0
  isPrompt = true
  private window = WINDOW

  constructor(private readonly staging: Staging) {}

  /** Reads a packet's entries. If the packet `isLate` (already reported as lost), its states never become baselines. */
  readEntries(input: WordReader, tick: number, isLate: boolean): void {
    const { staging } = this
    const { store } = staging
    const role = isLate ? 0 : BASELINE
    const settledTick = (this.settledTick = tick - (store.isReliable ? 1 : readSettledAge(input)))
    if (store.isReliable) this.window = readWindow(input)
    // An age of `WINDOW` also stands for any greater age, so the masks that the server compared with are then unknown.
    const hasReferences = tick - settledTick < WINDOW
    const isPrompt = (this.isPrompt = input.takeFlag())
    for (let chunk = -1; (chunk = readStep(input, chunk)) >= 0;) {
      if (settledTick < store.floor) this.missingState(input, tick, 'the settled tick has gone back')
      const first = chunk << CHUNK_SHIFT
      const mask = readMask(input, hasReferences ? store.masks.referenceOf(chunk, settledTick) : 0)
      if (mask === 0) {
        this.readSingle(input, first | input.take(CHUNK_SHIFT), tick, role)
        continue
      }
      if (!isLate) staging.masks.push(chunk, mask)
      if (!isPrompt) this.readOnsets(input, countBits(mask))
      for (let rest = mask; rest !== 0; rest &= rest - 1)
        this.readDelta(input, first | lowestBit(rest), tick, role)
    }
  }

  /** Reads a record that came through the ordered channel. Newer packets may have arrived before it. */
  readLargeRecord(bytes: Uint8Array): void {
    const input = new WordReader().open(bytes)
    const tick = input.takeCount()
    const number = input.takeCount()
    const role = input.takeFlag() ? ANCHOR : 0
    if (number >= MAX_NUMBERS) input.refuse(`there is no entity with the number ${number}`)
    if (tick <= this.staging.removedAt(number) || tick < (this.staging.replicaAt(number)?.since ?? 0)) return
    this.readSingle(input, number, tick, role)
    if (input.remainingBits >= 8) input.refuse('a large record goes on after its end')
  }

  private readOnsets(input: WordReader, deltaCount: number): void {
    const { onsets, count } = this.staging
    const hasAny = input.takeFlag()
    if (!hasAny && !onsets) return
    for (let at = count; at < count + deltaCount; at++) {
      const onset = hasAny && input.takeFlag() ? input.takeGolomb(ONSET_ORDER) : NO_REST
      if (onsets) onsets[at] = onset
    }
  }

  private readDelta(input: WordReader, number: number, tick: number, role: number): void {
    const { staging } = this
    const replica = this.heldAt(input, number, tick)
    const { rows, record } = replica.schema
    const base = rows.newestBy(replica.newest, this.settledTick)
    if (base === NO_ROW) this.missingState(input, tick, 'a delta has no baseline')
    const row = staging.addState(replica, tick, role)
    const { ticks, stride } = rows
    const baseAge = Math.min(tick - ticks[base]!, this.window) | 0
    const gap = gapFor(baseAge, staging.store.isReliable)
    let priorAge = 0
    let earlierAge = 0
    from.base = from.prior = from.earlier = base * stride
    const prior = rows.newestBy(base, tick - baseAge - gap)
    if (prior !== NO_ROW && tick - ticks[prior]! <= reachFrom(baseAge, baseAge, this.window)) {
      priorAge = (tick - ticks[prior]!) | 0
      from.prior = from.earlier = prior * stride
      const earlier = rows.newestBy(prior, tick - priorAge - gap)
      if (earlier !== NO_ROW && tick - ticks[earlier]! <= reachFrom(priorAge, baseAge, this.window)) {
        earlierAge = (tick - ticks[earlier]!) | 0
        from.earlier = earlier * stride
      }
    }
    from.setAges(baseAge, priorAge, earlierAge)
    record.lanes.readDelta(input, rows.cells, row * stride, from)
    if (rows.hasBlocks) rows.blocks[row] = readBlockChanges(input, record.blocks, rows.blocks[base]!)
  }

  private readSingle(input: WordReader, number: number, tick: number, role: number): void {
    const kind = input.take(KIND_BITS)
    if (kind === REMOVAL) return this.readRemoval(input, number, tick)
    const replica = kind === SPAWN ? this.readIdentity(input, number, tick) : this.heldAt(input, number, tick)
    this.readState(input, replica, kind === ANCHORED, tick, role)
  }

  private readState(
    input: WordReader,
    replica: Replica,
    isAnchored: boolean,
    tick: number,
    role: number,
  ): void {
    const { rows, record } = replica.schema
    const anchor = this.staging.anchorOf(replica)
    if (isAnchored && tick - input.takeCount() !== rows.ticks[anchor])
      this.missingState(input, tick, 'a delta has no anchor')
    const row = this.staging.addState(replica, tick, role)
    if (isAnchored) {
      from.base = from.prior = from.earlier = anchor * rows.stride
      from.setAges(1, 0, 0)
      record.lanes.readDelta(input, rows.cells, row * rows.stride, from)
    } else record.lanes.readWhole(input, rows.cells, row * rows.stride)
    if (!rows.hasBlocks) return
    rows.blocks[row] = isAnchored
      ? readBlockChanges(input, record.blocks, rows.blocks[anchor]!)
      : readBlocks(input, record.blocks, replica.initial)
  }

  /** Gives the replica that a spawn is for, which is a new one unless the spawn is a repeat. */
  private readIdentity(input: WordReader, number: number, tick: number): Replica {
    const { staging } = this
    const spawned = this.readReplica(input, tick)
    const held = staging.replicaAt(number)
    if (held && isSameEntry(held, spawned)) return this.heldAt(input, number, tick)
    const removedAt = staging.removedAt(number)
    if (spawned.since <= Math.max(removedAt, held?.since ?? -1))
      this.missingState(input, tick, 'a spawn is out of date')
    const isTaken = held !== undefined && held.since > removedAt
    if (isTaken && !isSameEntity(held, spawned)) input.refuse(`entity ${spawned.id} is out of its place`)
    staging.create(number, spawned)
    return spawned
  }

  private readReplica(input: WordReader, tick: number): Replica {
    const { store } = this.staging
    const id = input.takeCount()
    const type = input.take(store.layout.typeBits)
    const component = store.layout.components[type] ?? input.refuse(`no component has the code ${type}`)
    const schema = store.schemaOf(component, input.take(AUDIENCE_BITS))
    const since = input.takeFlag() ? tick - input.takeCount() : tick
    return new Replica(id, schema, since, readBlocks(input, schema.record.initial, NO_BLOCKS))
  }

  private readRemoval(input: WordReader, number: number, tick: number): void {
    const { staging } = this
    const reason = input.takeFlag() ? 'hidden' : 'despawned'
    const bits = reason === 'despawned' && input.takeFlag() ? input.takeGolomb(LAST_STATE_ORDER) : 0
    const start = input.skip(bits)
    const held = staging.replicaAt(number)
    const removedAt = staging.removedAt(number)
    if (tick <= removedAt || tick < (held?.since ?? 0)) return
    const lifecycle = staging.lifecycleOf(number)
    const isHeld = held !== undefined && held.since > removedAt
    // A late packet can bring two removals: its own, and one that waited in the ordered channel for its fragment.
    lifecycle.removal = { tick, reason: isHeld ? reason : (lifecycle.removal?.reason ?? reason) }
    if (bits === 0 || !isHeld) return
    input.position = start
    const kind = input.take(KIND_BITS)
    if (kind === REMOVAL) input.refuse('a removal has no last state')
    // The client may hold the entity as it was before a spawn that never arrived, such as for a new owner.
    const spawned = kind === SPAWN ? this.readReplica(input, tick) : held
    const replica = isSameEntry(held, spawned) ? held : spawned
    if (replica !== held) {
      if (!isSameEntity(held, replica) || replica.since <= held.since || replica.since >= tick)
        input.refuse(`entity ${replica.id} is out of its place`)
      staging.create(number, replica)
    }
    this.readState(input, replica, kind === ANCHORED, tick, 0)
    if (input.position !== start + bits) input.refuse('a last state has another size than it says')
  }

  /** The replica that had the number at `tick`. */
  private heldAt(input: WordReader, number: number, tick: number): Replica {
    const replica = this.staging.replicaAt(number)
    if (replica !== undefined && replica.since <= tick && tick < replica.removedAt) return replica
    return this.missingState(input, tick, 'a record is for no entity')
  }

  private missingState(input: WordReader, tick: number, reason: string): never {
    const { store } = this.staging
    if (!store.isReliable && tick < store.tick) throw TOO_LATE
    return input.refuse(reason)
  }
}

function isSameEntry(a: Replica, b: Replica): boolean {
  return a.id === b.id && a.since === b.since && a.schema === b.schema
}
