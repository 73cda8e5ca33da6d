import { demand, demandInteger, demandOptions, show } from '../../bits/fault.js'
import type { Endpoint } from '../../replication/connection/api.js'
import {
  createClient,
  createServer,
  type LinkOptions,
  type Protocol,
  type Server,
} from '../../replication/world/index.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { Override } from '../arbitrary/arbitrary.js'
import type { NetworkChannel } from './channel.js'
import type { NetworkConditions } from './conditions.js'
import { differenceOf } from './difference.js'
import { Fate } from './fate.js'
import { simulatedNetwork } from './network.js'
import { randomGame } from './random-game.js'

/** Settings for {@link checkConvergence}. */
export interface ConvergenceOptions<P extends Protocol = Protocol> {
  /**
   * Sets your game up on a new server, and gives the function that plays one tick of it. `random` is a seeded
   * `Math.random`. Default: random spawns, despawns, values, owners and visibility.
   */
  readonly game?: ((server: Server<P>, random: () => number) => (tick: number) => void) | undefined
  /** Generators for the random game, as for `arbitrary`. */
  readonly overrides?: readonly Override[] | undefined
  /** Default: 30% loss in bursts of 3, a delay of 2 to 5 ticks, 10% repeats and 10% reordering. */
  readonly network?: NetworkConditions | undefined
  /** For `server.connect`. Default: an unreliable transport. */
  readonly link?: Partial<LinkOptions> | undefined
  /** They are named `client 1` and so on. The first joins at once, the others in the first half. Default: 3. */
  readonly clients?: number | undefined
  /** How long the game is played in each run. Default: 200. */
  readonly ticks?: number | undefined
  /** How long the clients then get to catch up, with no loss. Default: 300. */
  readonly settlingTicks?: number | undefined
  /** Default: 10. */
  readonly runs?: number | undefined
  /** The first run's seed. Each later run takes the next. Default: 1. */
  readonly seed?: number | undefined
}

const ROUGH: NetworkConditions = { loss: 0.3, burst: 3, delay: 2, jitter: 3, repeats: 0.1, reordering: 0.1 }
/** How long a client must hold the right state, since an older packet may still be on its way. */
const STEADY_TICKS = 10
/** The game's random stream. The network's channels use those from 0 up. */
const GAME_STREAM = -1

/**
 * Plays a world over a bad network, stops the game and the loss, and checks that every client comes to equal
 * what it may see of the server. Throws an `Error` that names the client, the field and the seed, so it works in
 * any test runner. It also fails on a value that does not fit its codec, and on a refused packet.
 *
 * @example test('Game converges', () => checkConvergence(Game, { link: { bytesPerTick: 600 } }))
 */
export function checkConvergence<P extends Protocol>(
  protocol: P,
  options?: ConvergenceOptions<NoInfer<P>>,
): void
export function checkConvergence(protocol: Protocol, options: ConvergenceOptions = {}): void {
  demand(protocol?.fingerprint, 'checkConvergence', `expected a protocol, got ${show(protocol)}`)
  const {
    runs = 10,
    seed = 1,
    clients = 3,
    ticks = 200,
    settlingTicks = 300,
  } = checkSpelling(demandOptions(options, 'checkConvergence'), 'checkConvergence', [
    'runs',
    'seed',
    'clients',
    'ticks',
    'settlingTicks',
    'game',
    'overrides',
    'network',
    'link',
  ])
  for (const [name, count] of Object.entries({ runs, clients, ticks, settlingTicks })) {
    demandInteger('checkConvergence', name, count, 1)
  }
  for (let run = 0; run < runs; run++) {
    playOnce(protocol, options, { seed: seed + run, clients, ticks, settlingTicks })
  }
}

function playOnce(
  protocol: Protocol,
  { game, overrides, network: conditions = ROUGH, link: linkOptions }: ConvergenceOptions,
  { seed, clients, ticks, settlingTicks }: Record<'seed' | 'clients' | 'ticks' | 'settlingTicks', number>,
): void {
  const network = simulatedNetwork({ ...conditions, seed })
  const server = createServer(protocol)
  const dice = new Fate(seed, GAME_STREAM)
  const play = game ? game(server, () => dice.next()) : randomGame(server, dice, overrides)
  demand(typeof play === 'function', 'checkConvergence', 'game must give the function that plays a tick')
  const transport = linkOptions?.transport ?? 'unreliable'
  const peers: ReturnType<typeof join>[] = []

  function fail(problem: string): never {
    throw new Error(`checkConvergence: ${problem}\n  tick: ${server.currentTick}\n  seed: ${seed}`)
  }

  function join(name: string) {
    const link = server.connect(name, { ...linkOptions, transport })
    const client = createClient(protocol, { transport, maxPacketBytes: linkOptions?.maxPacketBytes })
    return { link, client, down: network.channel(transport), up: network.channel(transport) }
  }

  function carry(sender: Endpoint, channel: NetworkChannel, receiver: Endpoint): void {
    for (let packet; (packet = sender.nextPacket());) channel.send(packet)
    for (const packet of channel.receive()) {
      const result = receiver.receive(packet)
      if (result._tag === 'Left') fail(`a packet was refused: ${result.left.message}`)
    }
  }

  function exchange(): void {
    const [issue] = server.tick()
    if (issue) fail(`${issue.type} ${issue.entity} does not fit: ${issue.message}`)
    for (const { link, client, down, up } of peers) {
      carry(link, down, client)
      carry(client, up, link)
    }
    network.tick()
  }

  function firstDifference(): string | undefined {
    // The game may have closed a client's link.
    for (const { link, client } of peers.filter(({ link }) => !link.closed)) {
      const difference = differenceOf(server, link, client)
      if (difference) return `${link.name} did not converge: ${difference}`
    }
    return undefined
  }

  for (let tick = 0; tick < ticks; tick++) {
    while (peers.length < clients && tick >= Math.floor((peers.length * ticks) / (2 * clients))) {
      peers.push(join(`client ${peers.length + 1}`))
    }
    play(tick)
    exchange()
  }

  network.configure({ loss: 0 })
  for (let waited = 1, steady = 0; steady < STEADY_TICKS; waited++) {
    exchange()
    const difference = firstDifference()
    if (difference && waited >= settlingTicks) fail(difference)
    steady = difference ? 0 : steady + 1
  }
}
