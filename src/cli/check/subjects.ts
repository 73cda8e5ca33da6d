import { isComponent, isPlain, isProtocol } from '../../compiled/definitions.js'
import type { AnyComponent } from '../../replication/components/definition.js'
import { messagesOf } from '../../replication/connection/message-types.js'
import type { Protocol } from '../../replication/index.js'
import type { Codec } from '../../runtime/codec.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { isCodec } from '../../runtime/options.js'

/** The export in which a module gives the options of the checks, by subject. */
export const SETTINGS_EXPORT = 'checkOptions'

/** One thing to check and to lock. */
export interface Subject {
  /** The export's name, or a part of one, such as `Game.toServer.chat`. */
  readonly name: string
  readonly codec: Codec<unknown>
  /** If the codec holds a component's fields. */
  readonly component?: AnyComponent
}

/**
 * The codecs and components that a module exports, also inside plain objects and arrays, and the components and
 * messages of its protocols.
 */
export function subjectsOf(exports: Readonly<Record<string, unknown>>): Subject[] {
  return Object.keys(exports)
    .filter((name) => name !== SETTINGS_EXPORT)
    .sort()
    .flatMap((name) => subjectsIn(name, exports[name]))
}

function subjectsIn(name: string, value: unknown, ancestors: readonly unknown[] = []): Subject[] {
  if (isCodec(value)) {
    nodeOf(value as Codec<unknown>, name)
    return [{ name, codec: value as Codec<unknown> }]
  }
  if (isComponent(value))
    return subjectsIn(name, value.codec).map((subject) => ({ ...subject, component: value }))
  if (isProtocol(value)) return subjectsOfProtocol(name, value)
  if (!isPlain(value) || ancestors.includes(value)) return []
  return Object.entries(value).flatMap(([key, each]) =>
    subjectsIn(`${name}.${key}`, each, [...ancestors, value]),
  )
}

function subjectsOfProtocol(name: string, protocol: Protocol): Subject[] {
  const components = Object.entries(protocol.components).flatMap(([key, each]) =>
    subjectsIn(`${name}.components.${key}`, each),
  )
  const messages = (['toServer', 'toClient'] as const).flatMap((direction) =>
    messagesOf(protocol[direction]).map((message) => ({
      name: `${name}.${direction}.${message.name}`,
      codec: makeCodec<unknown>(message.node),
    })),
  )
  return [...components, ...messages]
}
