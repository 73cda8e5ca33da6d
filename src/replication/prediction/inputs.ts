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
/** A seen tick travels in these parts of a tick, which is finer than any position's step. */
export const TICK_PARTS = 65_536
/** A seen tick wraps at this, so that its parts stay a safe integer. */
const TICK_PERIOD = 2 ** 32
/** Inputs that have waited this many ticks for a socket are not worth applying. */
const MAX_AGE = 64

/** Consecutive inputs for one entity. */
export interface InputBatch {
  readonly entity: number
  /** The sequence number of the first, from 1. */
  readonly first: number
  /** How many before it the client still counts on. It has given up on any older ones. */
  readonly older: number
  /** Of the first, in `TICK_PARTS`. */
  readonly seenAt: number
  /** `drift` is by how much more than a tick the seen tick has moved on since the input before. */
  readonly items: readonly { readonly drift: number; readonly input: unknown }[]
}

/** A seen tick as it travels. */
export function partsOfTick(tick: number): number {
  return Math.round((Math.max(tick, 0) % TICK_PERIOD) * TICK_PARTS)
}

/** Of the ticks that travel as `parts`, the nearest to `now`. */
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
