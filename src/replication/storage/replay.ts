import { demand, fail, show, toIssue, within } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import { BitReader } from '../../runtime/bit-reader.js'
import { left, right, type Either } from '../../runtime/either.js'
import { knownOptions } from '../../runtime/options.js'
import { messagesOf, type MessageShape, type MessageType } from '../connection/message-types.js'
import type { AnyBlend } from '../interpolation/blend.js'
import { interpolator } from '../interpolation/interpolator.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Replay, ReplayMessage, ReplayOptions } from './api.js'
import { readCatalog, type Catalog } from './catalog.js'
import { readSections, REPLAY } from './container.js'
import { Scene } from './scene.js'
import { Timeline } from './timeline.js'
import {
  checkNames,
  checkUpgrade,
  matchingReader,
  mismatch,
  stateReaders,
  UPGRADE_OPTIONS,
} from './upgrade.js'
import type { ValueReader } from './values.js'

/**
 * Opens the bytes of a recorder, at their first tick. A file that is cut short plays up to the cut. Types, fields and
 * messages are matched by name, as by `loadWorld`. It keeps the bytes, so leave them as they are. Never throws,
 * whatever the bytes.
 *
 * @example
 * const opened = openReplay(Game, readFileSync('match.replay'))
 * if (opened._tag === 'Right') opened.right.seek(600.5)
 */
export function openReplay<P extends Protocol, Messages extends MessageShape = P['toClient']>(
  protocol: P,
  bytes: BytesLike,
  options?: ReplayOptions<NoInfer<P>, Messages>,
): Either<CodecIssue, Replay<P, Messages>>
export function openReplay(
  protocol: Protocol,
  bytes: BytesLike,
  options: ReplayOptions = {},
): Either<CodecIssue, Replay> {
  const isProtocol = typeof protocol?.fingerprint === 'string'
  demand(isProtocol, 'openReplay', `expected the result of protocol(), got ${show(protocol)}`)
  knownOptions(options, 'openReplay', [...UPGRADE_OPTIONS, 'messages', 'dropMessages', 'blends'])
  checkUpgrade(protocol, options, 'openReplay')
  const { messages = protocol.toClient, dropMessages = [], blends = {} } = options
  checkNames(dropMessages, 'openReplay')
  knownOptions(blends, 'openReplay', Object.keys(protocol.components))
  const blendOf = new Map(Object.entries(blends) as [string, AnyBlend | undefined][])
  for (const [name, blend] of blendOf)
    demand(
      blend === undefined || typeof blend === 'function',
      'openReplay',
      `the blend of ${name} must be a function`,
    )
  const messageTypes = messagesOf(messages)
  return attempt(() => {
    const { bodies, isCut } = readSections(bytes, REPLAY)
    if (bodies.length < 2) fail('truncated', 'the replay is cut short before its first tick')
    const catalog = readCatalog(new BitReader(bodies[0]!))
    const timeline = new Timeline(bodies.slice(1), catalog)
    if (isCut && timeline.frames.at(-1)!.kind === 'end')
      fail('trailing_data', 'there are bytes after the end of the replay')
    const types = stateReaders(protocol, catalog, options).map((read, index) => {
      const { name } = catalog.types[index]!
      return (
        read && {
          name,
          read,
          blend: blendOf.get(name) ?? (interpolator(protocol.components[name]!) as AnyBlend),
        }
      )
    })
    const readers = messageReaders(messageTypes, catalog, dropMessages)
    return replayOf(timeline, new Scene(timeline, types), catalog, readers)
  })
}

function replayOf(
  timeline: Timeline,
  scene: Scene,
  catalog: Catalog,
  readers: readonly (ValueReader | undefined)[],
): Replay {
  const firstTick = timeline.frames[0]!.tick
  const { tick: lastTick, kind } = timeline.frames.at(-1)!
  let shownTick = firstTick
  scene.show(firstTick)
  return {
    firstTick,
    lastTick,
    complete: kind === 'end',
    get tick() {
      return shownTick
    },
    entities: scene.entities as Replay['entities'],
    seek(tick) {
      const time = Math.min(Math.max(checkTick(tick, 'seek'), firstTick), lastTick)
      return attempt(() => {
        scene.show(time)
        return (shownTick = time)
      })
    },
    messagesBetween(after, through) {
      for (const tick of [after, through]) checkTick(tick, 'messagesBetween')
      return attempt(() =>
        timeline.messagesBetween(after, through).flatMap(({ tick, type, value }) => {
          const { name } = catalog.messages[type]!
          const read = readers[type]
          try {
            return read ? [{ tick, name, value: read(value) } as ReplayMessage] : []
          } catch (thrown) {
            throw within(thrown, name)
          }
        }),
      )
    },
  }
}

/** By the catalog's message, with `undefined` for one that is dropped. */
function messageReaders(
  types: readonly MessageType[],
  catalog: Catalog,
  dropped: readonly string[],
): (ValueReader | undefined)[] {
  return catalog.messages.map((stored) => {
    const nodes = types.filter(({ name }) => name === stored.name).map(({ node }) => node)
    const read = matchingReader(nodes, stored, catalog)
    if (read || dropped.includes(stored.name)) return read
    const problem =
      nodes.length > 0 ? 'it was stored in another layout: use byVersion' : 'give its codec in messages'
    throw mismatch(`${problem}, or list it in dropMessages`, stored.name)
  })
}

function checkTick(tick: number, caller: string): number {
  if (typeof tick !== 'number' || Number.isNaN(tick))
    demand(false, caller, `a tick must be a number, got ${show(tick)}`)
  return tick
}

function attempt<T>(run: () => T): Either<CodecIssue, T> {
  try {
    return right(run())
  } catch (thrown) {
    return left(toIssue(thrown))
  }
}
