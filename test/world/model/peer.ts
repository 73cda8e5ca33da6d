import assert from 'node:assert/strict'
import {
  createClient,
  type Client,
  type Endpoint,
  type Link,
  type LinkOptions,
  type Server,
} from 'bitloom/replication'
import type { NetworkChannel, SimulatedNetwork } from 'bitloom/testing'
import { hasSlot } from '../../../src/replication/world/masks.js'
import type { View } from '../../../src/replication/world/server/view.js'
import type { World } from '../../../src/replication/world/server/world.js'
import { Game, noteOf, TYPES, type Fields } from './game.js'

export interface Seen {
  readonly type: string
  readonly owned: boolean
  readonly state: Fields
}

/** What a client may hold as of one tick, by id. */
export type Permitted = Map<number, Seen>

/** One direction's messages: reliable ones must arrive once and in order, and the others at most once. */
class Mailbox {
  sent = 0
  received = 0
  private pings = 0
  private readonly pingsDue = new Set<number>()

  send(from: Endpoint<Game['toServer']>, isReliable: boolean, size: number): void {
    if (isReliable) this.sent += Number(from.send('note', noteOf(this.sent, size)))
    else if (from.send('ping', noteOf(++this.pings, size))) this.pingsDue.add(this.pings)
    this.pingsDue.delete(this.pings - 1000)
  }

  note(value: ReturnType<typeof noteOf>): void {
    assert.deepEqual(value, noteOf(this.received++, value.body.length))
  }

  ping({ serial }: ReturnType<typeof noteOf>): void {
    assert.ok(this.pingsDue.delete(serial), `ping ${serial} came twice`)
  }
}

/** No packet of the simulated networks, and no large record, is older than this when it is read. */
const REMEMBERED_TICKS = 4000

/** One client with its link and channels. It checks laws 2 and 4 of docs/protocol.md at every packet. */
export class Peer {
  readonly client: Client<Game>
  link!: Link<Game>
  toClient = new Mailbox()
  toServer = new Mailbox()
  /** What the game has decided: the default, and the ids that differ from it. */
  isOpen = false
  readonly exceptions = new Set<number>()
  permitted: Permitted = new Map()
  team: string | undefined
  /** The ids among `permitted` whose `teamOnly` fields it may see. */
  allies = new Set<number>()
  /** The socket takes nothing until this tick. */
  stalledUntil = 0
  /** Until these ticks, an unreliable path loses everything, and a reliable one delivers nothing. */
  readonly outageUntil = { down: 0, up: 0 }
  /** How many despawns came with a last state that the model could check. */
  lastStatesSeen = 0
  refusesNext = false
  onPacket: (packet: Uint8Array) => void = () => {}
  beforeDelivery: (packet: Uint8Array) => void = () => {}
  private readonly lastStates = new Map<number, Seen & { readonly tick: number }>()
  private readonly history = new Map<number, Permitted>()
  /** Built from the listeners' calls alone. */
  private readonly mirror = new Map<number, Seen>()
  private readonly ticks = new Map<number, number>()
  private readonly down: NetworkChannel
  private readonly up: NetworkChannel
  /** Messages are counted from when the client has caught up with the newest link. */
  private isCurrent = false

  constructor(
    readonly name: string,
    private readonly options: LinkOptions,
    private readonly server: Server<Game>,
    network: SimulatedNetwork,
    private readonly remembered = REMEMBERED_TICKS,
  ) {
    const { transport, maxPacketBytes } = options
    this.client = createClient(Game, { transport, maxPacketBytes })
    this.down = network.channel(transport)
    this.up = network.channel(transport)
    this.listen()
    this.connect()
  }

  /** The old link's packets stay on their way. */
  connect(): void {
    this.link = this.server.connect(this.name, this.options)
    this.isOpen = this.options.visible !== 'none'
    this.team = this.options.team
    this.exceptions.clear()
    this.permitted = new Map()
    this.toServer = new Mailbox()
    this.isCurrent = false
  }

  sees({ id, isAlwaysVisible }: { id: number; isAlwaysVisible: boolean }): boolean {
    return isAlwaysVisible || this.isOpen !== this.exceptions.has(id)
  }

  /**
   * An entity comes into view late if its slot's last removal is not acknowledged yet, and its `initialOnly` fields are
   * read then. Only the engine knows of slots, so the model asks it, and `checkSettled` sees that no wait lasts.
   */
  waitsForSlot(id: number): boolean {
    const { replicator, host } = this.link as unknown as {
      replicator: { view: View }
      host: { world: World }
    }
    return (
      replicator.view.numbering.isBySlot &&
      hasSlot(replicator.view.vacated, host.world.entities.get(id)!.slot)
    )
  }

  send(isFromServer: boolean, isReliable: boolean, size: number): void {
    if (!this.isCurrent) return
    if (isFromServer) this.toClient.send(this.link, isReliable, size)
    else this.toServer.send(this.client, isReliable, size)
  }

  permit(permitted: Permitted): void {
    const now = this.server.currentTick
    this.history.set(now, (this.permitted = permitted))
    this.history.delete(now - this.remembered)
    for (const [id, { tick }] of this.lastStates) if (tick < now - this.remembered) this.lastStates.delete(id)
  }

  /** If the client holds the entity when it hears of the despawn, `onRemove` must see this. */
  expectLast(id: number, seen: Seen): void {
    this.lastStates.set(id, { ...seen, tick: this.server.currentTick })
  }

  exchange(): void {
    this.flushLink()
    for (const packet of this.arrivals('down')) this.deliver(packet)
    for (let packet; (packet = this.client.nextPacket());) {
      this.checkSize(packet)
      this.up.send(packet)
    }
    for (const packet of this.arrivals('up')) accept(this.link, packet)
    if (this.isCurrent || !this.link.connected) return
    this.isCurrent = true
    this.toClient = new Mailbox()
  }

  /** Law 1, and the rest of law 4: every reliable message has arrived. */
  checkSettled(): void {
    assert.ok(![...this.server.entities.keys()].some((id) => this.waitsForSlot(id)))
    assert.deepEqual(this.held(), this.permitted)
    assert.equal(this.toClient.received, this.toClient.sent)
    assert.equal(this.toServer.received, this.toServer.sent)
    assert.ok(this.link.connected && this.client.connected)
  }

  private arrivals(direction: 'down' | 'up'): Uint8Array[] {
    if (this.server.currentTick >= this.outageUntil[direction]) return this[direction].receive()
    if (this.options.transport === 'unreliable') this[direction].receive()
    return []
  }

  private flushLink(): void {
    let spent = 0
    const isStalled = this.server.currentTick < this.stalledUntil
    for (let packet; !isStalled && (packet = this.link.nextPacket());) {
      if (this.refusesNext) {
        this.refusesNext = false
        return this.link.handBack(packet)
      }
      this.checkSize(packet)
      spent += packet.length
      assert.ok(spent <= (this.options.bytesPerTick ?? Infinity), 'a tick went over its budget')
      this.onPacket(packet)
      this.down.send(packet)
    }
  }

  private checkSize(packet: Uint8Array): void {
    const { transport, maxPacketBytes = transport === 'reliable' ? 65_536 : 1200 } = this.options
    assert.ok(packet.length <= maxPacketBytes, 'a packet is too large')
    assert.equal(packet.buffer.byteLength, packet.length)
  }

  /** Every state that a client shows is one that it was permitted, whole, at the tick that it claims. */
  private deliver(packet: Uint8Array): void {
    this.beforeDelivery(packet)
    accept(this.client, packet)
    for (const { id, type, owned, state, tick } of this.client.entities.values()) {
      const before = this.ticks.get(id) ?? 0
      if (tick === before) continue
      assert.ok(tick > before, `entity ${id} went back from tick ${before} to ${tick}`)
      this.ticks.set(id, tick)
      assert.deepEqual({ type, owned, state }, this.history.get(tick)!.get(id))
      assert.deepEqual({ type, owned, state }, this.mirror.get(id))
    }
    assert.equal(this.mirror.size, this.client.entities.size)
    if (this.ticks.size < 1000) return
    for (const id of this.ticks.keys()) if (!this.mirror.has(id)) this.ticks.delete(id)
  }

  private held(): Permitted {
    return new Map(
      [...this.client.entities].map(([id, { type, owned, state }]) => [id, { type, owned, state }]),
    )
  }

  private listen(): void {
    const { client, mirror } = this
    for (const type of TYPES) {
      client.onSpawn(type, ({ id, owned, state }) => {
        assert.ok(!mirror.has(id), `entity ${id} was spawned twice`)
        mirror.set(id, { type, owned, state: { ...state } })
      })
      client.onChange(type, ({ id, owned, state }, changed) => {
        const before = mirror.get(id)!
        const after = { ...before.state }
        assert.ok(changed.length > 0 || owned !== before.owned)
        for (const key of changed as readonly string[]) {
          const value = (state as Fields)[key]
          assert.notDeepEqual(value, after[key])
          if (key in state) after[key] = value
          else Reflect.deleteProperty(after, key)
        }
        mirror.set(id, { type, owned, state: after })
      })
      client.onRemove(type, ({ id, owned, state }, reason) => {
        assert.ok(mirror.delete(id), `entity ${id} was removed twice`)
        if (reason === 'despawned') assert.ok(!this.server.entities.has(id))
        const last = this.lastStates.get(id)
        if (reason === 'despawned' && last) {
          assert.deepEqual({ type, owned, state, tick: last.tick }, last)
          this.lastStatesSeen++
        }
        // A new connection starts from nothing, and its first packet may be older than the last one's last.
        if (reason === 'reconnected') this.ticks.delete(id)
      })
    }
    client.onMessage('note', (value) => this.toClient.note(value))
    client.onMessage('ping', (value) => this.toClient.ping(value))
  }
}

function accept(endpoint: Pick<Endpoint, 'receive'>, packet: Uint8Array): void {
  const result = endpoint.receive(packet)
  if (result._tag === 'Left') assert.fail(result.left.message)
}
