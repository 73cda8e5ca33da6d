import { demand } from '../../../bits/fault.js'
import { varuint } from '../../../codecs/integers.js'
import { entriesOf } from '../../../combinators/shape.js'
import type { Codec } from '../../../runtime/codec.js'
import { makeCodec } from '../../../runtime/make.js'
import type { VarintNode } from '../../../schema/node.js'
import { fieldsOfComponent, type AnyComponent } from '../../components/definition.js'
import { CALLS, messagesOf, type MessageShape } from '../../connection/message-types.js'
import type { RequestType } from '../../requests/api.js'
import { endsOfRequest } from '../../requests/ends.js'
import { describeNode, fingerprintOf } from '../../versioning/layout.js'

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
  /**
   * A hash of every name, range and policy, as 16 hex digits. The handshake compares it. It cannot see inside `bind`,
   * `custom` or other functions.
   */
  readonly fingerprint: string
}

/** The names of a protocol's types of entity. */
export type EntityType<P extends Protocol> = keyof P['components'] & string

type NoMessages = Record<never, never>

/**
 * Declares a world that also has requests, which a client asks and the server answers.
 *
 * @example protocol({ components, requests: { buy: request(ItemId, Receipt) } })
 */
export function protocol<
  Components extends Readonly<Record<string, AnyComponent>>,
  Requests extends Readonly<Record<string, RequestType>>,
  ToServer extends MessageShape = NoMessages,
  ToClient extends MessageShape = NoMessages,
>(definition: {
  readonly components: Components
  readonly toServer?: ToServer
  readonly toClient?: ToClient
  readonly requests: Requests
}): Protocol<Components, ToServer, ToClient> & { readonly requests: Requests }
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
}): Protocol<Components, ToServer, ToClient>
export function protocol(definition: {
  readonly components: Protocol['components']
  readonly toServer?: MessageShape
  readonly toClient?: MessageShape
  readonly requests?: Readonly<Record<string, RequestType>>
}): Protocol {
  for (const [name] of entriesOf<unknown>(definition, 'protocol')) {
    const isKnown = ['components', 'toServer', 'toClient', 'requests'].includes(name)
    demand(isKnown, 'protocol', `expected components, toServer, toClient or requests, got ${name}`)
  }
  const { components, requests, toServer: up = {}, toClient: down = {} } = definition
  const declared = requests === undefined ? [] : entriesOf(requests, 'protocol')
  const withCalls = (shape: MessageShape, half: keyof RequestType): MessageShape => {
    const messages = Object.fromEntries(entriesOf(shape, 'protocol'))
    const calls = declared.map(([name, given]) => {
      demand(endsOfRequest(given), 'protocol', `${name}: expected the result of request()`)
      demand(
        !Object.hasOwn(messages, name),
        'protocol',
        `${name}: a request and a message cannot share a name`,
      )
      return [name, given[half]]
    })
    return Object.freeze(
      calls.length > 0 ? Object.defineProperty(messages, CALLS, { value: calls }) : messages,
    )
  }
  const [toServer, toClient] = [withCalls(up, 'request'), withCalls(down, 'response')]
  for (const { name, isInput } of messagesOf(toClient))
    demand(!isInput, 'protocol', `${name}: inputs go to the server`)
  const describeMessages = (shape: MessageShape): string[] =>
    messagesOf(shape).map(({ name, node, isReliable, isInput, isCall }) =>
      fingerprintOf({
        name,
        isReliable,
        ...(isInput && { isInput }),
        ...(isCall && { isCall }),
        layout: describeNode(node, Infinity),
      }),
    )
  const fingerprint = fingerprintOf({
    components: entriesOf(components, 'protocol').map(([name, component]) => ({
      name,
      // Priority is left out, since only the server uses it.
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
    toServer,
    toClient,
    ...(requests && { requests: Object.freeze({ ...requests }) }),
    fingerprint,
  })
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
