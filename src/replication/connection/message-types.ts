import { demand, demandInteger } from '../../bits/fault.js'
import { entriesOf } from '../../combinators/shape.js'
import type { AnyCodec, Infer } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { knownOptions } from '../../runtime/options.js'
import { NEEDS_SPACE } from '../../runtime/space.js'
import { hasFreePointer } from '../../schema/children.js'
import type { Node } from '../../schema/node.js'

/** What `codecs.map(unreliable)` passes. It is ignored. */
type MapIndex = number

/** A message that is sent once, and may be lost or overtaken. See {@link unreliable}. */
export interface UnreliableMessage<C extends AnyCodec = AnyCodec> {
  /** The codec of its values. */
  readonly unreliable: C
  /** How many ticks it may wait to be sent. Only there if it has a limit. */
  readonly maxAge?: number | undefined
}

/** Messages by name. A bare codec is delivered once and in order. */
export interface MessageShape {
  readonly [name: string]: AnyCodec | UnreliableMessage
}

/** The type of a message's values. */
export type MessageValue<M> =
  M extends UnreliableMessage<infer C> ? Infer<C> : M extends AnyCodec ? Infer<M> : never

/**
 * Marks a message that is not worth sending again, such as this frame's input. It arrives at most once.
 * With `maxAge`, it is dropped once it has waited more than that many ticks to be sent.
 *
 * @example protocol({ components, toServer: { input: unreliable(Input, { maxAge: 15 }) } })
 */
export function unreliable<C extends AnyCodec>(
  codec: C,
  options?: { readonly maxAge?: number | undefined } | MapIndex,
): UnreliableMessage<C> {
  nodeOf(codec, 'unreliable')
  const { maxAge } =
    typeof options === 'object' && options ? knownOptions(options, 'unreliable', ['maxAge']) : {}
  if (maxAge === undefined) return Object.freeze({ unreliable: codec })
  demandInteger('unreliable', 'maxAge', maxAge, 1)
  return Object.freeze({ unreliable: codec, maxAge })
}

/** @internal */
export interface MessageType {
  readonly name: string
  readonly node: Node
  readonly isReliable: boolean
  /** It carries a player's inputs, which an entity's record acknowledges. */
  readonly isInput: boolean
  /** It is a request, or the answer to one. */
  readonly isCall: boolean
  /** How many ticks it may wait to be sent. Only the sender uses it, so it is not part of the fingerprint. */
  readonly maxAge: number
}

/**
 * @internal The hidden key under which `toServer` holds the codecs of requests, and `toClient` those of their answers.
 */
export const CALLS = /* @__PURE__ */ Symbol.for('bitloom.calls')

/** @internal */
export function messagesOf(shape: MessageShape): MessageType[] {
  const own = entriesOf(shape, 'protocol')
  const calls = (shape as { [CALLS]?: typeof own })[CALLS] ?? []
  return [...own, ...calls].map(([name, given], index) => {
    const codec = (given as Partial<UnreliableMessage> | undefined)?.unreliable
    const maxAge = (codec && (given as UnreliableMessage).maxAge) ?? Infinity
    if (maxAge !== Infinity) demandInteger('protocol', `${name}: maxAge`, maxAge, 1)
    const node = nodeOf(codec ?? (given as AnyCodec), 'protocol', name)
    demand(!hasFreePointer(node), 'protocol', `${name}: ${NEEDS_SPACE}`)
    return {
      name,
      node,
      isReliable: !codec,
      isInput: codec !== undefined && 'input' in given,
      isCall: index >= own.length,
      maxAge,
    }
  })
}
