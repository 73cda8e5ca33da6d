import type { EntityType, Protocol } from '../world/api/protocol.js'

/** What the server knows of an input besides its value. */
export interface InputInfo {
  /** The tick, with its fraction, that the client was showing. It is the client's claim, which `history.at` clamps. */
  readonly seenAt: number
}

/** How inputs move one type of entity, for both ends. See {@link predicted}. */
export interface PredictionRule<
  P extends Protocol = Protocol,
  Type extends EntityType<P> = EntityType<P>,
  Input = unknown,
> {
  readonly protocol: P
  readonly type: Type
  /** The message that carries the inputs. */
  readonly input: string
  /** The fields that `step` may change. */
  readonly fields: readonly string[]
  /** Holds the type of an input. It is never there. */
  readonly inputType?: Input
}
