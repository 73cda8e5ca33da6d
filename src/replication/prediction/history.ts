import { demand, demandInteger, show } from '../../bits/fault.js'
import { knownOptions } from '../../runtime/options.js'
import { AUDIENCE_COUNT } from '../components/audience.js'
import { named } from '../connection/names.js'
import { Queue } from '../connection/queue.js'
import type { AnyBlend } from '../interpolation/blend.js'
import { blendsOf } from '../interpolation/type-blends.js'
import type { Protocol } from '../world/api/protocol.js'
import type { Server } from '../world/api/server.js'
import { forEachSlot } from '../world/masks.js'
import type { Entity, Snapshot } from '../world/server/entity.js'
import { worldOf } from '../world/server/world-of.js'
import { readState } from '../world/state-reader.js'
import type { HistoryOptions, WorldHistory } from './api.js'

/** One entity's past. */
interface EntityHistory {
  readonly entity: Entity
  /** Its states and the ticks at which it took them, oldest first. */
  readonly samples: Queue<Snapshot & { readonly tick: number }>
  removedAt: number
}

/**
 * Lag compensation. It remembers the server's latest ticks, so that a shot can be judged against what the shooter saw.
 * It holds quantized values, and blends them as a playback does.
 *
 * @example
 * const history = createHistory(server, { ticks: 30 })
 * link.applyInputs(movement, id, (input, { seenAt }) => input.fire && shootAt(history.at(targetId, seenAt)))
 */
export function createHistory<P extends Protocol>(
  server: Server<P>,
  options?: HistoryOptions<NoInfer<P>>,
): WorldHistory<P>
export function createHistory(server: Server, options: HistoryOptions = {}): WorldHistory {
  const caller = 'createHistory'
  const world = worldOf(server, caller)
  const { components } = world.layout
  const { ticks = 30, types, blends = {} } = knownOptions(options, caller, ['ticks', 'types', 'blends'])
  demandInteger(caller, 'ticks', ticks, 0)
  demand(
    types === undefined || Array.isArray(types),
    caller,
    `types must be a list of names, got ${show(types)}`,
  )
  const kept = new Set(types?.map((type) => named(components, type, 'component', caller)) ?? components)
  const blendOf: ReadonlyMap<string, AnyBlend> = blendsOf(server.protocol, blends, caller)
  const histories = new Map<number, EntityHistory>()
  const removed = new Queue<EntityHistory>()
  const firstTick = world.now

  function record(entity: Entity, snapshot: Snapshot): EntityHistory {
    let history = histories.get(entity.id)
    if (!history) histories.set(entity.id, (history = { entity, samples: new Queue(), removedAt: Infinity }))
    const { samples } = history
    samples.push({ tick: world.now, lanes: snapshot.lanes, blocks: snapshot.blocks })
    while ((samples.at(1)?.tick ?? Infinity) <= world.now - ticks) samples.shift()
    return history
  }

  function recordSlot(slot: number): void {
    const entity = world.bySlot[slot]
    if (entity && kept.has(entity.table.layout))
      record(entity, entity.table.snapshotOf(world.history.current[slot]!))
  }

  function observe(): void {
    const { changed, tables, now } = world
    // The first audience and the last see every field between them.
    for (let chunk = 0, at = 0; chunk < tables.length; chunk++, at += AUDIENCE_COUNT)
      forEachSlot(chunk, changed[at]! | changed[at + AUDIENCE_COUNT - 1]!, recordSlot)
    for (const { id, slot } of world.spawned) if (!histories.has(id)) recordSlot(slot)
    for (const entity of world.despawned) {
      if (!histories.has(entity.id)) continue
      const history = record(entity, entity.lastState!)
      history.removedAt = now
      removed.push(history)
    }
    while ((removed.at(0)?.removedAt ?? Infinity) <= now - ticks) histories.delete(removed.shift().entity.id)
  }

  function stateAt({ entity, samples }: EntityHistory, tick: number): object | undefined {
    let at = samples.length - 1
    while (at >= 0 && samples.at(at)!.tick > tick) at--
    if (at < 0) return undefined
    const { fields } = entity.table.layout
    const { lanes, blocks } = samples.at(at)!
    return readState(
      fields,
      lanes,
      0,
      fields.map(({ index }) => blocks[index] ?? entity.initial[index]),
    )
  }

  function blendedAt(history: EntityHistory, tick: number, type: string | undefined): unknown {
    const { name } = history.entity.table.layout
    if (history.removedAt <= tick || name !== (type ?? name)) return undefined
    const share = tick % 1
    const from = stateAt(history, tick - share)
    return from && share > 0 ? blendOf.get(name)!(from, stateAt(history, tick - share + 1), share) : from
  }

  function clamped(seenAt: number, method: string): number {
    if (typeof seenAt !== 'number') demand(false, method, `the tick must be a number, got ${show(seenAt)}`)
    const { now } = world
    return seenAt < now ? Math.max(seenAt, now - ticks, firstTick) : now
  }

  world.alive.forEach((mask, chunk) => forEachSlot(chunk, mask, recordSlot))
  world.observers.add(observe)

  return {
    at(id, seenAt, type) {
      if (typeof id !== 'number') demand(false, 'at', `an id must be a number, got ${show(id)}`)
      const tick = clamped(seenAt, 'at')
      const history = histories.get(id)
      return (history && blendedAt(history, tick, type)) as never
    },
    allAt(seenAt, type) {
      const tick = clamped(seenAt, 'allAt')
      const states = [...histories].map(([id, history]) => [id, blendedAt(history, tick, type)] as const)
      return new Map(states.filter(([, state]) => state !== undefined)) as never
    },
    stop() {
      world.observers.delete(observe)
      histories.clear()
    },
  }
}
