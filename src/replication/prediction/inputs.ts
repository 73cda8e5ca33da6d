import { demand } from '../../bits/fault.js'
import { varint, varuint } from '../../codecs/integers.js'
import { array } from '../../combinators/array.js'
import { struct } from '../../combinators/struct.js'
import type { AnyCodec, Codec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { noOptions } from '../../runtime/options.js'
import type { InputMessage } from './api.js'

/** On a lossy link, each message repeats so many unacknowledged inputs. Eight lost none of 12,000 at 10% loss. */
export const MAX_COPIES = 12
/**
 * `seenAt` is sent in fixed point, with this many parts to a tick. That is finer than any position's quantization step.
 */
export const TICK_PARTS = 65_536
/** `seenAt` wraps at this many ticks, so that it stays a safe integer. */
const TICK_PERIOD = 2 ** 32
/** Inputs that have waited this many ticks for a socket are not worth applying. */
const MAX_AGE = 64

/** Consecutive inputs for one entity. */
export interface InputBatch {
  readonly entity: number
  /** The sequence number of the first, from 1. */
  readonly first: number
  /** How many earlier inputs the client still has pending. It has given up on any before those. */
  readonly older: number
  /** The tick that the client was showing at the first input, in `TICK_PARTS`. */
  readonly seenAt: number
  /** `drift` is how far `seenAt` moved since the previous input, minus one tick. */
  readonly items: readonly { readonly drift: number; readonly input: unknown }[]
}

/** Converts `seenAt` to its form on the wire. */
export function partsOfTick(tick: number): number {
  return Math.round((Math.max(tick, 0) % TICK_PERIOD) * TICK_PARTS)
}

/** Converts `seenAt` back, undoing the wrap with the tick nearest to `now`. */
export function tickOfParts(parts: number, now: number): number {
  const tick = parts / TICK_PARTS
  return tick + Math.max(Math.round((now - tick) / TICK_PERIOD), 0) * TICK_PERIOD
}

/**
 * Declares a message of player inputs, which `createPrediction` sends and `link.applyInputs` applies: once each and in
 * order, without waiting for a lost packet to be sent again.
 *
 * @example protocol({ components, toServer: { move: inputs(struct({ left: bool, right: bool })) } })
 */
export function inputs<C extends AnyCodec>(codec: C): InputMessage<C> {
  noOptions('inputs', arguments[1])
  const { extent } = nodeOf(codec, 'inputs')
  demand(!extent.greedy, 'inputs', "an input cannot have the length 'rest', since others follow it")
  const batch = struct({
    entity: varuint,
    first: varuint,
    older: varuint,
    seenAt: varuint,
    items: array(struct({ drift: varint, input: codec as unknown as Codec<unknown> }), {
      maxLength: MAX_COPIES,
    }),
  })
  return Object.freeze({ unreliable: batch as Codec<unknown>, input: codec, maxAge: MAX_AGE })
}
