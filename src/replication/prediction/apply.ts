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

/** One link's inputs for one entity. */
interface EntityInputs {
  readonly queue: InputQueue
  /** The entity's `inputLanes` when the queue was last used. A change of owner replaces them. */
  lanes: number[]
}

/** The queues of one input message, by link and entity. */
type InputsByLink = WeakMap<ServerLink, WeakMap<Entity, EntityInputs>>

const inputsByWorld = /* @__PURE__ */ new WeakMap<World, InputsByLink[]>()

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
  const inputsByLink = inputsByLinkOf(host, this)
  const entity = world.find(id, 'applyInputs')
  if (!entity) return 0
  const { table, state } = entity
  if (table.layout.name !== this.type) demand(false, 'applyInputs', `entity ${id} is no ${this.type}`)
  const isOwned = (): boolean => !link.closed && entity.owner === link.name && world.entities.has(id)
  if (!isOwned()) return 0
  const { queue, lanes } = entityInputsOf(inputsByLink, world, link, entity)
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
function inputsByLinkOf({ world, onMessage }: LinkHost, { input, inputIndex }: Rule): InputsByLink {
  if (!inputsByWorld.has(world)) inputsByWorld.set(world, [])
  const all = inputsByWorld.get(world)!
  if (all[inputIndex]) return all[inputIndex]
  const inputsByLink: InputsByLink = (all[inputIndex] = new WeakMap())
  onMessage(input, (value, link) => {
    const batch = value as InputBatch
    const entity = world.entities.get(batch.entity)
    if (entity?.owner === link.name) entityInputsOf(inputsByLink, world, link, entity).queue.add(batch)
  })
  return inputsByLink
}

function entityInputsOf(
  inputsByLink: InputsByLink,
  world: World,
  link: ServerLink,
  entity: Entity,
): EntityInputs {
  if (!inputsByLink.has(link)) inputsByLink.set(link, new WeakMap())
  const byEntity = inputsByLink.get(link)!
  const lanes = (entity.inputLanes ??= world.layout.inputs.map(() => 0))
  if (!byEntity.has(entity)) byEntity.set(entity, { queue: new InputQueue(world.now), lanes })
  const entityInputs = byEntity.get(entity)!
  // It has had another owner meanwhile.
  if (entityInputs.lanes !== lanes) entityInputs.queue.clear()
  entityInputs.lanes = lanes
  return entityInputs
}
