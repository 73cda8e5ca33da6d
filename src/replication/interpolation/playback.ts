import { demand, show } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { ComponentState } from '../components/definition.js'
import type { Client, ClientEntity } from '../world/api/client.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import type { AnyBlend, Blend } from './blend.js'
import { PlaybackClock } from './clock.js'
import { interpolator } from './interpolator.js'
import { Track } from './track.js'

/** Settings for {@link createPlayback}. */
export interface PlaybackOptions<P extends Protocol = Protocol> {
  /** How many ticks to stay behind the packets. More rides out longer gaps, and shows things later. Default: 2. */
  readonly delay?: number | undefined
  /** Other blends for some types of entity. Default: each component's `interpolator`. */
  readonly blends?:
    { readonly [Type in EntityType<P>]?: Blend<ComponentState<P['components'][Type]>> } | undefined
}

/** A client's world, a little in the past, at any time between ticks. */
export interface Playback<P extends Protocol = Protocol> {
  /** The entities as of `tick`. Each stays the same object, and `advance` replaces its `state`. */
  readonly entities: ReadonlyMap<number, ClientEntity<P>>
  /** The server's tick that is shown, with its fraction. `-Infinity` before the first packet. */
  readonly tick: number
  /** Moves on by the time since the last frame, in ticks, and updates `entities`. */
  readonly advance: (ticks: number) => void
  /** Stops following the client. */
  readonly stop: () => void
}

/**
 * Records what a client receives, and plays it back smoothly for rendering. Spawns and removals are delayed
 * along with the motion. When packets stop, entities wait at their last state.
 *
 * @example
 * const playback = createPlayback(client, { delay: 3 })
 * playback.advance(secondsSinceLastFrame * TICKS_A_SECOND)
 * for (const entity of playback.entities.values()) draw(entity)
 */
export function createPlayback<P extends Protocol>(
  client: Client<P>,
  options?: PlaybackOptions<NoInfer<P>>,
): Playback<P>
export function createPlayback(client: Client, { delay = 2, blends = {} }: PlaybackOptions = {}): Playback {
  checkSpelling(arguments[1], 'createPlayback', ['delay', 'blends'])
  demand(client?.onPacket, 'createPlayback', `expected a client, got ${show(client)}`)
  checkTicks(delay, 'createPlayback', 'delay')
  const blendOf = blendsOf(client.protocol, blends)
  const clock = new PlaybackClock(delay)
  const live = new Map<number, Track>()
  /** Removed, but still shown until the clock gets there. */
  const leaving: Track[] = []
  /** When `leaving` was last checked, and how many stayed. Many packets can come from one tick. */
  let checked = { time: NaN, tick: NaN, count: 0 }
  const entities = new Map<number, Track['shown']>()

  function spawn(entity: ClientEntity): void {
    live.set(entity.id, new Track(entity as Track['shown'], entity.tick, blendOf.get(entity.type)!))
  }

  function remove({ id }: ClientEntity): void {
    const track = live.get(id)
    if (!track) return
    live.delete(id)
    track.removedAt = client.tick
    leaving.push(track)
  }

  // This also runs for packets, so that nothing piles up in a hidden tab, which gets no frames.
  function dropLeavers(): void {
    const [time, tick] = [clock.time, client.tick]
    for (const track of leaving.splice(time === checked.time && tick === checked.tick ? checked.count : 0)) {
      const { removedAt, shown } = track
      if (removedAt > time && removedAt <= tick) leaving.push(track)
      else if (entities.get(shown.id) === shown) entities.delete(shown.id)
    }
    checked = { time, tick, count: leaving.length }
  }

  const stops = [...blendOf.keys()].flatMap((type) => [
    client.onSpawn(type, spawn),
    client.onChange(type, (entity) => live.get(entity.id)?.record(entity as Track['shown'], clock.time)),
    client.onRemove(type, remove),
  ])
  stops.push(
    client.onPacket((tick) => {
      clock.observe(tick)
      dropLeavers()
    }),
  )
  client.entities.forEach(spawn)
  if (client.tick > 0) clock.observe(client.tick)

  return {
    entities: entities as Playback['entities'],
    get tick() {
      return clock.time
    },
    advance(ticks) {
      checkTicks(ticks, 'advance', 'the time')
      clock.advance(ticks)
      dropLeavers()
      for (const track of [...leaving, ...live.values()]) {
        if (track.firstTick > clock.time) continue
        track.show(clock.time)
        entities.set(track.shown.id, track.shown)
      }
    },
    stop: () => stops.forEach((stop) => stop()),
  }
}

function blendsOf({ components }: Protocol, given: object): Map<string, AnyBlend> {
  const blends = new Map(
    Object.entries(components).map(([type, each]) => [type, interpolator(each) as AnyBlend]),
  )
  for (const [type, blend] of Object.entries(given) as [string, AnyBlend][]) {
    demand(blends.has(type), 'createPlayback', `there is no type of entity ${show(type)}`)
    demand(typeof blend === 'function', 'createPlayback', `the blend for ${type} must be a function`)
    blends.set(type, blend)
  }
  return blends
}

function checkTicks(ticks: number, caller: string, name: string): void {
  demand(Number.isFinite(ticks) && ticks >= 0, caller, `${name} must be 0 or more ticks, got ${show(ticks)}`)
}
