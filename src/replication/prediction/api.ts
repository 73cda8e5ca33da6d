import type { AnyCodec, Codec, Infer } from '../../runtime/codec.js'
import type { ComponentState, ComponentValue } from '../components/definition.js'
import type { UnreliableMessage } from '../connection/message-types.js'
import type { Blend } from '../interpolation/blend.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'

/** A message that carries a player's inputs. See {@link inputs}. */
export interface InputMessage<C extends AnyCodec = AnyCodec> extends UnreliableMessage<Codec<unknown>> {
  /** The codec of one input. */
  readonly input: C
}

/** The names of a protocol's messages that carry inputs. */
export type InputName<P extends Protocol> = {
  [Name in keyof P['toServer'] & string]: P['toServer'][Name] extends InputMessage ? Name : never
}[keyof P['toServer'] & string]

/** The type of one input of such a message. */
export type InputValue<M> = M extends InputMessage<infer C> ? Infer<C> : never

/** An entity's state as its owner holds it, who is sent the `ownerOnly` fields. */
export type OwnedState<P extends Protocol, Type extends EntityType<P>> = ComponentValue<P['components'][Type]>

/** What {@link predicted} takes. */
export interface PredictionDefinition<
  P extends Protocol,
  Type extends EntityType<P>,
  Name extends InputName<P>,
> {
  /** The type of entity that the inputs move. */
  readonly type: Type
  /** The message that carries them. */
  readonly input: Name
  /** The fields that `step` may change. */
  readonly fields: readonly (keyof OwnedState<P, Type> & string)[]
  /** Changes the state by one tick of input. It must depend on its arguments alone, and may run many times. */
  readonly step: (state: OwnedState<P, Type>, input: InputValue<P['toServer'][Name]>) => void
}

/** How inputs move one type of entity, for both ends. See {@link predicted}. */
export interface PredictionRule<
  P extends Protocol = Protocol,
  Type extends string = string,
  Input = unknown,
> {
  /** The protocol that it was defined for. */
  readonly protocol: P
  /** The type of entity that the inputs move. */
  readonly type: Type
  /** The message that carries them. */
  readonly input: string
  /** The fields that `step` may change. */
  readonly fields: readonly string[]
  /** The `step` of the definition. */
  step(state: never, input: Input): void
}

/** What the server knows of an input besides its value. */
export interface InputInfo {
  /** The tick, with its fraction, that the client was showing. It is the client's claim, which `history.at` clamps. */
  readonly seenAt: number
}

/** Settings for {@link createPrediction}. */
export interface PredictionOptions<State> {
  /** Each input then tells the server which tick the player was looking at. Default: the client's newest. */
  readonly playback?: { readonly shownTick: number } | undefined
  /** The entity to move, where the client owns several of the type. Default: the first that it gets. */
  readonly id?: number | undefined
  /** Over how many inputs `smoothed` absorbs a correction. Default: 6. */
  readonly smoothingTicks?: number | undefined
  /** How `smoothed` blends, such as with `teleports`. Default: the component's `interpolator`. */
  readonly blend?: Blend<State> | undefined
}

/** The client's own entity, ahead of the server by the inputs that are on their way. */
export interface Prediction<State, Input> {
  /** The owned entity with every input applied, or `undefined` while the client has none. Treat it as read-only. */
  readonly state: Readonly<State> | undefined
  /** That entity's id. */
  readonly id: number | undefined
  /** How many inputs the server has not acknowledged. */
  readonly pendingInputs: number
  /**
   * Applies an input at once, and sends it. Call it once a tick. Gives `false`, and does nothing, while there is no
   * entity or no connection. Throws `CodecError` for an input that does not fit.
   */
  push(input: Input): boolean
  /**
   * The state to draw. A correction fades in, instead of showing as a jump. `share` is the part of a tick since the
   * last `push`, for a display that is faster than the ticks. It blends the last two inputs' results, or with `next`,
   * such as the keys now held, moves on towards that input's. Default: 1, the newest.
   */
  smoothed(share?: number, next?: Input): Readonly<State> | undefined
  /** Runs when the server's result was not the one predicted, with `state` after and before. Gives a function that stops listening. */
  onCorrection(listener: (state: Readonly<State>, before: Readonly<State>) => void): () => void
  /** Stops following the client. */
  stop(): void
}

/** Settings for {@link createHistory}. */
export interface HistoryOptions<P extends Protocol = Protocol> {
  /** How far back a client may claim to have seen. Default: 30. */
  readonly ticks?: number | undefined
  /** The types of entity to remember. Default: all. */
  readonly types?: readonly EntityType<P>[] | undefined
  /** Give the same blends as the clients' playbacks use. Default: each component's `interpolator`. */
  readonly blends?:
    { readonly [Type in EntityType<P>]?: Blend<ComponentState<P['components'][Type]>> } | undefined
}

/** The server's recent past, as its clients were shown it. */
export interface WorldHistory<P extends Protocol = Protocol> {
  /**
   * An entity's state at a tick with its fraction, or `undefined` if it did not exist then. The tick is clamped to the
   * history. With `type`, an entity of another gives `undefined` too.
   */
  at<Type extends EntityType<P> = EntityType<P>>(
    id: number,
    seenAt: number,
    type?: Type,
  ): { [Each in Type]: ComponentValue<P['components'][Each]> }[Type] | undefined
  /** Like `at`, for every entity that existed then, by id. Some may have been despawned since. */
  allAt<Type extends EntityType<P> = EntityType<P>>(
    seenAt: number,
    type?: Type,
  ): Map<number, { [Each in Type]: ComponentValue<P['components'][Each]> }[Type]>
  /** Stops following the server. */
  stop(): void
}
