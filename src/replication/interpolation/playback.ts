import { demand, show } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { ComponentState } from '../components/definition.js'
import { ListenerQueue } from '../connection/listeners.js'
import type { MessageValue } from '../connection/message-types.js'
import { named } from '../connection/names.js'
import type { Client, ClientEntity, MessageInfo, RemovalReason } from '../world/api/client.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import { internalsOf, type PacketObserver } from '../world/client/internals.js'
import { layoutOf, type WorldLayout } from '../world/layout.js'
import type { Blend } from './blend.js'
import { Delay } from './delay.js'
import { extrapolating } from './interpolator.js'
import { TrackBuilder } from './track-builder.js'
import { Scene } from './scene.js'
import type { TrackType } from './track.js'
import { blendsOf } from './type-blends.js'

/** Settings for {@link createPlayback}. */
export interface PlaybackOptions<P extends Protocol = Protocol> {
  /** How many ticks to stay behind the packets. More rides out longer gaps, and shows things later. Default: 2. */
  readonly delay?: number | undefined
  /** Lets the delay grow up to this, to cover the jitter, the losses and the spacing of records. Default: `delay`. */
  readonly maxDelay?: number | undefined
  /** How many ticks a moving entity may go on past its newest state while its next is held up. Default: 0. */
  readonly extrapolationTicks?: number | undefined
  /** Other blends for some types of entity. Default: each component's `interpolator`. */
  readonly blends?:
    { readonly [Type in EntityType<P>]?: Blend<ComponentState<P['components'][Type]>> } | undefined
}

/**
 * A client's world, a little in the past, at any time between ticks. Listeners run by tick, and within one in this order:
 * removals, spawns, messages. Each `on…` gives a function that stops listening.
 */
export interface Playback<P extends Protocol = Protocol> {
  /** The entities as of `shownTick`. Each stays the same object, and `advance` replaces its `state` and `tick`. */
  readonly entities: ReadonlyMap<number, ClientEntity<P>>
  /** The playback's clock, in the server's ticks. It runs on when packets stop. `-Infinity` before the first packet. */
  readonly tick: number
  /**
   * The server's tick that `entities` are from, with its fraction. It waits at the newest packet's, and goes back only if
   * the server restarts. `-Infinity` until something is shown.
   */
  readonly shownTick: number
  /** How many ticks the clock is behind the packets now. */
  readonly delay: number
  /** Moves on by the time since the last frame, in ticks, updates `entities`, and runs the listeners. */
  readonly advance: (ticks: number) => void
  /** Runs when an entity has entered `entities`. */
  onSpawn<Type extends EntityType<P>>(
    type: Type,
    listener: (entity: ClientEntity<P, Type>) => void,
  ): () => void
  /** Runs when an entity has left `entities`, with its last state. `'reconnected'` is for one that the new link lacks. */
  onRemove<Type extends EntityType<P>>(
    type: Type,
    listener: (entity: ClientEntity<P, Type>, reason: RemovalReason) => void,
  ): () => void
  /** Runs for each message of this name, when the first tick that holds its effects is shown. */
  onMessage<Name extends keyof P['toClient'] & string>(
    name: Name,
    listener: (value: MessageValue<P['toClient'][Name]>, info: MessageInfo) => void,
  ): () => void
  /** Stops following the client. */
  readonly stop: () => void
}

/**
 * Records what a client receives, and plays it back smoothly for rendering. Spawns, removals and messages are delayed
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
export function createPlayback(client: Client, options: PlaybackOptions = {}): Playback {
  checkSpelling(options, 'createPlayback', ['delay', 'maxDelay', 'extrapolationTicks', 'blends'])
  const { delay: minDelay = 2, maxDelay = minDelay, extrapolationTicks = 0, blends = {} } = options
  const { observers, mirror } = internalsOf(client, 'createPlayback')
  checkTicks(minDelay, 'createPlayback', 'delay')
  checkTicks(maxDelay, 'createPlayback', 'maxDelay')
  checkTicks(extrapolationTicks, 'createPlayback', 'extrapolationTicks')
  demand(maxDelay >= minDelay, 'createPlayback', `maxDelay must be at least the delay, ${minDelay}`)
  const layout = layoutOf(client.protocol, 'createPlayback')
  const delay = new Delay(minDelay, maxDelay)
  const builder = new TrackBuilder(kindsOf(client.protocol, layout, blends), delay, mirror)
  const scene = new Scene(layout)
  const listenerQueue = new ListenerQueue()
  let shownTick = -Infinity
  let shownBy = builder.clock

  const timeNow = (): number => builder.clock.now - delay.ticks
  const indexOf = (type: string, caller: string): number =>
    named(layout.components, type, 'component', caller).index

  function present(): void {
    listenerQueue.run((failures) => {
      const { clock, arrivals, handover, timeline } = builder
      const time = timeNow()
      shownTick = Math.max(clock === shownBy ? shownTick : -Infinity, Math.min(time, clock.newest))
      shownBy = clock
      handover?.review(time, arrivals)
      const { completeTick, isBehind } = arrivals
      const moment = {
        tick: shownTick,
        clock: time,
        completeTick,
        maxExtrapolation: isBehind ? extrapolationTicks : 0,
      }
      // Events are due by the clock, and not by the tick shown: a message sent between ticks may belong to a tick that
      // has no packet.
      scene.show(moment, timeline.take(Math.max(time, shownTick)), failures)
    })
  }

  const observer: PacketObserver = (from, header, messages) => builder.record(from, header, messages)
  observers.add(observer)
  // A hidden tab gets packets but no frames, so packets must keep the buffers short.
  const stopListening = client.onPacket(() => {
    const { clock, timeline } = builder
    if (timeline.hasOverdue || (clock.isPulledByPackets && (clock !== shownBy || timeNow() > shownTick)))
      present()
  })

  return {
    entities: scene.entities as Playback['entities'],
    get tick() {
      return timeNow()
    },
    get shownTick() {
      return shownTick
    },
    get delay() {
      return delay.ticks
    },
    advance(ticks) {
      checkTicks(ticks, 'advance', 'the time')
      builder.clock.advance(ticks, shownTick + delay.ticks)
      delay.advance(ticks)
      present()
    },
    onSpawn: (type, listener) => scene.spawn[indexOf(type, 'onSpawn')]!.add(listener, 'onSpawn'),
    onRemove: (type, listener) => scene.remove[indexOf(type, 'onRemove')]!.add(listener, 'onRemove'),
    onMessage: (name, listener) =>
      scene.message[layout.toClient.named(name, 'onMessage').index]!.add(listener, 'onMessage'),
    stop() {
      observers.delete(observer)
      stopListening()
    },
  }
}

function kindsOf(protocol: Protocol, layout: WorldLayout, given: object): Map<string, TrackType> {
  const blends = blendsOf(protocol, given, 'createPlayback')
  return new Map(
    layout.components.map(({ name: type, index }) => {
      const blend = blends.get(type)!
      return [type, { type, index, blend, extrapolating: extrapolating(blend) }]
    }),
  )
}

function checkTicks(ticks: number, caller: string, name: string): void {
  demand(Number.isFinite(ticks) && ticks >= 0, caller, `${name} must be 0 or more ticks, got ${show(ticks)}`)
}
