import type { CodecIssue } from '../../../bits/issue.js'
import type { Either } from '../../../runtime/either.js'
import type { ComponentState } from '../../components/definition.js'
import type { CloseCause, Endpoint } from '../../connection/api.js'
import type { MessageValue } from '../../connection/message-types.js'
import type {
  RequestFailure,
  RequestOptions,
  RequestsOf,
  RequestValue,
  ResponseValue,
} from '../../requests/api.js'
import type { EntityType, Protocol } from './protocol.js'

/**
 * An entity on a client. Testing `type` narrows `state`. The entity and its `state` stay the same objects, and
 * a field that changes gets a new value: old values are never mutated. What you do to one affects no later update.
 */
export type ClientEntity<P extends Protocol = Protocol, Types extends EntityType<P> = EntityType<P>> = {
  [Type in Types]: {
    readonly id: number
    readonly type: Type
    readonly state: Readonly<ComponentState<P['components'][Type]>>
    readonly owned: boolean
    /** The server's tick at which the entity had this state. */
    readonly tick: number
  }
}[Types]

/** Why an entity left. On `'reconnected'` all leave, and those that still exist are spawned again. */
export type RemovalReason = 'despawned' | 'hidden' | 'reconnected'

/** What a client knows of a message besides its value. */
export interface MessageInfo {
  /**
   * The first server tick whose state includes the message's effects. It is the tick after the message was sent,
   * however late it arrives.
   */
  readonly tick: number
}

/**
 * A copy of what the server lets one client see. Once a packet is committed, listeners run in this order:
 * removals, spawns, changes, messages, issues, then `onPacket`. Each `on…` gives a function that stops listening.
 */
export interface Client<P extends Protocol = Protocol> extends Endpoint<P['toServer']> {
  readonly protocol: P
  /** What the client holds now, by id. */
  readonly entities: ReadonlyMap<number, ClientEntity<P>>
  /** The newest of the server's ticks that a packet has come from. 0 before the first. */
  readonly tick: number
  /** Runs when an entity is created or comes into view. */
  onSpawn<Type extends EntityType<P>>(
    type: Type,
    listener: (entity: ClientEntity<P, Type>) => void,
  ): () => void
  /** `changed` names the fields that differ, were gained or were lost. It is empty if only `owned` changed. */
  onChange<Type extends EntityType<P>>(
    type: Type,
    listener: (
      entity: ClientEntity<P, Type>,
      changed: readonly (keyof ComponentState<P['components'][Type]>)[],
    ) => void,
  ): () => void
  /** Runs when an entity has left `entities`, with the state that it had last. */
  onRemove<Type extends EntityType<P>>(
    type: Type,
    listener: (entity: ClientEntity<P, Type>, reason: RemovalReason) => void,
  ): () => void
  /**
   * Runs for each message of this name from the server. Only a listener that declares two parameters, neither with a
   * default nor as a rest, is given `info`. So `console.log` and a list's `push` get the value alone.
   */
  onMessage<Name extends keyof P['toClient'] & string>(
    name: Name,
    listener: (value: MessageValue<P['toClient'][Name]>, info: MessageInfo) => void,
  ): () => void
  /** Runs for each message of this name from the server. */
  onMessage<Name extends keyof P['toClient'] & string>(
    name: Name,
    // eslint-disable-next-line @typescript-eslint/unified-signatures -- The released signature stays as it is pinned.
    listener: (value: MessageValue<P['toClient'][Name]>) => void,
  ): () => void
  /**
   * Runs for a value that arrived whole but that its codec refused, as `refine` does. A message is dropped, a field keeps
   * its last value, and a new entity waits for a good one. `path` starts with the name of the message or the field, and
   * `entity` is the id of the field's entity.
   */
  onIssue(listener: (issue: CodecIssue & { readonly entity?: number }) => void): () => void
  /** Runs when the client starts to follow a link, before that packet's other listeners. */
  onConnect(listener: () => void): () => void
  /** Runs when a connection ends, and when an attempt at one times out. */
  onDisconnect(listener: (cause: CloseCause) => void): () => void
  /**
   * Sends a request to the server, in order with the reliable messages. The promise never rejects: it resolves to the
   * answer, or to the reason why there is none. With no connection, the request waits for one until it times out.
   */
  request<Name extends keyof RequestsOf<P> & string>(
    name: Name,
    value: RequestValue<RequestsOf<P>[Name]>,
    options?: RequestOptions,
  ): Promise<Either<RequestFailure, ResponseValue<RequestsOf<P>[Name]>>>
  /** Runs last for every accepted packet, with the client's `tick`. */
  onPacket(listener: (tick: number) => void): () => void
  /**
   * Drops the connection. The client then connects to the next link that it gets a packet from, on any server, and
   * keeps its entities until then. Queued messages are dropped, and later ones wait for the new link. `attachWebSocket`
   * calls this for you.
   */
  disconnect(): void
}
