import { demand, show } from '../../../bits/fault.js'
import { CodecError } from '../../../bits/issue.js'
import { AUDIENCE_COUNT } from '../../components/audience.js'
import type { CaptureIssue } from '../api/server.js'
import type { ComponentLayout, WorldLayout } from '../layout.js'
import { CHUNK_SHIFT, CHUNK_SIZE, hasSlot, grown, lowestBit, capacityFor, setSlot } from '../masks.js'
import { SHORT_WINDOW } from '../wire/window.js'
import { FLAGS_SEEN } from './change-flags.js'
import { Entity } from './entity.js'
import { History } from './history.js'
import { Ids } from './ids.js'
import { Slots } from './slots.js'
import { Table } from './table.js'

export interface Placement {
  readonly id: number | undefined
  readonly owner: string | undefined
  readonly team: string | undefined
  readonly dormant: boolean
  readonly alwaysVisible: boolean
}

const NO_RAW_VALUES = /* @__PURE__ */ new Float64Array(0)

/**
 * All entities of a server, stored in arrays by slot, and what happened to them in the latest tick. It knows nothing of
 * links.
 */
export class World {
  now = 0
  /** How many ticks of history the next tick keeps. Each link raises it to its own window. */
  window = SHORT_WINDOW
  readonly entities = new Map<number, Entity>()
  readonly bySlot: (Entity | undefined)[] = []
  readonly history = new History()
  readonly ids = new Ids()
  /** These run at the end of each tick's capture. */
  readonly observers = new Set<() => void>()
  /** By chunk. */
  readonly tables: readonly Table[]
  /** All tracked fields of all components have one priority. */
  readonly hasOnePriority: boolean
  /** Masks by chunk, as of the latest tick. */
  alive = new Int32Array(0)
  alwaysVisible = new Int32Array(0)
  /** At `chunk × 4 + audience`: the slots in which something that the audience sees changed in this tick. */
  changed = new Int32Array(0)
  /** By slot: the flags of the fields that changed in this tick. */
  flags = new Int32Array(0)
  changedCount = 0
  /** The spawns, despawns and changes of owner or team that took effect in this tick. */
  spawned: readonly Entity[] = []
  despawned: readonly Entity[] = []
  reassigned: readonly Entity[] = []
  private issues: CaptureIssue[] = []
  private pending = { spawned: [] as Entity[], despawned: [] as Entity[], reassigned: new Set<Entity>() }
  /** Masks by chunk: the entities that the next tick reads, and the dormant ones, which it reads for the last time. */
  private awake = new Int32Array(0)
  private dormant = new Int32Array(0)
  /** By chunk: the values that were last read of the fields that are slow to quantize. */
  private readonly rawValues: Float64Array[] = []
  private readonly slots = new Slots()
  private readonly tableOf: readonly Table[]

  constructor(readonly layout: WorldLayout) {
    this.tables = this.slots.tables
    this.tableOf = layout.components.map(
      (component) => new Table(component, (issue) => this.issues.push(issue)),
    )
    this.hasOnePriority = new Set(this.tableOf.flatMap(({ levels }) => levels.priorities)).size <= 1
  }

  /** Throws `CodecError`, since a value that does not fit has no earlier one to fall back on. */
  spawn(
    component: ComponentLayout,
    state: object,
    { id: wanted, owner, team, dormant, alwaysVisible }: Placement,
  ): Entity {
    const id = this.ids.choose(wanted)
    const table = this.tableOf[component.index]!
    const slot = this.slots.take(table)
    if (this.tables.length > this.rawValues.length) this.addChunk(table)
    const entity = new Entity(id, slot, table, state as Entity['state'], owner, team, alwaysVisible)
    const row = table.rows.allocate()
    const issueCount = this.issues.length
    table.captureFirst(entity, row, this.rawValues[slot >>> CHUNK_SHIFT]!, rawOffset(entity))
    table.readInitial(entity, this.now)
    const [issue] = this.issues.splice(issueCount)
    if (issue) {
      table.rows.release(row)
      this.slots.giveBack(slot)
      throw new CodecError(issue)
    }
    this.history.current[slot] = row
    this.bySlot[slot] = entity
    this.ids.use(id)
    this.entities.set(id, entity)
    this.pending.spawned.push(entity)
    this.setDormant(entity, dormant)
    return entity
  }

  /** Throws for an id that is not a number, since a `hide` that did nothing would go unnoticed. */
  find(id: number, caller: string): Entity | undefined {
    if (typeof id !== 'number') demand(false, caller, `an id must be a number, got ${show(id)}`)
    return this.entities.get(id)
  }

  /** Reads the entity's last state now, since the game may reuse the object before the next tick. */
  despawn(entity: Entity): void {
    const { slot, table } = entity
    const last = this.history.current[slot]!
    const next = table.rows.allocate()
    if (hasSlot(this.awake, slot))
      entity.lastFlags = table.capture(
        entity,
        last,
        next,
        this.rawValues[slot >>> CHUNK_SHIFT]!,
        rawOffset(entity),
      )
    entity.lastState = table.snapshotOf(entity.lastFlags === 0 ? last : next)
    table.rows.release(next)
    setSlot(this.awake, slot, false)
    this.entities.delete(entity.id)
    this.pending.despawned.push(entity)
  }

  reassign(entity: Entity, owner: string | undefined, team: string | undefined): void {
    if (entity.owner === owner && entity.team === team) return
    if (entity.owner !== owner) entity.inputLanes = undefined
    entity.owner = owner
    entity.team = team
    this.pending.reassigned.add(entity)
    this.wake(entity)
  }

  /** Sets the tick of a world that is loaded from a save. Call it before any link connects. */
  resumeAt(tick: number): void {
    this.now = tick
    this.history.resumeAt(tick)
  }

  /** Makes the next tick read the entity, even if it is dormant. */
  wake({ slot }: Entity): void {
    setSlot(this.awake, slot, true)
  }

  isDormant({ slot }: Entity): boolean {
    return hasSlot(this.dormant, slot)
  }

  /** The next tick reads the entity in either case. */
  setDormant({ slot }: Entity, isDormant: boolean): void {
    setSlot(this.dormant, slot, isDormant)
    setSlot(this.awake, slot, true)
  }

  tick(): void {
    const { spawned, despawned, reassigned } = this.pending
    const now = ++this.now
    this.pending = { spawned: [], despawned: [], reassigned: new Set() }
    this.spawned = spawned
    this.despawned = despawned
    this.reassigned = [...reassigned]
    for (const { slot, isAlwaysVisible } of spawned) {
      setSlot(this.alive, slot, true)
      setSlot(this.alwaysVisible, slot, isAlwaysVisible)
    }
    for (const { slot, table } of despawned) {
      setSlot(this.alive, slot, false)
      table.rows.release(this.history.current[slot]!)
      this.bySlot[slot] = undefined
      this.slots.release(slot, now)
    }
    this.slots.advance(now)
    this.history.begin(now, this.window, this.tables)
    this.window = SHORT_WINDOW
    if (this.changedCount > 0) this.forgetChanges()
    for (let chunk = 0; chunk < this.tables.length; chunk++) if (this.awake[chunk] !== 0) this.capture(chunk)
    for (const observe of this.observers) observe()
  }

  /** The values that did not fit since the last call. */
  takeIssues(): CaptureIssue[] {
    return this.issues.splice(0)
  }

  private capture(chunk: number): void {
    const { history, bySlot, changed } = this
    const table = this.tables[chunk]!
    const { rows, alwaysFlags } = table
    const { rawCount } = table.lanes
    const raw = this.rawValues[chunk]!
    const awake = this.awake[chunk]!
    this.awake[chunk] = awake & ~this.dormant[chunk]!
    let next = rows.allocate()
    for (let rest = awake; rest !== 0; rest &= rest - 1) {
      const bit = lowestBit(rest)
      const slot = (chunk << CHUNK_SHIFT) | bit
      const differing = table.capture(bySlot[slot]!, history.current[slot]!, next, raw, bit * rawCount)
      const flags = differing | alwaysFlags
      if (flags === 0) continue
      if (differing !== 0) {
        history.replace(slot, next)
        next = rows.allocate()
      }
      this.flags[slot] = flags
      this.changedCount++
      for (let audience = 0; audience < AUDIENCE_COUNT; audience++)
        if ((flags & FLAGS_SEEN[audience]!) !== 0) changed[chunk * AUDIENCE_COUNT + audience]! |= 1 << bit
    }
    rows.release(next)
  }

  private forgetChanges(): void {
    const { changed, flags } = this
    // The first audience and the last see every field between them.
    for (let at = 0, first = 0; at < changed.length; at += AUDIENCE_COUNT, first += CHUNK_SIZE)
      for (let rest = changed[at]! | changed[at + 3]!; rest !== 0; rest &= rest - 1)
        flags[first | lowestBit(rest)] = 0
    changed.fill(0)
    this.changedCount = 0
  }

  private addChunk({ lanes: { rawCount } }: Table): void {
    const count = this.rawValues.push(
      rawCount === 0 ? NO_RAW_VALUES : new Float64Array(CHUNK_SIZE * rawCount),
    )
    for (let bit = 0; bit < CHUNK_SIZE; bit++) this.bySlot.push(undefined)
    if (count <= this.alive.length) return
    const chunks = capacityFor(count)
    this.alive = grown(this.alive, chunks)
    this.alwaysVisible = grown(this.alwaysVisible, chunks)
    this.awake = grown(this.awake, chunks)
    this.dormant = grown(this.dormant, chunks)
    this.changed = grown(this.changed, chunks * AUDIENCE_COUNT)
    this.flags = grown(this.flags, chunks * CHUNK_SIZE)
    this.history.resize(chunks)
  }
}

function rawOffset({ slot, table }: Entity): number {
  return (slot % CHUNK_SIZE) * table.lanes.rawCount
}
