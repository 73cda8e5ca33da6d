import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { Either } from '../../runtime/either.js'
import type { ComponentValue } from '../components/definition.js'
import type { MessageShape, MessageValue } from '../connection/message-types.js'
import type { Blend } from '../interpolation/blend.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import type { ServerEntity, ServerOptions } from '../world/api/server.js'

type StateOf<P extends Protocol, Type extends EntityType<P>> = ComponentValue<P['components'][Type]>

type OldCodecsOf<State> = {
  readonly [Key in keyof State]?: readonly { readonly decodeOrThrow: (bytes: BytesLike) => State[Key] }[]
}

/** Settings for `saveWorld`. */
export interface SaveOptions {
  /**
   * The game's newest version. Give it if a `custom` codec or one that `bind` chooses depends on the version, since
   * those cannot be looked into. Default: for each field, the highest version that its codec names.
   */
  readonly version?: number | undefined
}

/** What to do where today's protocol cannot read an old save or replay by itself. Each is used only where needed. */
export interface UpgradeOptions<P extends Protocol = Protocol> {
  /** By type of entity: values for the fields that the file lacks. Each entity gets its own copy. */
  readonly defaults?: { readonly [Type in EntityType<P>]?: Partial<StateOf<P, Type>> } | undefined
  /** By type of entity: the codecs that a field used to have. The first whose layout is the stored one reads it. */
  readonly oldCodecs?: { readonly [Type in EntityType<P>]?: OldCodecsOf<StateOf<P, Type>> } | undefined
  /** The types of entity that may be left out if the protocol no longer has them. */
  readonly dropTypes?: readonly string[] | undefined
  /** By type of entity: the stored fields that may be left out if they are gone, or have another layout. */
  readonly dropFields?: { readonly [Type in EntityType<P>]?: readonly string[] } | undefined
}

/** Settings for `loadWorld`, and for the server that it makes. */
export interface LoadOptions<P extends Protocol = Protocol> extends UpgradeOptions<P>, ServerOptions {}

/** Settings for `createRecorder`. */
export interface RecorderOptions<Messages extends MessageShape = MessageShape> extends SaveOptions {
  /** The messages that `record` takes. Default: the protocol's `toClient`. */
  readonly messages?: Messages | undefined
  /** The fewest ticks between keyframes. Fewer make seeking quicker, and the file larger. Default: 120. */
  readonly keyframeTicks?: number | undefined
}

/** Writes a replay of a server's ticks. */
export interface Recorder<Messages extends MessageShape = MessageShape> {
  /** Adds a message to the next tick. Throws `CodecError` for a value that does not fit. */
  record<Name extends keyof Messages & string>(name: Name, value: MessageValue<Messages[Name]>): void
  /**
   * Gives the bytes since the last call, and forgets them. The pieces, joined in order, are the replay. If an entity
   * was left out because its codec cannot decode here, this or `stop` throws `CodecError` once, and keeps the bytes.
   */
  drain(): Uint8Array<ArrayBuffer>
  /** Ends the replay, and gives its last piece, which is all of it if nothing was drained. */
  stop(): Uint8Array<ArrayBuffer>
}

/** Settings for `openReplay`. */
export interface ReplayOptions<
  P extends Protocol = Protocol,
  Messages extends MessageShape = MessageShape,
> extends UpgradeOptions<P> {
  /** The messages that were recorded. Default: the protocol's `toClient`. */
  readonly messages?: Messages | undefined
  /** The messages that may be left out if they are gone, or have another layout. */
  readonly dropMessages?: readonly string[] | undefined
  /** Other blends for some types of entity. Default: each component's `interpolator`. */
  readonly blends?: { readonly [Type in EntityType<P>]?: Blend<StateOf<P, Type>> } | undefined
}

/** A recorded message. Testing `name` narrows `value`. */
export type ReplayMessage<Messages extends MessageShape = MessageShape> = {
  [Name in keyof Messages & string]: {
    /** The tick that it belongs to. */
    readonly tick: number
    /** Its name among the recorder's messages. */
    readonly name: Name
    /** What was recorded, as its codec rounds it. */
    readonly value: MessageValue<Messages[Name]>
  }
}[keyof Messages & string]

/** A recorded match, at any time from its first tick to its last. */
export interface Replay<P extends Protocol = Protocol, Messages extends MessageShape = P['toClient']> {
  /** The server's tick when recording began. */
  readonly firstTick: number
  /** The last tick that the file holds whole. */
  readonly lastTick: number
  /** Whether the file has the end that `stop` writes. Otherwise it was cut short, or is still being written. */
  readonly complete: boolean
  /** The time that is shown, with its fraction. It starts at `firstTick`. */
  readonly tick: number
  /** The entities as of `tick`, with all their fields. States share their unchanged parts, so do not mutate them. */
  readonly entities: ReadonlyMap<number, ServerEntity<P>>
  /**
   * Shows another time, earlier or later, and gives it as kept within the replay. Between two ticks, states are
   * blended. After a `Left`, which is for a value that does not decode, `tick` and `entities` are as they were.
   */
  seek(tick: number): Either<CodecIssue, number>
  /** The messages of the ticks above `after` and up to `through`, in the order of recording. */
  messagesBetween(after: number, through: number): Either<CodecIssue, ReplayMessage<Messages>[]>
}
