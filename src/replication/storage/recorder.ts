import { demand, demandInteger, show, toError, within } from '../../bits/fault.js'
import { knownOptions } from '../../runtime/options.js'
import { messagesOf, type MessageShape } from '../connection/message-types.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Server } from '../world/api/server.js'
import { worldOf } from '../world/server/world-of.js'
import type { Recorder, RecorderOptions } from './api.js'
import { catalogOf, writeCatalog } from './catalog.js'
import { joined, REPLAY, section, startFile } from './container.js'
import {
  applyChanges,
  encodeFrame,
  NO_CHANGES,
  type Changes,
  type FrameKind,
  type StoredMessage,
} from './frames.js'
import { Tracker } from './tracker.js'
import { valueWriter } from './values.js'

/**
 * Records a server from now on: every entity with its owner, its team and all its fields, and the messages that you
 * give it. A tick costs in proportion to the entities that changed. `openReplay` plays the bytes.
 *
 * @example
 * const recorder = createRecorder(server)
 * server.tick()
 * appendFileSync('match.replay', recorder.drain())
 */
export function createRecorder<P extends Protocol, Messages extends MessageShape = P['toClient']>(
  server: Server<P>,
  options?: RecorderOptions<Messages>,
): Recorder<Messages>
export function createRecorder(server: Server, options: RecorderOptions = {}): Recorder {
  const world = worldOf(server, 'createRecorder')
  knownOptions(options, 'createRecorder', ['messages', 'keyframeTicks', 'version'])
  const { messages = server.protocol.toClient, keyframeTicks = 120, version } = options
  demandInteger('createRecorder', 'keyframeTicks', keyframeTicks, 1)
  const messageTypes = messagesOf(messages)
  const catalog = catalogOf(server.protocol, messageTypes, version, 'createRecorder')
  const tracker = new Tracker(world, server.protocol)
  const { recorded } = tracker
  const firstTick = world.now
  const pieces = [startFile(REPLAY), section((writer) => writeCatalog(writer, catalog))]
  const waiting: StoredMessage[] = []
  let writtenTick = firstTick
  let keyframe = { tick: firstTick, bytes: 0, bytesSince: 0 }

  /** Gives the frame's size. */
  function write(kind: FrameKind, changes: Changes, sent: readonly StoredMessage[]): number {
    const frame = encodeFrame(catalog, { kind, tick: world.now }, sent, changes, recorded)
    pieces.push(frame)
    writtenTick = world.now
    return frame.length
  }

  function writeKeyframe(changes: Changes): void {
    applyChanges(recorded, changes)
    const bytes = write('keyframe', { ...NO_CHANGES, spawned: [...recorded.values()] }, waiting.splice(0))
    keyframe = { tick: world.now, bytes, bytesSince: 0 }
  }

  function afterTick(): void {
    // The first frame was read between ticks, so the world cannot say what has changed since then.
    const changes = world.now === firstTick + 1 ? tracker.allChanges() : tracker.latestChanges()
    if (changes.removed.length + changes.spawned.length + changes.updated.length + waiting.length === 0)
      return
    // A keyframe also waits until the changes since the last one are larger than it was. Otherwise a large, quiet world
    // would be written again and again.
    if (world.now - keyframe.tick >= keyframeTicks && keyframe.bytesSince >= keyframe.bytes)
      return writeKeyframe(changes)
    keyframe.bytesSince += write('changes', changes, waiting.splice(0))
    applyChanges(recorded, changes)
  }

  /** Throws once for a fault, and keeps the bytes for the next call. */
  function throwIfIncomplete(): void {
    const { fault } = tracker
    tracker.fault = undefined
    if (fault) throw toError(fault)
  }

  writeKeyframe(tracker.allChanges())
  throwIfIncomplete()
  world.observers.add(afterTick)
  return {
    record(name, value) {
      demand(world.observers.has(afterTick), 'record', 'the recorder has been stopped')
      const type = messageTypes.findIndex((each) => each.name === name)
      if (type < 0) demand(false, 'record', `the recorder has no message named ${show(name)}`)
      try {
        waiting.push({ type, value: valueWriter(messageTypes[type]!.node)(value) })
      } catch (thrown) {
        throw toError(within(thrown, name))
      }
    },
    drain() {
      throwIfIncomplete()
      // Idle ticks have no frames, so an empty one says how far the file goes.
      if (world.observers.has(afterTick) && writtenTick < world.now) write('changes', NO_CHANGES, [])
      return joined(pieces.splice(0))
    },
    stop() {
      if (world.observers.delete(afterTick)) write('end', NO_CHANGES, waiting.splice(0))
      recorded.clear()
      throwIfIncomplete()
      return joined(pieces.splice(0))
    },
  }
}
