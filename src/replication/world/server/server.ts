import { demand, demandInteger, show } from '../../../bits/fault.js'
import { knownOptions } from '../../../runtime/options.js'
import type { Protocol } from '../api/protocol.js'
import type { Server, ServerOptions } from '../api/server.js'
import { Listeners } from '../connection/listeners.js'
import { layoutOf } from '../wire/layout.js'
import { named } from '../wire/names.js'
import type { Entity } from './entity.js'
import { ServerLink, type LinkHost } from './link.js'
import { World } from './world.js'

const LINK_OPTIONS = [
  'transport',
  'maxPacketBytes',
  'maxQueuedBytes',
  'bytesPerTick',
  'visible',
  'priority',
] as const

/**
 * Creates the authority over a world. It has no sockets, timers or clocks: call `tick`, then send what each
 * link's `nextPacket` gives.
 *
 * @example
 * const server = createServer(Game)
 * server.spawn('player', player, { owner: 'alice' })
 * const link = server.connect('alice', { transport: 'unreliable' })
 * server.tick()
 * for (let packet; (packet = link.nextPacket()); ) send(packet)
 */
export function createServer<P extends Protocol>(protocol: P, options: ServerOptions = {}): Server<P> {
  const layout = layoutOf(protocol, 'createServer')
  let { firstConnection: connection = 1 } = knownOptions(options, 'createServer', ['firstConnection'])
  demandInteger('createServer', 'firstConnection', connection, 1, 2 ** 52)
  const world = new World(layout)
  // Plain objects, so that logging or saving one shows nothing of the engine.
  const entities = new Map<number, { id: number; type: string; state: object; owner: string | undefined }>()
  const links = new Map<string, ServerLink>()
  const listeners = layout.toServer.types.map(() => new Listeners<unknown, ServerLink>())
  const host: LinkHost = {
    world,
    deliver: ({ type, value }, link, failures) => listeners[type.index]!.call(failures, value, link),
    release: ({ name }) => links.delete(name),
  }

  function entityOf(id: number, caller: string): Entity {
    const entity = world.find(id, caller)
    if (!entity) demand(false, caller, `there is no entity ${show(id)}`)
    return entity
  }

  const server: Server = {
    protocol,
    links,
    entities,
    get currentTick() {
      return world.now
    },
    spawn(type, state: unknown, spawnOptions = {}) {
      const { owner, dormant = false } = knownOptions(spawnOptions, 'spawn', ['owner', 'dormant'])
      const component = named(layout.components, type, 'component', 'spawn')
      if (typeof state !== 'object' || state === null)
        demand(false, 'spawn', `the state must be an object, got ${show(state)}`)
      const { id } = world.spawn(component, state, checkOwner(owner, 'spawn'), checkDormant(dormant, 'spawn'))
      entities.set(id, { id, type, state, owner })
      return id
    },
    despawn(id) {
      const entity = world.find(id, 'despawn')
      if (entity) world.despawn(entity)
      return entities.delete(id)
    },
    setOwner(id, owner) {
      world.setOwner(entityOf(id, 'setOwner'), checkOwner(owner, 'setOwner'))
      entities.get(id)!.owner = owner
    },
    setDormant(id, dormant) {
      const entity = entityOf(id, 'setDormant')
      entity.isDormant = checkDormant(dormant, 'setDormant')
      world.wake(entity)
    },
    connect(name, linkOptions) {
      demand(typeof name === 'string', 'connect', `the name must be a string, got ${show(name)}`)
      knownOptions(linkOptions, 'connect', LINK_OPTIONS)
      const link = new ServerLink(host, name, connection++, linkOptions)
      links.get(name)?.close()
      links.set(name, link)
      return link
    },
    tick() {
      for (const link of links.values()) link.endTick()
      world.tick()
      for (const link of links.values()) link.beginTick()
      return world.issues
    },
    broadcast(name, value) {
      const message = layout.toClient.encode(name, value, 'broadcast')
      return [...links.values()].filter((link) => !link.post(message))
    },
    onMessage: (name, listener) =>
      listeners[layout.toServer.named(name, 'onMessage').index]!.add(listener, 'onMessage'),
  }
  return server as unknown as Server<P>
}

function checkOwner(owner: string | undefined, caller: string): string | undefined {
  if (owner === undefined || typeof owner === 'string') return owner
  demand(false, caller, `the owner must be a client's name or undefined, got ${show(owner)}`)
}

function checkDormant(dormant: boolean, caller: string): boolean {
  if (typeof dormant === 'boolean') return dormant
  demand(false, caller, `dormant must be a boolean, got ${show(dormant)}`)
}
