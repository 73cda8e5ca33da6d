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
import { Peer, type Permitted } from './peer.js'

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
}).flatMap(([action, weight]) => Array<string>(weight).fill(action))

/** An action, a number that picks its entity or client, and one for the rest. Any numbers make sense. */
export type Step = readonly [action: string, pick: number, seed: number]

export interface Setup {
  readonly network: NetworkOptions
  readonly links: readonly LinkOptions[]
}

interface Modelled {
  readonly id: number
  readonly type: Type
  readonly state: Fields
  owner: string | undefined
  isMoving: boolean
  isDormant: boolean
  isReadNext: boolean
  /** The state as last read, rounded. */
  captured: Fields
}

const MAX_ENTITIES = 24

/** A server and its clients on a simulated network, beside a plain model of what each client may hold. */
export class Simulation {
  readonly server = createServer(Game)
  readonly network
  readonly peers: Peer[]
  /** Runs the server's tick. A test may wrap it. */
  serve = (): void => assert.deepEqual(this.server.tick(), [])
  entities: Modelled[] = []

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
    else if (action === 'spawn')
      this.spawn((['unit', 'unit', 'unit', 'beacon', 'marker'] as const)[pick % 5]!, owner, seed)
    else if (action === 'send')
      peer.send(pick % 2 === 0, pick % 8 < 6, seed % 5 === 0 ? seed % 2000 : seed % 9)
    else if (action === 'stall') peer.stalledUntil = server.currentTick + (pick % 12)
    else if (action === 'refuse') peer.refusesNext = true
    else if (action === 'reconnect') {
      if (pick % 3 === 0) peer.connect()
    } else if (action === 'setVisible') {
      if (pick % 3 === 0) this.setVisible(peer, pick)
    } else if (entity) this.act(action, entity, peer, owner, seed)
  }

  tick(): void {
    for (const { id, state, isMoving } of this.entities)
      if (isMoving) move(state as Unit, this.server.currentTick + id * 7)
    this.serve()
    const rounded = new Map<number, Fields>()
    for (const entity of this.entities) {
      const codec = Game.components[entity.type].codec
      rounded.set(entity.id, codec.decodeOrThrow(codec.encode(entity.state as never)))
      if (entity.isReadNext) entity.captured = rounded.get(entity.id)!
      entity.isReadNext = !entity.isDormant
    }
    for (const peer of this.peers) peer.permit(this.permittedTo(peer, rounded))
    for (const peer of this.peers) peer.exchange()
    this.network.tick()
  }

  /** Stops the loss and the changes, and waits until every client holds just what it may. */
  settle(): void {
    this.network.configure({ loss: 0 })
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

  private spawn(type: Type, owner: string | undefined, seed: number): void {
    if (this.entities.length === MAX_ENTITIES) return
    const state = stateOf(type, seed)
    const isDormant = seed % 11 === 0
    const id = this.server.spawn(type, state as never, { owner, dormant: isDormant })
    const isMoving = type === 'unit' && seed % 3 !== 0
    this.entities.push({ id, type, state, owner, isMoving, isDormant, isReadNext: true, captured: {} })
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
      this.server.despawn(id)
      this.entities = this.entities.filter((other) => other !== entity)
      for (const { exceptions } of this.peers) exceptions.delete(id)
    } else if (action === 'change') {
      const key = KEYS[type][(seed >> 4) % KEYS[type].length]
      if (key) state[key] = CHANGES[key]!(seed, state[key] as never)
    } else if (action === 'move') entity.isMoving = type === 'unit' && !entity.isMoving
    else if (action === 'setOwner') {
      entity.isReadNext ||= owner !== entity.owner
      this.server.setOwner(id, (entity.owner = owner))
    } else if (action === 'setDormant') {
      this.server.setDormant(id, (entity.isDormant = seed % 2 === 0))
      entity.isReadNext = true
    } else {
      // Half of these undo an earlier one, so that links often see everything again.
      const target = (seed % 8 < 4 && [...peer.exceptions][0]) || id
      peer.link[peer.sees(target) ? 'hide' : 'show'](target)
      if (!peer.exceptions.delete(target)) peer.exceptions.add(target)
    }
  }

  private permittedTo(peer: Peer, rounded: Map<number, Fields>): Permitted {
    const permitted: Permitted = new Map()
    for (const { id, type, owner, captured } of this.entities) {
      if (!peer.sees(id)) continue
      const owned = owner === peer.name
      const before = peer.permitted.get(id)?.state
      const state: Fields = {}
      for (const key in captured) {
        if (!isPermitted(key, owned)) continue
        state[key] = INITIAL_ONLY.includes(key) ? (before?.[key] ?? rounded.get(id)![key]) : captured[key]
      }
      permitted.set(id, { type, owned, state })
    }
    return permitted
  }
}
