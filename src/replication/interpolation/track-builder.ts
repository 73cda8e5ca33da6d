import { OWNER } from '../components/audience.js'
import type { ReceivedMessage } from '../connection/messages.js'
import type { Header } from '../connection/sequencer.js'
import type { Mirror } from '../world/client/mirror.js'
import type { Replica } from '../world/client/replica.js'
import { NO_BLOCKS } from '../world/row-pool.js'
import { readState } from '../world/state-reader.js'
import { Arrivals, type Packet } from './arrivals.js'
import { PacketClock } from './clock.js'
import type { Delay } from './delay.js'
import { Handover } from './handover.js'
import { departureOf, type Sample } from './sample.js'
import { Timeline } from './timeline.js'
import { Track, type TrackType } from './track.js'

/**
 * Turns a client's packets into a track of states for each entity, and a timeline of events. It never calls the game's
 * listeners.
 */
export class TrackBuilder {
  readonly timeline = new Timeline()
  /** A new one whenever the server's ticks start again. */
  clock = new PacketClock()
  arrivals = new Arrivals()
  handover: Handover | undefined = undefined
  /** By id: those that this connection has spawned and not removed. */
  private live = new Map<number, Track>()
  /** The tracks of removed entities, for states that arrive after the removal. */
  private readonly removed = new WeakMap<Replica, Track>()

  constructor(
    private readonly kinds: ReadonlyMap<string, TrackType>,
    private readonly delay: Delay,
    private mirror: Mirror | undefined,
  ) {
    if (!mirror) return
    const { numbers, replicas, tick } = mirror.store
    this.clock.observe(tick)
    for (const number of numbers.values()) {
      const replica = replicas[number]!
      if (replica.entity) this.begin(replica, sampleOf(replica, replica.shown))
    }
  }

  record(mirror: Mirror, header: Header, messages: readonly ReceivedMessage[]): void {
    if (mirror !== this.mirror) this.follow(mirror, header.tick)
    this.clock.observe(header.tick)
    if (header.hasContent) this.recordStates(mirror, this.arrivals.add(header, mirror.records.isPrompt))
    for (const [number, { removal }] of mirror.staging.lifecycles) {
      const replica = mirror.store.replicas[number]
      if (!removal || replica?.removedAt !== removal.tick) continue
      const track = this.live.get(replica.id)
      if (!track) continue
      this.live.delete(replica.id)
      this.removed.set(replica, track)
      this.timeline.at(removal.tick).removals.push([track, removal.reason])
    }
    for (const message of messages)
      if (!message.issue && message.call === undefined)
        this.timeline.at(message.tick).messages.push([message.type.index, message.value])
  }

  private recordStates({ staging }: Mirror, packet: Packet): void {
    const { delay } = this
    const lateness = this.clock.now - packet.tick
    for (let at = 0; at < staging.count; at++) {
      const replica = staging.replicas[at]!
      const row = staging.rows[at]!
      const track =
        (replica.removedAt < Infinity ? this.removed.get(replica) : undefined) ?? this.live.get(replica.id)
      if (!track) {
        // A replica has no entity while its codec refuses one of its values.
        if (replica.entity) this.begin(replica, sampleOf(replica, row, replica.entity.state))
        continue
      }
      const before = track.sampleBy(replica.schema.rows.ticks[row]!)
      const sample = sampleOf(replica, row, before.state, packet, staging.onsets?.[at])
      if (sample.tick < track.firstTick && track.stage === 'coming')
        this.timeline.at(sample.tick).spawns.push(track)
      if (delay.adapts && before.tick < sample.tick)
        delay.note(lateness, sample.tick - departureOf(before, sample))
      track.record(sample)
    }
  }

  private begin({ id, schema, since }: Replica, sample: Sample): void {
    const kind = this.kinds.get(schema.component.name)!
    let track = this.handover?.claim(id, kind, since, sample.tick)
    if (track) track.record(sample)
    else this.timeline.at(sample.tick).spawns.push((track = new Track(id, kind, sample)))
    this.live.set(id, track)
  }

  private follow(mirror: Mirror, tick: number): void {
    const { timeline, handover, live } = this
    const isRestart = tick < this.clock.newest
    if (isRestart) {
      timeline.expire()
      this.clock = new PacketClock()
    }
    const isUnfinished = handover !== undefined && handover.tracks.size > 0
    handover?.tracks.forEach((track, id) => live.set(id, track))
    if (isRestart) for (const track of live.values()) track.finish()
    const hasOtherIds = isRestart || (isUnfinished && handover.isRestart)
    this.handover = new Handover(live, timeline, tick, hasOtherIds, mirror.store.isReliable)
    this.live = new Map()
    this.arrivals = new Arrivals()
    this.mirror = mirror
  }
}

/** Makes a sample from a row. A field whose codec refuses its value takes the value in `otherwise`. */
function sampleOf(
  replica: Replica,
  row: number,
  otherwise?: object,
  packet?: Packet,
  onset?: number,
): Sample {
  const { rows, record } = replica.schema
  // A shallow copy will do, since a client replaces a field's value and never mutates it.
  const state =
    replica.entity && replica.shown === row
      ? { ...replica.entity.state }
      : readState(
          record.fields,
          rows.cells,
          row * rows.stride,
          rows.blocks[row] ?? NO_BLOCKS,
          otherwise as Record<string, unknown> | undefined,
        )
  return { tick: rows.ticks[row]!, state, owned: (record.audience & OWNER) !== 0, packet, onset }
}
