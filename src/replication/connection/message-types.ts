import { demand } from '../../bits/fault.js'
import { entriesOf } from '../../combinators/shape.js'
import type { AnyCodec, Infer } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { noOptions } from '../../runtime/options.js'
import { NEEDS_SPACE } from '../../runtime/space.js'
import { hasFreePointer } from '../../schema/children.js'
import type { Node } from '../../schema/node.js'

/** A message that is sent once, and may be lost or overtaken. See {@link unreliable}. */
export interface UnreliableMessage<C extends AnyCodec = AnyCodec> {
  /** The codec of its values. */
  readonly unreliable: C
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
 *
 * @example protocol({ components, toServer: { input: unreliable(Input) } })
 */
export function unreliable<C extends AnyCodec>(codec: C): UnreliableMessage<C> {
  noOptions('unreliable', arguments[1])
  nodeOf(codec, 'unreliable')
  return Object.freeze({ unreliable: codec })
}

/** @internal */
export interface MessageType {
  readonly name: string
  readonly node: Node
  readonly isReliable: boolean
  /** It carries a player's inputs, which an entity's record acknowledges. */
  readonly isInput: boolean
}

/** @internal */
export function messagesOf(shape: MessageShape): MessageType[] {
  return entriesOf(shape, 'protocol').map(([name, given]) => {
    const codec = (given as Partial<UnreliableMessage> | undefined)?.unreliable
    const node = nodeOf(codec ?? (given as AnyCodec), 'protocol', name)
    demand(!hasFreePointer(node), 'protocol', `${name}: ${NEEDS_SPACE}`)
    return { name, node, isReliable: !codec, isInput: codec !== undefined && 'input' in given }
  })
}
