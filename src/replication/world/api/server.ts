import type { CodecIssue } from '../../../bits/issue.js'
import type { ComponentValue } from '../../components/definition.js'
import type { CloseCause, Endpoint, EndpointOptions } from '../../connection/api.js'
import type { MessageValue } from '../../connection/message-types.js'
import type { InputInfo, PredictionRule } from '../../prediction/api.js'
import type { RequestsOf, RequestValue, ResponseValue } from '../../requests/api.js'
import type { EntityType, Protocol } from './protocol.js'

/** Settings for `createServer`. */
export interface ServerOptions {
  /**
   * The number of the first connection. A client uses the link with the highest number that it has seen, and asks a
   * link with a lower one to renumber itself. A value that rises with each start, such as `Date.now()`, saves that
   * round trip after a restart. Default: 1.
   */
  readonly firstConnection?: number | undefined
  /**
   * Gets what a request's handler or an `onDisconnect` listener throws, and what `attachWebSocket` catches for a link.
   * An `onError` of that link's adapter goes first. Default: `console.error`.
   */
  readonly onError?: ((error: unknown) => void) | undefined
}

/** Settings for {@link Server.spawn}. */
export interface SpawnOptions {
  /** The id to give it, as when a world is loaded. It must not have been used. Default: one above all so far. */
  readonly id?: number | undefined
  /** The name of the client that is sent `ownerOnly` fields. It need not be connected. */
  readonly owner?: string | undefined
  /** The team whose clients are sent `teamOnly` fields. Default: none. */
  readonly team?: string | undefined
  /** Every client sees it, whatever `show`, `hide` and `setVisible` say. Default: `false`. */
  readonly alwaysVisible?: boolean | undefined
  /** See {@link Server.setDormant}. Default: `false`. */
  readonly dormant?: boolean | undefined
}

/** Settings for {@link Server.connect}. */
export interface LinkOptions extends EndpointOptions {
  /** The most bytes to send between two ticks, at least 64. Default: no limit. */
  readonly bytesPerTick?: number | undefined
  /** What the client sees until `show`, `hide` or `setVisible` says otherwise. Default: `'all'`. */
  readonly visible?: 'all' | 'none' | undefined
  /**
   * Under a budget, multiplies the priority that a waiting entity gains each tick, such as by nearness. It
   * is kept within 0.001 to 1,000, so nothing starves. An answer is kept for up to 16 ticks. Default: 1 for all.
   */
  readonly priority?: ((id: number) => number) | undefined
  /** See {@link Link.setTeam}. Default: none. */
  readonly team?: string | undefined
}

/** A field whose value did not fit or would not decode, and so kept its last good one. `path` starts at the field. */
export interface CaptureIssue extends CodecIssue {
  /** The entity's id. */
  readonly entity: number
  /** The name of its component. */
  readonly type: string
}

/** Where a link's bits went while it was measured. `totalBits` is the sum of all the parts. */
export interface BandwidthReport {
  readonly ticks: number
  readonly packets: number
  readonly totalBits: number
  /** Handshakes, packet headers, acknowledgements, the framing of messages and fragments, and padding. */
  readonly overheadBits: number
  /** One for each of the protocol's components, in its order. */
  readonly components: readonly {
    readonly name: string
    /** Spawns, updates and removals. */
    readonly records: number
    /** What names an entity, its baseline and its changed fields. */
    readonly overheadBits: number
    readonly fields: readonly { readonly name: string; readonly count: number; readonly bits: number }[]
  }[]
  /** One for each message to the client. `bits` includes its code, and counts no repeats. */
  readonly messages: readonly { readonly name: string; readonly count: number; readonly bits: number }[]
}

/** The server's end of one client's connection. Changes of visibility take effect at the next tick. */
export interface Link<P extends Protocol = Protocol> extends Endpoint<P['toClient']> {
  /** The client's name, as given to `connect`. */
  readonly name: string
  /** By `close`, by a timeout, or by a later `connect` with the same name. */
  readonly closed: boolean
  /** Why it closed, or `undefined` while it is open. */
  readonly closeCause: CloseCause | undefined
  /** The client's team, if it has one. */
  readonly team: string | undefined
  /** How many entities have changes that are not sent yet. */
  readonly waitingEntities: number
  /** Lets the client see an entity, which reaches it as a spawn. An id that is gone is ignored. */
  show(id: number): void
  /** Removes an entity from the client's view, with the reason `'hidden'`. An id that is gone is ignored. */
  hide(id: number): void
  /** Shows exactly these entities, and hides all others, later ones included. */
  setVisible(ids: Iterable<number>): void
  /** Whether the entity exists and the client is meant to see it. */
  sees(id: number): boolean
  /**
   * Puts the client on a team. From the next tick on, it is sent the `teamOnly` fields of that team's entities, and of
   * no others.
   */
  setTeam(team: string | undefined): void
  /**
   * Runs the rule's `step` on an entity for each of this client's inputs that is due, and returns how many there were.
   * Call it before each `tick`. It does nothing unless the client owns the entity. The listener runs after each step.
   */
  applyInputs<Input>(
    rule: PredictionRule<Protocol, EntityType<P>, Input>,
    id: number,
    listener?: (input: Input, info: InputInfo) => void,
  ): number
  /** Starts counting bits by component and field, from zero, or stops. Counting slows this link alone. */
  measureBandwidth(on: boolean): void
  /** What has been counted, or `undefined` while counting is off. */
  bandwidth(): BandwidthReport | undefined
  /** Frees the link. It then sends nothing and ignores what it receives. Its client's entities stay. */
  close(): void
  /**
   * For a closed link, a packet that tells its client so, and why. Send it as often as you like, since it may be lost.
   * Gives `undefined` while the link is open.
   */
  disconnectPacket(): Uint8Array<ArrayBuffer> | undefined
}

/** The authority over a world. Spawns, despawns and changes of owner or team take effect at the next tick. */
export interface Server<P extends Protocol = Protocol> {
  readonly protocol: P
  /** How many times `tick` has run. */
  readonly currentTick: number
  /** The open links, by name. */
  readonly links: ReadonlyMap<string, Link<P>>
  /** The live entities, by id. `state` is the game's own object. */
  readonly entities: ReadonlyMap<number, ServerEntity<P>>
  /**
   * Adds an entity and gives its id. The server keeps `state` and reads it on every tick, so go on mutating
   * it. Throws `CodecError` if it does not fit now.
   */
  spawn<Type extends EntityType<P>>(
    type: Type,
    state: ComponentValue<P['components'][Type]>,
    options?: SpawnOptions,
  ): number
  /** Removes an entity, and reads it one last time for its clients. Gives `false` if it was already gone. */
  despawn(id: number): boolean
  /** Hands an entity to another client, or to none. Throws if there is no such entity. */
  setOwner(id: number, owner: string | undefined): void
  /** Moves an entity to another team, or to none. Throws if there is no such entity. */
  setTeam(id: number, team: string | undefined): void
  /**
   * A dormant entity is read at the next tick and then no more, so it costs nothing. Call this again to have
   * it read once more. Throws if there is no such entity.
   */
  setDormant(id: number, dormant: boolean): void
  /** Opens a link, and closes any earlier one of that name. The client's entities follow the next tick. */
  connect(name: string, options: LinkOptions): Link<P>
  /** Captures the state, once for all links, and renews their budgets. Gives the values that did not fit. */
  tick(): readonly CaptureIssue[]
  /** Sends a message on every link, encoding it once. Gives the links whose queues were full. */
  broadcast<Name extends keyof P['toClient'] & string>(
    name: Name,
    value: MessageValue<P['toClient'][Name]>,
  ): Link<P>[]
  /** Listens for a message from any client. Gives a function that stops listening. */
  onMessage<Name extends keyof P['toServer'] & string>(
    name: Name,
    listener: (value: MessageValue<P['toServer'][Name]>, link: Link<P>) => void,
  ): () => void
  /**
   * Listens for a client's messages that arrived whole but that their codec refused, as `refine` does. Such a message
   * is dropped, and the connection goes on. The issue's `path` starts with the message's name.
   */
  onIssue(listener: (issue: CodecIssue, link: Link<P>) => void): () => void
  /** Listens for links whose client has answered, before any of its messages. */
  onConnect(listener: (link: Link<P>) => void): () => void
  /** Listens for links that close, whether or not they had connected. On `'replaced'`, `links` has the new one already. */
  onDisconnect(listener: (link: Link<P>, cause: CloseCause) => void): () => void
  /**
   * Sets the one handler of a request, and gives a function that removes it. If it throws or rejects, the client learns
   * only that it failed, and `onError` gets the exception.
   */
  onRequest<Name extends keyof RequestsOf<P> & string>(
    name: Name,
    handler: (
      value: RequestValue<RequestsOf<P>[Name]>,
      link: Link<P>,
    ) => ResponseValue<RequestsOf<P>[Name]> | PromiseLike<ResponseValue<RequestsOf<P>[Name]>>,
  ): () => void
}

/** An entity on the server. Testing `type` narrows `state`. */
export type ServerEntity<P extends Protocol = Protocol> = {
  [Type in EntityType<P>]: {
    readonly id: number
    readonly type: Type
    readonly state: ComponentValue<P['components'][Type]>
    readonly owner: string | undefined
    /** Only there if it has one. */
    readonly team?: string
  }
}[EntityType<P>]
