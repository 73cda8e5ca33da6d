import { fail, toIssue, within } from '../../../bits/fault.js'
import { OWNER } from '../../components/audience.js'
import { asWorldFault } from '../../connection/values.js'
import { areSameBlocks } from '../blocks/block.js'
import type { WorldField } from '../layout.js'
import type { RowField } from '../rows/field-lanes.js'
import { UNCHANGED } from '../rows/values.js'
import type { ClientListeners, PacketEvents } from './listeners.js'
import { isSameEntity, type PublicEntity, type Replica } from './replica.js'
import type { Staging, Lifecycle } from './staging.js'
import { NO_ROW } from './stored-rows.js'

/**
 * Special entries of `starts`: no field of the entity changed, or the entity is new and has a value that its codec
 * refused.
 */
const NO_CHANGE = -1
const WITHHELD = -2

/**
 * Applies a packet in two steps. `prepare` decodes the staged rows into values, which may fail. `commit` stores them in
 * the game's objects, which cannot.
 */
export class Updates {
  /** The decoded values: for each state, one for each of its fields. */
  private readonly values: unknown[] = []
  private valueCount = 0
  /** For each staged state, where its values start in `values`. */
  private readonly starts: number[] = []
  /** Maps a replica to the one of the same entity that it replaces, as after a change of owner. */
  private readonly predecessors = new Map<Replica, Replica>()
  private issues: PacketEvents['issues'] = []
  private replica!: Replica

  constructor(private readonly staging: Staging) {}

  /** Changes nothing. Throws a `Fault`. */
  prepare(): void {
    const { staging, predecessors } = this
    this.valueCount = 0
    if (this.issues.length > 0) this.issues = []
    if (predecessors.size > 0) predecessors.clear()
    if (staging.lifecycles.size > 0) this.checkLifecycles()
    for (let at = 0; at < staging.count; at++) {
      const replica = staging.replicas[at]!
      if (replica.stagedAt === at) this.starts[at] = this.stage(replica, staging.rows[at]!)
    }
  }

  commit(entities: Map<number, PublicEntity>, listeners: ClientListeners, events: PacketEvents): void {
    const { staging } = this
    const { lifecycles } = staging
    const leaving = lifecycles.size > 0 ? this.removedReplicas() : undefined
    events.issues = this.issues
    staging.keepStates()
    for (let at = 0; at < staging.count; at++) {
      const replica = staging.replicas[at]!
      const start = this.starts[at]!
      if (replica.stagedAt !== at || start === WITHHELD) continue
      const isLeaving = leaving !== undefined && leaving.has(replica)
      if (replica.entity === undefined || replica.shown === NO_ROW) {
        if (!isLeaving || this.predecessors.has(replica))
          this.showFirst(replica, start, isLeaving, entities, events)
      } else if (start !== NO_CHANGE) {
        replica.schema.values.apply(replica.entity.state, this.values, start)
        if (!isLeaving && !listeners.change[replica.schema.component.index]!.isEmpty)
          events.changed.push([replica.schema.component, replica.entity, this.changedKeys(replica, start)])
      }
      if (replica.entity === undefined) continue
      const { rows } = replica.schema
      const row = rows.hold(staging.rows[at]!)
      rows.drop(replica.shown)
      replica.shown = row
      replica.entity.tick = replica.shownTick = rows.ticks[row]!
    }
    for (const [number, lifecycle] of lifecycles) this.applyLifecycle(number, lifecycle, entities, events)
    this.values.fill(undefined, 0, this.valueCount)
  }

  private checkLifecycles(): void {
    const { store, lifecycles, replicas, count } = this.staging
    const ids = new Set<number>()
    for (const [number, { created }] of lifecycles) {
      if (!created) continue
      if ((store.numbers.get(created.id) ?? number) !== number || ids.has(created.id))
        fail('protocol_violation', `entity ${created.id} is out of its place`)
      ids.add(created.id)
      const before = store.replicas[number]
      if (!before?.entity) continue
      if (!isSameEntity(before, created)) fail('protocol_violation', 'a number is taken over too soon')
      this.predecessors.set(created, before)
    }
    // Of several spawns under one number, only the last is shown.
    const latest = new Set([...lifecycles.values()].map(({ created }) => created))
    const replaced = new Set(
      [...lifecycles].map(([number, { created }]) => created && store.replicas[number]),
    )
    for (let at = 0; at < count; at++) {
      const replica = replicas[at]!
      const isNeverShown = replica.entity === undefined && !latest.has(replica) && !this.isStored(replica)
      if (isNeverShown || replaced.has(replica)) replica.stagedAt = -1
    }
  }

  private isStored(replica: Replica): boolean {
    const { store } = this.staging
    return store.replicas[store.numbers.get(replica.id) ?? -1] === replica
  }

  /** Decodes the fields that changed, and returns where their values start. */
  private stage(replica: Replica, row: number): number {
    const { values } = this
    const { rows, record, values: lanes } = replica.schema
    const { fields } = record
    const { shown } = replica
    const start = this.valueCount
    const issueCount = this.issues.length
    while (values.length < start + fields.length) values.push(undefined)
    this.replica = replica
    const shownAt = shown === NO_ROW ? -1 : shown * rows.stride
    let hasChanged = lanes.stage(rows.cells, row * rows.stride, shownAt, values, start, this.onFault)
    if (rows.hasBlocks && (shown === NO_ROW || rows.blocks[row] !== rows.blocks[shown]))
      hasChanged = this.stageBlocks(replica, row, start) || hasChanged
    if (shown === NO_ROW) {
      const before = this.predecessors.get(replica)
      if (before) this.keepUnchanged(replica, row, before, start)
      else if (this.issues.length > issueCount) return WITHHELD
    } else if (!hasChanged) return NO_CHANGE
    this.valueCount += fields.length
    return start
  }

  private stageBlocks({ schema: { rows, record }, shown }: Replica, row: number, start: number): boolean {
    let hasChanged = false
    record.fields.forEach((field, at) => {
      const block = rows.blocks[row]![field.index]
      if (field.isLaned || (shown !== NO_ROW && areSameBlocks(block, rows.blocks[shown]![field.index])))
        return
      try {
        this.values[start + at] = field.block.decode(block!)
        hasChanged = true
      } catch (thrown) {
        this.onFault(field, thrown)
      }
    })
    return hasChanged
  }

  /** The fields that the entity had before and that have not changed keep their values. */
  private keepUnchanged(
    { schema: { rows, record } }: Replica,
    row: number,
    before: Replica,
    start: number,
  ): void {
    const { cells, stride } = rows
    const { shown } = before
    const isSame = ({ isLaned, firstLane, endLane, index }: WorldField): boolean => {
      for (let lane = firstLane; lane < endLane; lane++)
        if (cells[row * stride + lane] !== cells[shown * stride + lane]) return false
      return isLaned || areSameBlocks(rows.blocks[row]![index], rows.blocks[shown]![index])
    }
    record.fields.forEach((field, at) => {
      if (before.schema.record.fields.includes(field) && isSame(field)) this.values[start + at] = UNCHANGED
    })
  }

  /**
   * If a correct server could have sent the value, only that value is dropped and reported. Otherwise the whole packet
   * is refused.
   */
  private readonly onFault = (field: RowField, thrown: unknown): void => {
    const fault = within(asWorldFault(thrown), field.key)
    if (!(field as WorldField).check.isNeeded) throw fault
    this.issues.push({ ...toIssue(fault), entity: this.replica.id })
  }

  private showFirst(
    replica: Replica,
    start: number,
    isLeaving: boolean,
    entities: Map<number, PublicEntity>,
    events: PacketEvents,
  ): void {
    const { id, schema } = replica
    const before = this.predecessors.get(replica)
    const owned = (schema.record.audience & OWNER) !== 0
    const entity = (replica.entity = before?.entity ?? {
      id,
      type: schema.component.name,
      state: {},
      owned,
      tick: 0,
    })
    schema.values.apply(entity.state, this.values, start)
    if (!before) {
      entities.set(id, entity)
      return void events.spawned.push([schema.component, entity])
    }
    const lost = before.schema.record.fields.filter((field) => !schema.record.fields.includes(field))
    for (const { key } of lost) Reflect.deleteProperty(entity.state, key)
    const keys = [...this.changedKeys(replica, start), ...lost.map(({ key }) => key)]
    if (!isLeaving && (keys.length > 0 || entity.owned !== owned))
      events.changed.push([schema.component, entity, keys])
    entity.owned = owned
  }

  private changedKeys({ schema: { record } }: Replica, start: number): string[] {
    const keys: string[] = []
    for (let at = 0; at < record.fields.length; at++)
      if (this.values[start + at] !== UNCHANGED) keys.push(record.fields[at]!.key)
    return keys
  }

  /** The replicas that this packet removes. */
  private removedReplicas(): Set<Replica | undefined> {
    const { staging } = this
    const leaving = new Set<Replica | undefined>()
    for (const [number, { created, removal }] of staging.lifecycles)
      if (removal && removal.tick > (created?.since ?? -1)) leaving.add(staging.replicaAt(number))
    return leaving
  }

  private applyLifecycle(
    number: number,
    { created, removal }: Lifecycle,
    entities: Map<number, PublicEntity>,
    events: PacketEvents,
  ): void {
    const { store } = this.staging
    const before = store.replicas[number]
    const entity = created?.entity ?? before?.entity
    if (created) {
      before?.release()
      store.replicas[number] = created
      store.numbers.set(created.id, number)
    }
    if (!removal) return
    store.removedAt[number] = removal.tick
    const replica = created ?? before
    if (!replica || replica.removedAt < Infinity || removal.tick < replica.since) return
    store.remove(number, replica, removal.tick)
    if (!entity) return
    entities.delete(entity.id)
    events.removed.push([replica.schema.component, entity, removal.reason])
  }
}
