import { demand, demandInteger, show } from '../../../bits/fault.js'
import type { CodecIssue } from '../../../bits/issue.js'
import { knownOptions } from '../../../runtime/options.js'
import type { CloseCause } from '../../connection/api.js'
import { Failures, Listeners } from '../../connection/listeners.js'
import { named } from '../../connection/names.js'
import { checkErrorListener } from '../../connection/supervisor.js'
import { endsOfProtocol } from '../../requests/ends.js'
import type { Protocol } from '../api/protocol.js'
import type { Server, ServerOptions } from '../api/server.js'
import { layoutOf } from '../layout.js'
import { checkFlag, checkOwner, checkTeam } from './checks.js'
import { DeltaPacker } from './delta-packer.js'
import type { Entity } from './entity.js'
import { ServerLink, type LinkHost } from './link.js'
import { SharedDeltas } from './shared-deltas.js'
import { SharedEntries } from './shared-entries.js'
import { SinglePacker } from './single-packer.js'
import { WORLD } from './world-of.js'
import { World } from './world.js'

/** An entry of `server.entities`. It is plain data, so that logging or saving one shows nothing of the engine. */
interface PublicEntity {
  id: number
  type: string
  state: object
  owner: string | undefined
  team?: string
}

const SPAWN_OPTIONS = ['id', 'owner', 'team', 'dormant', 'alwaysVisible'] as const
const LINK_OPTIONS = [
  'transport',
  'maxPacketBytes',
  'maxQueuedBytes',
  'bytesPerTick',
  'visible',
  'priority',
  'team',
  'heartbeatTicks',
  'timeoutTicks',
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
  let { firstConnection: connection = 1 } = knownOptions(options, 'createServer', [
    'firstConnection',
    'onError',
  ])
  checkErrorListener(options.onError, 'createServer')
  demandInteger('createServer', 'firstConnection', connection, 1, 2 ** 52)
  const world = new World(layout)
  /** Made when the game first asks for it, since many keep their own list. */
  let entities: Map<number, PublicEntity> | undefined
  const links = new Map<string, ServerLink>()
  const listeners = layout.toServer.types.map(() => new Listeners<unknown, ServerLink>())
  const issueListeners = new Listeners<CodecIssue, ServerLink>()
  const connectListeners = new Listeners<ServerLink>()
  const disconnectListeners = new Listeners<ServerLink, CloseCause>()
  const ends = endsOfProtocol(protocol)
  const responder = ends && new ends.Responder(layout.toClient)
  const sharedDeltas = new SharedDeltas(world)
  const sharedEntries = new SharedEntries()
  const host: LinkHost = {
    world,
    deltas: new DeltaPacker(sharedDeltas, sharedEntries),
    singles: new SinglePacker(world),
    deliver(message, link, failures) {
      const { call } = message
      if (message.issue) {
        if (call !== undefined) responder!.refuse(message.name!, call, 'request_refused', link)
        issueListeners.call(failures, message.issue, link)
      } else if (call !== undefined) responder!.run(message.type.name, call, message.value, link)
      else listeners[message.type.index]!.call(failures, message.value, link)
    },
    onMessage: (name, listener) => server.onMessage(name, listener as never),
    onError: options.onError,
    onLinkConnected: (link, failures) => connectListeners.call(failures, link),
    release(link, cause) {
      if (links.get(link.name) === link) links.delete(link.name)
      // Thrown from `connect` or `tick`, an exception would cost the caller their results.
      const failures = new Failures()
      disconnectListeners.call(failures, link, cause)
      failures.forEach((error) => link.report(error))
    },
  }

  function entityOf(id: number, caller: string): Entity {
    const entity = world.find(id, caller)
    if (!entity) demand(false, caller, `there is no entity ${show(id)}`)
    return entity
  }

  const server: Server = {
    protocol,
    links,
    get entities() {
      return (entities ??= new Map([...world.entities].map(([id, entity]) => [id, publicOf(entity)])))
    },
    get currentTick() {
      return world.now
    },
    spawn(type, state: unknown, spawnOptions = {}) {
      const {
        id: wanted,
        owner,
        team,
        dormant = false,
        alwaysVisible = false,
      } = knownOptions(spawnOptions, 'spawn', SPAWN_OPTIONS)
      const component = named(layout.components, type, 'component', 'spawn')
      if (typeof state !== 'object' || state === null)
        demand(false, 'spawn', `the state must be an object, got ${show(state)}`)
      const entity = world.spawn(component, state, {
        id: wanted,
        owner: checkOwner(owner, 'spawn'),
        team: checkTeam(team, 'spawn'),
        dormant: checkFlag(dormant, 'dormant', 'spawn'),
        alwaysVisible: checkFlag(alwaysVisible, 'alwaysVisible', 'spawn'),
      })
      entities?.set(entity.id, publicOf(entity))
      return entity.id
    },
    despawn(id) {
      const entity = world.find(id, 'despawn')
      if (entity) world.despawn(entity)
      entities?.delete(id)
      return entity !== undefined
    },
    setOwner(id, owner) {
      const entity = entityOf(id, 'setOwner')
      world.reassign(entity, checkOwner(owner, 'setOwner'), entity.team)
      if (entities) entities.get(id)!.owner = owner
    },
    setTeam(id, team) {
      const entity = entityOf(id, 'setTeam')
      world.reassign(entity, entity.owner, checkTeam(team, 'setTeam'))
      if (!entities) return
      if (team === undefined) delete entities.get(id)!.team
      else entities.get(id)!.team = team
    },
    setDormant(id, dormant) {
      world.setDormant(entityOf(id, 'setDormant'), checkFlag(dormant, 'dormant', 'setDormant'))
    },
    connect(name, linkOptions) {
      demand(typeof name === 'string', 'connect', `the name must be a string, got ${show(name)}`)
      knownOptions(linkOptions, 'connect', LINK_OPTIONS)
      const link = new ServerLink(host, name, connection++, linkOptions)
      const earlier = links.get(name)
      links.delete(name)
      links.set(name, link)
      earlier?.end('replaced')
      return link
    },
    tick() {
      // First, so that what the listeners despawn goes out with this tick.
      for (const link of links.values()) link.endIfTimedOut()
      world.tick()
      sharedDeltas.beginTick(links.size)
      sharedEntries.beginTick(world.tables.length)
      for (const link of links.values()) link.beginTick()
      return world.takeIssues()
    },
    broadcast(name, value) {
      const message = layout.toClient.encode(name, value, 'broadcast')
      const all = [...links.values()]
      ServerLink.demandRoom(all, message)
      return all.filter((link) => !link.enqueue(message))
    },
    onConnect: (listener) => connectListeners.add(listener, 'onConnect'),
    onDisconnect: (listener) => disconnectListeners.add(listener, 'onDisconnect'),
    onRequest(name: string, handler: unknown) {
      layout.toServer.requestNamed(name, 'onRequest')
      return responder!.add(name, handler)
    },
    onIssue: (listener) => issueListeners.add(listener, 'onIssue'),
    onMessage: (name, listener) =>
      listeners[layout.toServer.named(name, 'onMessage').index]!.add(listener, 'onMessage'),
  }
  return Object.defineProperty(server, WORLD, { value: world }) as unknown as Server<P>
}

function publicOf({ id, table, state, owner, team }: Entity): PublicEntity {
  const type = table.layout.name
  return team === undefined ? { id, type, state, owner } : { id, type, state, owner, team }
}
