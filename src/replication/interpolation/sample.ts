import { NO_REST } from '../world/client/staging.js'
import type { Packet } from './arrivals.js'

/**
 * If packets do not say when an entity began to move, it is assumed to have kept moving through a gap of up to this
 * many times the previous gap.
 */
const MAX_GAP_GROWTH = 4

/** An entity's state at one tick, and what its packet said about when the change began. */
export interface Sample {
  readonly tick: number
  readonly state: object
  readonly owned: boolean
  /** None for a connection's first state of the entity. */
  readonly packet: Packet | undefined
  /** In a delta of a packet that is not prompt: the ticks since it began to change, or `NO_REST`. */
  readonly onset: number | undefined
}

/**
 * The tick at which an entity starts to move from one sample towards the next. When in doubt the answer is the later
 * one, since motion must never show before it happened.
 *
 * `pace` is how many ticks its motion to `from` took, or 0 if it was at rest. `before` is the sample before `from`.
 */
export function departureOf(
  from: Sample,
  { tick, packet, onset }: Sample,
  pace = 0,
  before?: Sample,
): number {
  const lastMoment = tick - 1
  if (from.tick >= lastMoment) return from.tick
  if (onset !== undefined && onset !== NO_REST) return Math.max(from.tick, lastMoment - onset)
  // An `always` field gets records at rest too, and the wire counts those as changes.
  if (before && areAlike(before.state, from.state)) return lastMoment
  if (packet?.isPrompt)
    return packet.tick === tick && packet.arrivals.mayLackAllSince(from.tick, packet) ? from.tick : lastMoment
  if (tick - from.tick <= MAX_GAP_GROWTH * pace) return from.tick
  if (onset === undefined) return lastMoment
  // It has been moving since its last record, but that record may be one that was lost.
  return Math.max(from.tick, packet!.arrivals.lastGapBefore(packet!) - 1)
}

/** The last tick at which an entity is known to have still been in the state `from`. */
export function lastKnownAt(from: Sample, { packet, onset }: Sample, departure: number): number {
  if (!packet) return from.tick
  const isTold = packet.isPrompt || (onset ?? NO_REST) !== NO_REST
  if (isTold && packet.arrivals.lastGapBefore(packet) <= from.tick) return departure
  return Math.max(from.tick, Math.min(packet.completeTick, departure))
}

function areAlike(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false
  const [early, late] = [partsOf(a), partsOf(b)]
  return early.length === late.length && early.every((part, at) => areAlike(part, late[at]))
}

function partsOf(value: object): unknown[] {
  return Symbol.iterator in value ? [...(value as Iterable<unknown>)] : Object.values(value)
}
