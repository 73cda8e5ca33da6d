import assert from 'node:assert/strict'
import { createServer, type LinkOptions } from 'bitloom/replication'
import { simulatedNetwork, type NetworkOptions } from 'bitloom/testing'
import {
  CHANGES,
  Game,
  INITIAL_ONLY,
  isPermitted,
  KEYS,
  move,
  stateOf,
  type Fields,
  type Type,
  type Unit,
} from './game.js'
import { Peer, type Permitted, type Seen } from './peer.js'

/** Each action appears as often as it should happen. */
export const ACTIONS = Object.entries({
  tick: 14,
  spawn: 4,
  despawn: 2,
  change: 10,
  move: 2,
  setOwner: 2,
  toggleSight: 2,
  setVisible: 1,
  setDormant: 1,
  send: 4,
  stall: 1,
  refuse: 1,
  reconnect: 1,
  setTeam: 2,
  joinTeam: 1,
  crowd: 1,
  purge: 1,
  outage: 1,
  wait: 1,
}).flatMap(([action, weight]) => Array<string>(weight).fill(action))

/** An action, a number that picks its entity or client, and one for the rest. Any numbers make sense. */
export type Step = readonly [action: string, pick: number, seed: number]

export interface Setup {
  readonly network: NetworkOptions
  readonly links: readonly LinkOptions[]
  /** Default: 24. */
  readonly maxEntities?: number
}

interface Modelled {
  readonly id: number
  readonly type: Type
  readonly state: Fields
  owner: string | undefined
  team: string | undefined
  readonly isAlwaysVisible: boolean
  isMoving: boolean
  isDormant: boolean
  isReadNext: boolean
  /** The state as last read, rounded. */
  captured: Fields
  /** The state as it is now, rounded. `undefined` once it has changed. */
  rounded: Fields | undefined
}

const TEAMS = ['red', 'blue', undefined]
const SPAWNED = ['unit', 'unit', 'unit', 'beacon', 'marker', 'crate'] as const
const CROWDED = ['crate', 'unit', 'crate', 'marker', 'beacon'] as const
/** In ticks, on either side of the window of 64. */
const SPANS = [3, 10, 10, 33, 60, 61, 62, 63, 64, 65, 66, 67, 68, 200]

/** What each view of an entity was made of, so that a still entity keeps its view. */
const sources = new WeakMap<Seen, Fields>()

function roundedOf(entity: Modelled): Fields {
  const { codec } = Game.components[entity.type]
  return (entity.rounded ??= codec.decodeOrThrow(codec.encode(entity.state as never), { version: Infinity }))
}

export const isTeammate = ({ team, type }: Modelled, peer: Peer) =>
  team !== undefined && team === peer.team && (type === 'unit' || type === 'crate')

/** A server and its clients on a simulated network, beside a plain model of what each client may hold. */
export class Simulation {
  readonly server = createServer(Game)
  readonly network
  readonly peers: Peer[]
  /** Runs the server's tick. A test may wrap it. */
  serve = (): void => assert.deepEqual(this.server.tick(), [])
  entities: Modelled[] = []
  /** Those despawned since the last tick. */
  private dying: Modelled[] = []

  constructor(
    private readonly setup: Setup,
    private readonly remembered?: number,
  ) {
    this.network = simulatedNetwork(setup.network)
    this.peers = setup.links.map((_, index) => this.join(index))
    const peerOf = (link: unknown) => this.peers.find((peer) => peer.link === link)!
    this.server.onMessage('note', (value, link) => peerOf(link).toServer.note(value))
    this.server.onMessage('ping', (value, link) => peerOf(link).toServer.ping(value))
  }

  /** A new client takes the place of the one that had its name. */
  replace(index: number): void {
    this.peers[index] = this.join(index)
  }

  private join(index: number): Peer {
    return new Peer(`client ${index}`, this.setup.links[index]!, this.server, this.network, this.remembered)
  }

  run([action, pick, seed]: Step): void {
    const { server, peers } = this
    const entity = this.entities[pick % this.entities.length]
    const peer = peers[seed % peers.length]!
    const owner = peers[seed % (peers.length + 1)]?.name
    if (action === 'tick') for (let count = seed % 4; count >= 0; count--) this.tick()
    else if (action === 'spawn') this.spawn(SPAWNED[pick % SPAWNED.length]!, owner, seed)
    else if (action === 'crowd')
      for (let count = pick % 70; count > 0; count--) {
        const type = CROWDED[(seed + (count >> 4)) % CROWDED.length]!
        this.spawn(type, count % 5 === 0 ? owner : undefined, seed + count)
      }
    else if (action === 'purge')
      for (const each of this.entities.filter((_, at) => (at + pick) % (2 + (seed % 9)) === 0))
        this.despawn(each)
    else if (action === 'wait') this.wait(SPANS[pick % SPANS.length]!, seed)
    else if (action === 'joinTeam') peer.link.setTeam((peer.team = TEAMS[pick % 3]))
    else if (action === 'outage') {
      const until = server.currentTick + SPANS[(pick >> 2) % SPANS.length]!
      if (pick % 4 < 2) peer.outageUntil.down = until
      if (pick % 4 > 0) peer.outageUntil.up = until
    } else if (action === 'send')
      peer.send(pick % 2 === 0, pick % 8 < 6, seed % 5 === 0 ? seed % 2000 : seed % 9)
    else if (action === 'stall')
      peer.stalledUntil =
        server.currentTick + (pick % 3 === 0 ? SPANS[(pick >> 2) % SPANS.length]! : pick % 12)
    else if (action === 'refuse') peer.refusesNext = true
    else if (action === 'reconnect') {
      if (pick % 3 === 0) peer.connect()
    } else if (action === 'setVisible') {
      if (pick % 3 === 0) this.setVisible(peer, pick)
    } else if (entity) this.act(action, entity, peer, owner, seed)
  }

  tick(): void {
    for (const entity of this.entities) {
      if (!entity.isMoving) continue
      move(entity.state as Unit, this.server.currentTick + entity.id * 7)
      entity.rounded = undefined
    }
    this.serve()
    for (const entity of this.dying.splice(0)) for (const peer of this.peers) this.takeLeave(entity, peer)
    for (const entity of this.entities) {
      if (entity.isReadNext) entity.captured = roundedOf(entity)
      entity.isReadNext = !entity.isDormant
    }
    for (const peer of this.peers) this.permit(peer)
    for (const peer of this.peers) peer.exchange()
    this.network.tick()
  }

  /** Stops the loss and the changes, and waits until every client holds just what it may. */
  settle(): void {
    this.network.configure({ loss: 0, rate: Infinity })
    for (const entity of this.entities) entity.isMoving = false
    const check = () => this.peers.forEach((peer) => peer.checkSettled())
    for (let round = 0; ; round++) {
      for (let tick = 0; tick < 20; tick++) this.tick()
      try {
        check()
        break
      } catch (thrown) {
        if (round === 150) throw thrown
      }
    }
    // What was still on its way must not undo it.
    for (let tick = 0; tick < 20; tick++) this.tick()
    check()
  }

  /** Lets time pass, while now and then an entity changes that may have been still for long. */
  private wait(ticks: number, seed: number): void {
    for (let tick = 0; tick < ticks; tick++) {
      if (tick % 4 === 0) this.run(['change', seed + tick * 13, (seed + tick * 977) % 2 ** 20])
      this.tick()
    }
  }

  private despawn(entity: Modelled): void {
    this.server.despawn(entity.id)
    if (entity.isReadNext) entity.captured = roundedOf(entity)
    this.entities = this.entities.filter((other) => other !== entity)
    this.dying.push(entity)
  }

  /** A client is owed the last state unless its rights to the entity changed in that very tick. */
  private takeLeave(entity: Modelled, peer: Peer): void {
    const { id, owner } = entity
    const isAsBefore =
      peer.permitted.get(id)?.owned === (owner === peer.name) &&
      peer.allies.has(id) === isTeammate(entity, peer)
    if (isAsBefore && peer.sees(entity)) peer.expectLast(id, this.seenBy(peer, entity))
    peer.exceptions.delete(id)
  }

  private spawn(type: Type, owner: string | undefined, seed: number): void {
    if (this.entities.length === (this.setup.maxEntities ?? 24)) return
    const state = stateOf(type, seed)
    const isDormant = seed % 11 === 0
    const isAlwaysVisible = seed % 13 === 0
    const team = TEAMS[(seed >> 1) % 3]
    const id = this.server.spawn(type, state as never, {
      owner,
      team,
      dormant: isDormant,
      alwaysVisible: isAlwaysVisible,
    })
    const isMoving = type === 'unit' && seed % 3 !== 0 && (this.entities.length < 24 || seed % 4 === 0)
    this.entities.push({
      id,
      type,
      state,
      owner,
      team,
      isAlwaysVisible,
      isMoving,
      isDormant,
      isReadNext: true,
      captured: {},
      rounded: undefined,
    })
  }

  private setVisible(peer: Peer, mask: number): void {
    const ids = this.entities.filter((_, at) => (mask >> (at % 12)) & 1).map(({ id }) => id)
    peer.link.setVisible(ids)
    peer.isOpen = false
    peer.exceptions.clear()
    for (const id of ids) peer.exceptions.add(id)
  }

  private act(action: string, entity: Modelled, peer: Peer, owner: string | undefined, seed: number): void {
    const { id, type, state } = entity
    if (action === 'despawn') {
      if (seed % 2 === 0) this.act('change', entity, peer, owner, seed >> 1)
      this.despawn(entity)
    } else if (action === 'setTeam') {
      const team = TEAMS[(seed >> 2) % 3]
      entity.isReadNext ||= team !== entity.team
      this.server.setTeam(id, (entity.team = team))
    } else if (action === 'change') {
      const key = KEYS[type][(seed >> 4) % KEYS[type].length]
      if (key) state[key] = CHANGES[key]!(seed, state[key] as never)
      entity.rounded = undefined
    } else if (action === 'move') entity.isMoving = type === 'unit' && !entity.isMoving
    else if (action === 'setOwner') {
      entity.isReadNext ||= owner !== entity.owner
      this.server.setOwner(id, (entity.owner = owner))
    } else if (action === 'setDormant') {
      this.server.setDormant(id, (entity.isDormant = seed % 2 === 0))
      entity.isReadNext = true
    } else {
      // Half of these undo an earlier one, so that links often see everything again.
      const target = (seed % 8 < 4 && this.entities.find((each) => peer.exceptions.has(each.id))?.id) || id
      peer.link[peer.isOpen !== peer.exceptions.has(target) ? 'hide' : 'show'](target)
      if (!peer.exceptions.delete(target)) peer.exceptions.add(target)
    }
  }

  private permit(peer: Peer): void {
    const seen = this.entities.filter((entity) => peer.sees(entity) && !peer.waitsForSlot(entity.id))
    const permitted: Permitted = new Map(seen.map((entity) => [entity.id, this.seenBy(peer, entity)]))
    peer.allies = new Set(seen.filter((entity) => isTeammate(entity, peer)).map(({ id }) => id))
    peer.permit(permitted)
  }

  private seenBy(peer: Peer, entity: Modelled): Seen {
    const { id, type, owner, captured } = entity
    const owned = owner === peer.name
    const isAllied = isTeammate(entity, peer)
    const before = peer.permitted.get(id)
    if (before?.owned === owned && peer.allies.has(id) === isAllied && sources.get(before) === captured)
      return before
    const state: Fields = {}
    for (const key in captured) {
      if (!isPermitted(key, owned, isAllied)) continue
      state[key] = INITIAL_ONLY.includes(key) ? (before?.state[key] ?? roundedOf(entity)[key]) : captured[key]
    }
    const seen = { type, owned, state }
    sources.set(seen, captured)
    return seen
  }
}
