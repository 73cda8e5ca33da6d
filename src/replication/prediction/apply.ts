import { demand, show } from '../../bits/fault.js'
import { INPUT_LANE } from '../world/layout.js'
import type { Entity } from '../world/server/entity.js'
import type { LinkHost, ServerLink } from '../world/server/link.js'
import type { World } from '../world/server/world.js'
import type { InputInfo } from './api.js'
import { InputQueue } from './input-queue.js'
import type { InputBatch } from './inputs.js'
import type { State } from './rounding.js'
import type { Rule } from './rule.js'

interface Stream {
  readonly queue: InputQueue
  /** The entity's `inputLanes` when the queue was last used. A change of owner replaces them. */
  lanes: number[]
}

/** For one world and one kind of input: each link's stream for each of its entities. */
type Streams = WeakMap<ServerLink, WeakMap<Entity, Stream>>

const streamsByWorld = /* @__PURE__ */ new WeakMap<World, Streams[]>()

/** The body of `link.applyInputs`. */
export function applyInputs(
  this: Rule,
  link: ServerLink,
  host: LinkHost,
  id: number,
  listener: ((input: unknown, info: InputInfo) => void) | undefined,
): number {
  const { world } = host
  demand(
    this.protocol.fingerprint === world.layout.fingerprint,
    'applyInputs',
    'the rule is for another protocol',
  )
  if (listener !== undefined && typeof listener !== 'function')
    demand(false, 'applyInputs', `the listener must be a function, got ${show(listener)}`)
  const streams = streamsOf(host, this)
  const entity = world.find(id, 'applyInputs')
  if (!entity) return 0
  const { table, state } = entity
  if (table.layout.name !== this.type) demand(false, 'applyInputs', `entity ${id} is no ${this.type}`)
  const isOwned = (): boolean => !link.closed && entity.owner === link.name && world.entities.has(id)
  if (!isOwned()) return 0
  const { queue, lanes } = streamOf(streams, world, link, entity)
  const acknowledge = (): void => {
    const lane = queue.consumed % 2 ** INPUT_LANE.bits
    if (lanes[this.inputIndex] !== lane) world.wake(entity)
    lanes[this.inputIndex] = lane
  }
  let count = 0
  for (let next; isOwned() && (next = queue.take(world.now)); count++) {
    // First, since the game's functions may throw or despawn the entity.
    acknowledge()
    const mayKeep = this.round(state as State)
    this.advance(state as State, next.input, mayKeep, (field, thrown) => {
      table.reading = id
      table.onFault(field, thrown)
    })
    listener?.(next.input, { seenAt: next.seenAt })
  }
  if (isOwned()) acknowledge()
  return count
}

/** Inputs are collected from the first call on. */
function streamsOf({ world, onMessage }: LinkHost, { input, inputIndex }: Rule): Streams {
  if (!streamsByWorld.has(world)) streamsByWorld.set(world, [])
  const all = streamsByWorld.get(world)!
  if (all[inputIndex]) return all[inputIndex]
  const streams: Streams = (all[inputIndex] = new WeakMap())
  onMessage(input, (value, link) => {
    const batch = value as InputBatch
    const entity = world.entities.get(batch.entity)
    if (entity?.owner === link.name) streamOf(streams, world, link, entity).queue.add(batch)
  })
  return streams
}

function streamOf(streams: Streams, world: World, link: ServerLink, entity: Entity): Stream {
  if (!streams.has(link)) streams.set(link, new WeakMap())
  const byEntity = streams.get(link)!
  const lanes = (entity.inputLanes ??= world.layout.inputs.map(() => 0))
  if (!byEntity.has(entity)) byEntity.set(entity, { queue: new InputQueue(world.now), lanes })
  const stream = byEntity.get(entity)!
  // It has had another owner meanwhile.
  if (stream.lanes !== lanes) stream.queue.clear()
  stream.lanes = lanes
  return stream
}
