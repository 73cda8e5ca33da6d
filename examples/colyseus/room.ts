import { type Client, CloseCode, Room } from '@colyseus/core'
import { attachColyseusRoom, createServer } from 'bitloom/replication'
import { Game, HEIGHT, TICK_MS, WIDTH } from './protocol.ts'

const RECONNECT_SECONDS = 30
const OFFSETS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] } as const

const randomCell = () => ({ x: Math.floor(Math.random() * WIDTH), y: Math.floor(Math.random() * HEIGHT) })

/** Two players race for a coin. Colyseus keeps the seats, and bitloom keeps the world. */
export class CoinRoom extends Room {
  override maxClients = 2
  readonly #world = createServer(Game)
  readonly #links = attachColyseusRoom(this)
  readonly #coin = randomCell()
  /** Entity ids, by session id. */
  readonly #players = new Map<string, number>()

  override onCreate(): void {
    this.#world.spawn('coin', this.#coin)
    this.#world.onMessage('move', (direction, link) => this.#move(link.name, direction))
    this.#world.onMessage('say', (text) => {
      // A full queue means that the client is not keeping up.
      for (const link of this.#world.broadcast('said', text)) link.close()
    })
    this.setTimestep(() => {
      for (const issue of this.#world.tick()) console.error(issue.message)
      this.#links.flush()
    }, TICK_MS)
  }

  override onJoin(client: Client): void {
    const player = { ...randomCell(), score: 0, steps: 0 }
    this.#players.set(client.sessionId, this.#world.spawn('player', player, { owner: client.sessionId }))
    this.#connect(client)
  }

  override onDrop(client: Client, code?: number): void {
    // A client that sent a bad packet gets no second chance.
    if (code === CloseCode.WITH_ERROR) return
    // It rejects when time runs out, and Colyseus then calls onLeave.
    this.allowReconnection(client, RECONNECT_SECONDS).catch(() => {})
  }

  /** The session id is the same, so the new link owns the old entity. */
  override onReconnect(client: Client): void {
    this.#connect(client)
  }

  override onLeave(client: Client): void {
    const id = this.#players.get(client.sessionId)
    if (id !== undefined) this.#world.despawn(id)
    this.#players.delete(client.sessionId)
  }

  #connect(client: Client): void {
    this.#links.attach(this.#world.connect(client.sessionId, { transport: 'reliable' }), client)
  }

  #move(sessionId: string, direction: keyof typeof OFFSETS): void {
    const entity = this.#world.entities.get(this.#players.get(sessionId) ?? 0)
    if (entity?.type !== 'player') return
    const player = entity.state
    const [dx, dy] = OFFSETS[direction]
    player.x = (player.x + dx + WIDTH) % WIDTH
    player.y = (player.y + dy + HEIGHT) % HEIGHT
    player.steps++
    if (player.x !== this.#coin.x || player.y !== this.#coin.y) return
    player.score++
    Object.assign(this.#coin, randomCell())
  }
}
