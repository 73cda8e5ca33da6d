import { demand } from '../../../bits/fault.js'
import { varuint } from '../../../codecs/integers.js'
import { entriesOf } from '../../../combinators/shape.js'
import type { AnyCodec, Codec, Infer } from '../../../runtime/codec.js'
import { makeCodec, nodeOf } from '../../../runtime/make.js'
import { noOptions } from '../../../runtime/options.js'
import { NEEDS_SPACE } from '../../../runtime/space.js'
import { hasFreePointer } from '../../../schema/children.js'
import type { Node, VarintNode } from '../../../schema/node.js'
import { fieldsOfComponent, type AnyComponent } from '../../components/definition.js'
import { describeNode, fingerprintOf } from '../../versioning/layout.js'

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

/** What a server and its clients agree on. Without type arguments, it stands for any protocol. */
export interface Protocol<
  Components extends Readonly<Record<string, AnyComponent>> = Readonly<Record<string, AnyComponent>>,
  ToServer extends MessageShape = MessageShape,
  ToClient extends MessageShape = MessageShape,
> {
  /** The types of entity, by name. */
  readonly components: Components
  readonly toServer: ToServer
  readonly toClient: ToClient
  /** 16 hex digits that stand for every name, range and policy. The handshake compares them. */
  readonly fingerprint: string
}

/** The names of a protocol's types of entity. */
export type EntityType<P extends Protocol> = keyof P['components'] & string

type NoMessages = Record<never, never>

/**
 * Declares a world: its types of entity, and the messages in each direction. Order counts.
 *
 * @example
 * const Game = protocol({
 *   components: { player: Player },
 *   toServer: { chat: string(), input: unreliable(Input) },
 *   toClient: { chat: string() },
 * })
 */
export function protocol<
  Components extends Readonly<Record<string, AnyComponent>>,
  ToServer extends MessageShape = NoMessages,
  ToClient extends MessageShape = NoMessages,
>(definition: {
  readonly components: Components
  readonly toServer?: ToServer
  readonly toClient?: ToClient
}): Protocol<Components, ToServer, ToClient> {
  for (const [name] of entriesOf<unknown>(definition, 'protocol')) {
    const isKnown = ['components', 'toServer', 'toClient'].includes(name)
    demand(isKnown, 'protocol', `expected components, toServer or toClient, got ${name}`)
  }
  const { components, toServer = {} as ToServer, toClient = {} as ToClient } = definition
  const describeMessages = (shape: MessageShape): string[] =>
    messagesOf(shape).map(({ name, node, isReliable }) =>
      fingerprintOf({ name, isReliable, layout: describeNode(node, Infinity) }),
    )
  const fingerprint = fingerprintOf({
    components: entriesOf(components, 'protocol').map(([name, component]) => ({
      name,
      // Priority is the server's own business.
      fields: fieldsOfComponent(component, 'protocol', name).map(({ key, condition, target, node }) => ({
        key,
        condition,
        target,
        layout: describeNode(node, Infinity),
      })),
    })),
    toServer: describeMessages(toServer),
    toClient: describeMessages(toClient),
  })
  return Object.freeze({
    components: Object.freeze({ ...components }),
    toServer: Object.freeze({ ...toServer }),
    toClient: Object.freeze({ ...toClient }),
    fingerprint,
  })
}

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

/**
 * A reference to an entity, as the id that `spawn` gave: 8 bits up to 127, 16 up to 16,383. No id is ever used
 * twice, and none is 0. `client.entities.get(id)` is `undefined` for as long as the target is not there.
 *
 * @example const Missile = component({ target: onChange(optional(entityId)) })
 */
export const entityId: Codec<number> = /* @__PURE__ */ makeCodec(/* @__PURE__ */ entityIdNode())

function entityIdNode(): VarintNode {
  return { ...(varuint.node as VarintNode), identifies: 'entity' }
}

/** @internal */
export interface MessageType {
  readonly name: string
  readonly node: Node
  readonly isReliable: boolean
}

/** @internal */
export function messagesOf(shape: MessageShape): MessageType[] {
  return entriesOf(shape, 'protocol').map(([name, given]) => {
    const codec = (given as Partial<UnreliableMessage> | undefined)?.unreliable
    const node = nodeOf(codec ?? (given as AnyCodec), 'protocol', name)
    demand(!hasFreePointer(node), 'protocol', `${name}: ${NEEDS_SPACE}`)
    return { name, node, isReliable: !codec }
  })
}
