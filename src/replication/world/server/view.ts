import { AUDIENCE_COUNT, isVisible, OWNER, TEAMMATE, type Audience } from '../../components/audience.js'
import type { Blocks } from '../blocks/block.js'
import { CHUNK_SHIFT, forEachSlot, hasSlot, roomFor, setSlot } from '../masks.js'
import { NO_BLOCKS } from '../row-pool.js'
import { SHORT_WINDOW } from '../wire/window.js'
import { FLAGS_SEEN } from './change-flags.js'
import type { Entity, Snapshot } from './entity.js'
import type { Numbering } from './numbering.js'
import { Planes } from './planes.js'
import type { Anchor, Subject } from './single-records.js'
import type { World } from './world.js'

/** A removal that the client has not acknowledged yet. */
export interface Removal {
  readonly isHidden: boolean
  /** A despawned entity's last state, if the client may lack it. */
  readonly last: (Subject & { readonly snapshot: Snapshot }) | undefined
}

/** The masks that a view has for each chunk. */
const COLUMNS = [
  'visible',
  'dirty',
  'owned',
  'allied',
  'known',
  'exposed',
  'leaving',
  'vacated',
  'anchored',
  'special',
  'offbeat',
] as const

/** What one client is meant to hold, and what it may lack of that. It is bit masks, by the link's numbers. */
export class View {
  team: string | undefined = undefined
  /** No entity was waiting when this tick began, so each record is for a change in this very tick, or a repair. */
  isPrompt = true
  hasDirty = false
  /** How many chunks are in use, as of the latest tick. */
  chunkCount = 0
  readonly planes: Planes
  /** The client is to hold these. */
  visible = new Int32Array(0)
  /** These need a record. */
  dirty = new Int32Array(0)
  owned = new Int32Array(0)
  allied = new Int32Array(0)
  /** The client is known to have their spawn. */
  known = new Int32Array(0)
  /** The client may have heard of them, so it must hear when they leave. */
  exposed = new Int32Array(0)
  /** These have an entry in `removals`. */
  leaving = new Int32Array(0)
  /** Those among `leaving` whose entity is gone. A new entity in the same slot has to wait. */
  vacated = new Int32Array(0)
  /** These have an entry in `anchors`. */
  anchored = new Int32Array(0)
  /** Has at least those that are owned, allied, anchored, leaving or not known. Most chunks have none, and skip those. */
  special = new Int32Array(0)
  /**
   * No mask, but a count of ticks. At 0, the chunk's records in the window were for exactly the changes that anyone may
   * see, and so are those that it needs now. All links for which that holds need the same entry.
   */
  offbeat = new Int32Array(0)
  readonly removals = new Map<number, Removal>()
  readonly anchors = new Map<number, Anchor>()
  /** For those that are visible but not `known`: the tick at which they came into view, or changed audience. */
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
  subjectOf(number: number, entity = this.entityAt(number)): Subject {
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

  /** Takes in the world's latest tick. `onChanges` hears of each chunk's changes. */
  beginTick(settledTick: number, onChanges?: (chunk: number, changes: number) => void): void {
    const { world, numbering, planes } = this
    numbering.beginTick()
    this.chunkCount = numbering.tables.length
    if (this.chunkCount > this.visible.length) this.resize(roomFor(this.chunkCount))
    for (const entity of world.died) this.despawn(entity)
    if (world.reassigned.length > 0 || this.team !== this.appliedTeam) this.reviewAudiences()
    planes.begin(world.now, settledTick)
    const { visible, dirty, special, offbeat, chunkCount, mayBeInStep } = this
    let anyDirty = 0
    for (let chunk = 0; chunk < chunkCount; chunk++) {
      const before = visible[chunk]!
      const isPlain = special[chunk] === 0 && numbering.wanted(chunk, before) === before
      const changes = isPlain ? numbering.changes(chunk, before, 0, 0) : this.review(chunk)
      const waiting = (dirty[chunk]! |= changes)
      planes.turnOver(chunk, changes)
      anyDirty |= waiting
      if (onChanges !== undefined && changes !== 0) onChanges(chunk, changes)
      if (!mayBeInStep) continue
      const isOffbeat = (waiting & special[chunk]!) !== 0 || waiting !== world.changed[chunk * AUDIENCE_COUNT]
      if (isOffbeat) offbeat[chunk] = SHORT_WINDOW + 1
      else if (offbeat[chunk] !== 0) offbeat[chunk]!--
    }
    this.hasDirty = anyDirty !== 0
  }

  /**
   * Has the entities that have just stopped sent once more. The next record repairs a moving entity, but one whose last
   * record is lost stands in the wrong place for a round trip, and a shot at it then misses.
   */
  repeatStops(): void {
    for (let chunk = 0; chunk < this.chunkCount; chunk++) {
      const stopped = this.planes.justStopped(chunk) & this.known[chunk]!
      this.dirty[chunk]! |= stopped
      this.hasDirty ||= stopped !== 0
    }
  }

  /** Notes that records for these, sent at `tick`, have arrived. */
  confirm(chunk: number, mask: number, tick: number): void {
    const unknown = mask & this.visible[chunk]! & ~this.known[chunk]!
    if (unknown === 0) return
    forEachSlot(chunk, unknown, (number) => {
      if (this.enteredAt.get(number)! > tick) return
      this.enteredAt.delete(number)
      setSlot(this.known, number, true)
    })
  }

  /** Notes that a removal has arrived. */
  confirmRemoval(number: number, removal: Removal): void {
    if (this.removals.get(number) !== removal) return
    this.removals.delete(number)
    for (const column of [this.leaving, this.vacated, this.exposed, this.dirty])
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

  /** Brings a chunk up to date in which something is out of the ordinary, and gives its changes. */
  private review(chunk: number): number {
    const { numbering, owned, allied } = this
    const before = this.visible[chunk]!
    const wanted = numbering.wanted(chunk, before | this.leaving[chunk]!) & ~this.vacated[chunk]!
    if (wanted !== before) this.reconcile(chunk, wanted, before)
    const unsettled = (wanted & ~this.known[chunk]!) | this.leaving[chunk]!
    this.special[chunk] = owned[chunk]! | allied[chunk]! | this.anchored[chunk]! | unsettled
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
    setSlot(this.known, number, false)
    setSlot(this.special, number, true)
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
      // What changed as the client lost its right to it is not for its eyes.
      const isEntitled = this.numbering.sees(entity) && this.audienceFor(entity) === audience
      const hasChanged = (entity.lastFlags & FLAGS_SEEN[audience]!) !== 0
      const isBehind = hasSlot(this.dirty, number) || hasSlot(this.anchored, number)
      const mayLack = hasChanged || isBehind || !this.isReliable
      const last =
        isEntitled && mayLack ? { ...this.subjectOf(number, entity), snapshot: entity.lastState! } : undefined
      this.leave(number, { isHidden: false, last })
    }
    if (number >= 0) setSlot(this.vacated, number, hasSlot(this.leaving, number))
    this.numbering.forget(entity)
  }

  private leave(number: number, removal: Removal): void {
    const isExposed = hasSlot(this.exposed, number)
    for (const column of [this.visible, this.known, this.owned, this.allied]) setSlot(column, number, false)
    setSlot(this.leaving, number, isExposed)
    setSlot(this.special, number, true)
    setSlot(this.dirty, number, isExposed)
    if (isExposed) this.removals.set(number, removal)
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
