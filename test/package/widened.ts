// A function that can be handed to `pipe` must have a single signature: TypeScript infers nothing through
// overloads. So these were widened in place. Their released signatures stay pinned, and are checked against today's.

const released = [
  `export function attachWebSocket(endpoint: Pick<Endpoint, 'transport' | 'nextPacket' | 'handBack' | 'receive'>, socket: WebSocketLike, { maxBufferedBytes, onClose }?: WebSocketOptions): SocketConnection;`,
  `export function lengthPrefixed<C extends AnyCodec>(codec: C, options?: LengthPrefixedOptions): Wrapped<C>;`,
  `export function array<T>(item: Codec<T>, options?: LengthOptions): Codec<T[]>;`,
  `export function nullable<T>(codec: Codec<T>): Codec<T | null>;`,
  `export function optional<T>(codec: Codec<T>): OptionalCodec<T>;`,
  `export function recordOf<V>(value: Codec<V>, options?: RecordOptions): Codec<Record<string, V>>;`,
  `export function setOf<T>(item: Codec<T>, options?: LengthOptions): Codec<Set<T>>;`,
  `export function vec2<T>(component: Codec<T>): Codec<{
    x: T;
    y: T;
}>;`,
  `export function vec3<T>(component: Codec<T>): Codec<{
    x: T;
    y: T;
    z: T;
}>;`,
  `export function vec4<T>(component: Codec<T>): Codec<{
    x: T;
    y: T;
    z: T;
    w: T;
}>;`,
  `export function nonEmptyArray<T>(item: Codec<T>, options?: LengthOptions): Codec<NonEmptyArray<T>>;`,
  `export function option<T>(codec: Codec<T>): Codec<Option<T>>;`,
  `export function unreliable<C extends AnyCodec>(codec: C): UnreliableMessage<C>;`,
]

/** A union that has gained members. */
const releasedTarget = `export type Target = 'all' | 'ownerOnly' | 'nonOwner';`

/** These entry points took `Either` from fp-ts, and now have their own of the same shape. */
const releasedEither = `import { Either } from 'fp-ts/lib/Either.js'`

/**
 * Types that were released as parts of other declarations, and have since been exported so that users' own
 * declarations can name them. Their pins stay as they were, and a line lists them.
 */
export const exportedLater = ['BoundValue', 'CodecOf', 'Flatten', 'Json', 'Readable', 'TargetOf', 'Writable']

function withReleasedEither(surface: string) {
  if (surface.includes('export type Either<')) return `${releasedEither}\n\n${surface}`
  const isReleasedUser = surface.includes('export function decodeVersioned<')
  return isReleasedUser ? surface.replace(/^import \{ Either \}.*/m, `$&\n${releasedEither}`) : surface
}

const nameOf = (signature: string) => /function (\w+)/.exec(signature)![1]!

/** A surface with each released signature in front of its successor. */
export function withReleasedSignatures(surface: string) {
  return released.reduce(
    (text, signature) =>
      text.replace(
        new RegExp(`export function ${nameOf(signature)}[<(]`),
        (start) => `${signature}\n${start}`,
      ),
    withReleasedEither(surface).replace('export type Target = ', (start) => `${releasedTarget}\n${start}`),
  )
}

/** Compiles only if each function can stand in for its released self. */
export function widenedProgram() {
  const checks = released.map((signature) => {
    const name = nameOf(signature)
    return `${signature.replace('export', 'declare')} export const ${name}Today: typeof ${name} = today.${name}`
  })
  return `
    import type { NonEmptyArray } from 'fp-ts/lib/NonEmptyArray.js'
    import type { Option } from 'fp-ts/lib/Option.js'
    import * as core from 'bitloom'
    import type { AnyCodec, Codec, LengthOptions, LengthPrefixedOptions, OptionalCodec, RecordOptions, Wrapped } from 'bitloom'
    import * as fp from 'bitloom/fp-ts'
    import * as replication from 'bitloom/replication'
    import type { Endpoint, SocketConnection, Target as TargetToday, UnreliableMessage, WebSocketLike, WebSocketOptions } from 'bitloom/replication'
    import type { Either } from 'fp-ts/lib/Either.js'
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
    export const isSameEither: Same<core.Either<string, number>, Either<string, number>> = true
    ${releasedTarget}
    export const widenTarget = (target: Target): TargetToday => target
    const today = { ...core, ...fp, ...replication }
    ${checks.join('\n')}`
}
