import { AUDIENCE_COUNT, isVisible, OWNER, TEAMMATE, type Audience } from '../../components/audience.js'
import type { Blocks } from '../blocks/block.js'
import { CHUNK_SHIFT, forEachSlot, hasSlot, capacityFor, setSlot } from '../masks.js'
import { NO_BLOCKS } from '../row-pool.js'
import { SHORT_WINDOW } from '../wire/window.js'
import { FLAGS_SEEN } from './change-flags.js'
import type { Entity, Snapshot } from './entity.js'
import type { Numbering } from './numbering.js'
import { Planes } from './planes.js'
import type { Anchor, RecordContext } from './single-records.js'
import type { World } from './world.js'

/** A removal that the client has not acknowledged yet. */
export interface Removal {
  readonly isHidden: boolean
  /** A despawned entity's last state, if the client may lack it. */
  readonly last: (RecordContext & { readonly snapshot: Snapshot }) | undefined
}

/** The masks that a view has for each chunk. */
const COLUMNS = [
  'visible',
  'dirty',
  'owned',
  'allied',
  'spawnAcked',
  'spawnSent',
  'leaving',
  'vacated',
  'anchored',
  'needsReview',
  'divergedTicks',
] as const

/**
 * One client's relevancy: which entities it should have, and which of them need a record. All of it is bit masks by
 * chunk, in the link's entity numbers.
 */
export class View {
  team: string | undefined = undefined
  /**
   * No entity was waiting when this tick began. So each record is for a change in this very tick, or replaces a lost
   * one.
   */
  isPrompt = true
  hasDirty = false
  /** How many chunks are in use, as of the latest tick. */
  chunkCount = 0
  readonly planes: Planes
  /** The entities that the client should have. */
  visible = new Int32Array(0)
  /** These need a record. */
  dirty = new Int32Array(0)
  owned = new Int32Array(0)
  allied = new Int32Array(0)
  /** The client has acknowledged their spawn. */
  spawnAcked = new Int32Array(0)
  /** Their spawn has been sent, so their removal must be sent too. */
  spawnSent = new Int32Array(0)
  /** These have an entry in `removals`. */
  leaving = new Int32Array(0)
  /** Those among `leaving` whose entity is gone. A new entity in the same slot has to wait. */
  vacated = new Int32Array(0)
  /** These have an entry in `anchors`. */
  anchored = new Int32Array(0)
  /**
   * Includes every entity that is owned, allied, anchored, leaving or not yet acknowledged. Most chunks have none, and
   * take a shorter path.
   */
  needsReview = new Int32Array(0)
  /**
   * By chunk, a count and not a mask: the ticks until the link is in step again. At 0, it has sent exactly the public
   * changes throughout the window, so it can copy the entry that all such links share.
   */
  divergedTicks = new Int32Array(0)
  readonly removals = new Map<number, Removal>()
  readonly anchors = new Map<number, Anchor>()
  /** For those that are visible but not `spawnAcked`: the tick at which they came into view, or changed audience. */
  private readonly enteredAt = new Map<number, number>()
  /** The `initialOnly` fields as they were when the client gained them. */
  private readonly initial: (Blocks | undefined)[] = []
  private appliedTeam: string | undefined = undefined

  constructor(
    private readonly world: World,
    private readonly name: string,
    public numbering: Numbering,
    private readonly isReliable: boolean,
  ) {
    this.planes = new Planes(isReliable)
  }

  /** It numbers by slot, and has always sent everything in the tick in which it changed. */
  get mayBeInStep(): boolean {
    return this.isPrompt && this.planes.length === SHORT_WINDOW && this.numbering.isBySlot
  }

  audienceOf(number: number): Audience {
    return (hasSlot(this.owned, number) ? OWNER : 0) | (hasSlot(this.allied, number) ? TEAMMATE : 0)
  }

  /** What a single record needs to know of a visible entity. */
  contextOf(number: number, entity = this.entityAt(number)): RecordContext {
    const since = this.enteredAt.get(number)
    return {
      table: entity.table,
      audience: this.audienceOf(number),
      identity:
        since === undefined
          ? undefined
          : { id: entity.id, since, initial: this.initial[number] ?? NO_BLOCKS },
      anchor: this.anchors.get(number),
    }
  }

  /** Applies the world's latest tick. `onChanges` is called for each chunk that has changes. */
  beginTick(settledTick: number, onChanges?: (chunk: number, changes: number) => void): void {
    const { world, numbering, planes } = this
    numbering.beginTick()
    this.chunkCount = numbering.tables.length
    if (this.chunkCount > this.visible.length) this.resize(capacityFor(this.chunkCount))
    for (const entity of world.despawned) this.despawn(entity)
    if (world.reassigned.length > 0 || this.team !== this.appliedTeam) this.reviewAudiences()
    planes.begin(world.now, settledTick)
    const { visible, dirty, needsReview, divergedTicks, chunkCount, mayBeInStep } = this
    let anyDirty = 0
    for (let chunk = 0; chunk < chunkCount; chunk++) {
      const before = visible[chunk]!
      const isPlain = needsReview[chunk] === 0 && numbering.wanted(chunk, before) === before
      const changes = isPlain ? numbering.changes(chunk, before, 0, 0) : this.review(chunk)
      const waiting = (dirty[chunk]! |= changes)
      planes.rotate(chunk, changes)
      anyDirty |= waiting
      if (onChanges !== undefined && changes !== 0) onChanges(chunk, changes)
      if (!mayBeInStep) continue
      const hasDiverged =
        (waiting & needsReview[chunk]!) !== 0 || waiting !== world.changed[chunk * AUDIENCE_COUNT]
      if (hasDiverged) divergedTicks[chunk] = SHORT_WINDOW + 1
      else if (divergedTicks[chunk] !== 0) divergedTicks[chunk]!--
    }
    this.hasDirty = anyDirty !== 0
  }

  /**
   * Sends the entities that have just stopped once more. A moving entity's next record makes up for a lost one. A
   * stopped entity would stand in the wrong place for a round trip, and shots at it would miss.
   */
  repeatStops(): void {
    for (let chunk = 0; chunk < this.chunkCount; chunk++) {
      const stopped = this.planes.justStopped(chunk) & this.spawnAcked[chunk]!
      this.dirty[chunk]! |= stopped
      this.hasDirty ||= stopped !== 0
    }
  }

  /** Notes that records for these, sent at `tick`, have arrived. */
  confirm(chunk: number, mask: number, tick: number): void {
    const unknown = mask & this.visible[chunk]! & ~this.spawnAcked[chunk]!
    if (unknown === 0) return
    forEachSlot(chunk, unknown, (number) => {
      if (this.enteredAt.get(number)! > tick) return
      this.enteredAt.delete(number)
      setSlot(this.spawnAcked, number, true)
    })
  }

  /** Notes that a removal has arrived. */
  confirmRemoval(number: number, removal: Removal): void {
    if (this.removals.get(number) !== removal) return
    this.removals.delete(number)
    for (const column of [this.leaving, this.vacated, this.spawnSent, this.dirty])
      setSlot(column, number, false)
  }

  /** Starts again with a client that holds nothing. */
  reset(): void {
    for (const column of COLUMNS) this[column].fill(0)
    for (let chunk = 0; chunk < this.chunkCount; chunk++) this.planes.forget(chunk, -1)
    for (const map of [this.removals, this.anchors, this.enteredAt]) map.clear()
    this.initial.length = 0
    this.hasDirty = false
  }

  private entityAt(number: number): Entity {
    return this.world.bySlot[this.numbering.slotOf(number)]!
  }

  private audienceFor({ owner, team, table }: Entity): Audience {
    const isTeammate = table.layout.hasTeamFields && team !== undefined && team === this.team
    return (owner === this.name ? OWNER : 0) | (isTeammate ? TEAMMATE : 0)
  }

  /**
   * The slow path of `beginTick`, for a chunk whose visibility changed or that has entities in `needsReview`. Returns
   * its changes.
   */
  private review(chunk: number): number {
    const { numbering, owned, allied } = this
    const before = this.visible[chunk]!
    const wanted = numbering.wanted(chunk, before | this.leaving[chunk]!) & ~this.vacated[chunk]!
    if (wanted !== before) this.reconcile(chunk, wanted, before)
    const unsettled = (wanted & ~this.spawnAcked[chunk]!) | this.leaving[chunk]!
    this.needsReview[chunk] = owned[chunk]! | allied[chunk]! | this.anchored[chunk]! | unsettled
    return numbering.changes(chunk, wanted, owned[chunk]!, allied[chunk]!)
  }

  private reconcile(chunk: number, wanted: number, before: number): void {
    forEachSlot(chunk, before & ~wanted, (number) => this.leave(number, { isHidden: true, last: undefined }))
    if ((wanted & ~before) === 0) return
    this.planes.forget(chunk, wanted & ~before)
    forEachSlot(chunk, wanted & ~before, (number) => {
      // An entity that is shown again before its removal is acknowledged need not wait for that.
      this.removals.delete(number)
      setSlot(this.leaving, number, false)
      setSlot(this.visible, number, true)
      this.enter(number, undefined)
    })
  }

  /** A change of audience is sent as a spawn of the same entity. */
  private reviewAudiences(): void {
    const review = (number: number): void => {
      const before = this.audienceOf(number)
      if (this.audienceFor(this.entityAt(number)) === before) return
      this.planes.forget(number >>> CHUNK_SHIFT, 1 << number)
      this.enter(number, before)
    }
    if (this.team !== this.appliedTeam)
      this.visible.forEach((mask, chunk) => forEachSlot(chunk, mask, review))
    this.appliedTeam = this.team
    for (const entity of this.world.reassigned) {
      const number = this.numbering.numberOf(entity)
      if (number >= 0 && hasSlot(this.visible, number)) review(number)
    }
  }

  private enter(number: number, before: Audience | undefined): void {
    const entity = this.entityAt(number)
    const audience = this.audienceFor(entity)
    const { table } = entity
    this.dropAnchor(number)
    this.enteredAt.set(number, this.world.now)
    setSlot(this.owned, number, (audience & OWNER) !== 0)
    setSlot(this.allied, number, (audience & TEAMMATE) !== 0)
    setSlot(this.spawnAcked, number, false)
    setSlot(this.needsReview, number, true)
    setSlot(this.dirty, number, true)
    const kept = before === undefined ? [] : table.layout.records[before]!.initial
    if (table.initialFields.every((field) => kept.includes(field) || !isVisible(field, audience))) return
    const fresh = table.readInitial(entity, this.world.now)
    const merged = kept.length === 0 ? fresh : [...fresh]
    for (const { index } of kept) (merged as Blocks[number][])[index] = this.initial[number]![index]
    this.initial[number] = merged
  }

  private despawn(entity: Entity): void {
    const number = this.numbering.numberOf(entity)
    if (number >= 0 && hasSlot(this.visible, number)) {
      const audience = this.audienceOf(number)
      // If the client lost sight of the entity in the same tick, or its audience changed, the last state must stay
      // hidden.
      const isEntitled = this.numbering.sees(entity) && this.audienceFor(entity) === audience
      const hasChanged = (entity.lastFlags & FLAGS_SEEN[audience]!) !== 0
      const isBehind = hasSlot(this.dirty, number) || hasSlot(this.anchored, number)
      const mayLack = hasChanged || isBehind || !this.isReliable
      const last =
        isEntitled && mayLack ? { ...this.contextOf(number, entity), snapshot: entity.lastState! } : undefined
      this.leave(number, { isHidden: false, last })
    }
    if (number >= 0) setSlot(this.vacated, number, hasSlot(this.leaving, number))
    this.numbering.forget(entity)
  }

  private leave(number: number, removal: Removal): void {
    const wasSpawnSent = hasSlot(this.spawnSent, number)
    for (const column of [this.visible, this.spawnAcked, this.owned, this.allied])
      setSlot(column, number, false)
    setSlot(this.leaving, number, wasSpawnSent)
    setSlot(this.needsReview, number, true)
    setSlot(this.dirty, number, wasSpawnSent)
    if (wasSpawnSent) this.removals.set(number, removal)
    this.dropAnchor(number)
    this.enteredAt.delete(number)
    if (number < this.initial.length) this.initial[number] = undefined
  }

  private dropAnchor(number: number): void {
    if (hasSlot(this.anchored, number)) this.anchors.delete(number)
    setSlot(this.anchored, number, false)
  }

  private resize(chunks: number): void {
    // Side by side in one buffer, so that a link's tick reads memory in order.
    const all = new Int32Array(COLUMNS.length * chunks)
    COLUMNS.forEach((column, at) => {
      all.set(this[column], at * chunks)
      this[column] = all.subarray(at * chunks, (at + 1) * chunks)
    })
    this.planes.resize(chunks)
  }
}
