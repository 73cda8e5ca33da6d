import { within } from '../../../bits/fault.js'
import { readVarint } from '../../../bits/varint.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import { expectEnd } from '../../../runtime/message.js'
import type { RemovalReason } from '../api/client.js'
import { lanesDiffer } from '../wire/lanes.js'
import type { FieldLayout, WorldLayout } from '../wire/layout.js'
import { takeFlag, violation } from '../wire/reading.js'
import { END, HIDDEN, IMPLIED, PLAIN, PREDICTED, readAge, readKind, readSlot, WHOLE } from '../wire/record.js'
import { readDelta, readWhole } from './decode.js'
import { Replica, type State } from './replica.js'
import type { Store } from './store.js'
import type { LaneReader } from './values.js'

/** Thrown for a late packet that needs what the client no longer has. It goes unacknowledged. */
export const TOO_LATE = Symbol()

export interface Update {
  readonly slot: number
  readonly replica: Replica
  readonly state: State
  readonly isNew: boolean
  /** Its range in the staging's `fields` and `values`. */
  readonly first: number
  readonly end: number
}

/** Stands for the value of a field that the client may no longer see. */
export const LOST = Symbol()

/** Reads a packet's records into a list of what they would do. It changes nothing in the store. */
export class Staging {
  removals: { readonly slot: number; readonly reason: RemovalReason }[] = []
  updates: Update[] = []
  readonly fields: FieldLayout[] = []
  readonly values: unknown[] = []
  /** The newest tick at which a slot was cleared. */
  removalTick = 0

  constructor(
    private readonly layout: WorldLayout,
    private readonly store: Store,
    private readonly lanes: LaneReader,
  ) {}

  /** Reads a packet's list of records. With no `settledTick`, the transport is reliable. */
  readRecords(reader: BitReader, tick: number, settledTick: number | undefined): void {
    for (let slot = -1; ;) {
      slot = readSlot(reader, slot)
      const age = settledTick === undefined ? IMPLIED : readAge(reader)
      const kind = readKind(reader)
      if (kind === END) return
      if (kind === WHOLE && tick < this.store.removalTick && !this.store.slots[slot]) throw TOO_LATE
      this.readBody(reader, kind, slot, tick, age, settledTick ?? tick)
    }
  }

  /** Reads a record that came through the ordered stream. The server let nothing overtake it. */
  readLargeRecord(reader: BitReader): void {
    const tick = readVarint(reader, false)
    const slot = readVarint(reader, false)
    const age = readVarint(reader, false)
    const kind = readKind(reader)
    if (kind === END) violation(reader, 'a large record is empty')
    // A late packet can complete this record and also hold an older one for the slot, which the server will
    // never use as a baseline now.
    this.updates = this.updates.filter((update) => update.slot !== slot)
    this.removals = this.removals.filter((removal) => removal.slot !== slot)
    this.readBody(reader, kind, slot, tick, age, tick)
    expectEnd(undefined, reader)
  }

  private readBody(
    reader: BitReader,
    kind: number,
    slot: number,
    tick: number,
    age: number,
    settledTick: number,
  ): void {
    const held = this.store.slots[slot]
    if (held && tick === held.current.tick) violation(reader, 'an entity has two records from one tick')
    if (kind === PREDICTED || kind === PLAIN) {
      const base = held?.stateBy(age === IMPLIED ? settledTick : tick - age)
      if (!base || (age !== IMPLIED && base.tick !== tick - age) || base.tick >= tick) {
        if (tick < this.store.tick) throw TOO_LATE
        violation(reader, 'a delta has no baseline')
      }
      this.stage(slot, held!, readDelta(reader, base, kind === PREDICTED, tick), false)
    } else if (kind === WHOLE) this.readSpawn(reader, slot, tick, held)
    else {
      const isHidden = kind === HIDDEN && readVarint(reader, false) === held?.entity.id
      if (!held || tick > held.current.tick) this.remove(slot, tick, isHidden ? 'hidden' : 'despawned')
    }
  }

  private readSpawn(reader: BitReader, slot: number, tick: number, held: Replica | undefined): void {
    if (held && tick < held.oldestTick) throw TOO_LATE
    const id = readVarint(reader, false)
    const type = reader.take(this.layout.typeBits)
    const component = this.layout.components[type] ?? violation(reader, `no component has the code ${type}`)
    const state = readWhole(reader, takeFlag(reader) ? component.owner : component.others, tick)
    if (held?.entity.id === id && held.layout === component) return this.stage(slot, held, state, false)
    if (this.store.entities.has(id) || (held && tick < held.current.tick)) {
      violation(reader, `entity ${id} is out of its place`)
    }
    // A slot is only ever taken over from an entity that was despawned.
    if (held) this.remove(slot, tick, 'despawned')
    this.stage(slot, new Replica(id, component, state), state, true)
  }

  private remove(slot: number, tick: number, reason: RemovalReason): void {
    this.removals.push({ slot, reason })
    this.removalTick = Math.max(this.removalTick, tick)
  }

  /** Works out the values that differ from what the game sees. A state that came late is only a baseline. */
  private stage(slot: number, replica: Replica, state: State, isNew: boolean): void {
    const first = this.fields.length
    const { current } = replica
    if (isNew || state.tick > current.tick) {
      const isSameAudience = !isNew && state.audience === current.audience
      const { fields } = state.audience
      for (let at = 0; at < fields.length; at++) {
        const field = fields[at]!
        const wasHeld = isSameAudience || (!isNew && field.source.target === 'all')
        if (!wasHeld || differs(field, state, current)) this.set(field, this.valueOf(field, state))
      }
      if (!isNew && !isSameAudience) {
        for (const field of current.audience.fields) if (field.source.target !== 'all') this.set(field, LOST)
      }
    }
    this.updates.push({ slot, replica, state, isNew, first, end: this.fields.length })
  }

  private set(field: FieldLayout, value: unknown): void {
    this.fields.push(field)
    this.values.push(value)
  }

  private valueOf(field: FieldLayout, { audience, lanes, values }: State): unknown {
    if (!field.isLaned) return values[field.index]
    try {
      return this.lanes.valueOf(field, audience.widths, lanes)
    } catch (thrown) {
      throw within(thrown, field.source.key)
    }
  }
}

function differs({ isLaned, firstLane, endLane, index, codec }: FieldLayout, a: State, b: State): boolean {
  if (isLaned) return lanesDiffer(a.lanes, b.lanes, firstLane, endLane)
  return a.values !== b.values && !codec.areSame(a.values[index], b.values[index])
}
