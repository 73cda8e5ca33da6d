import assert from 'node:assert/strict'
import { asReceived, bool, quantized, quatSmallest3, u8, vec3, vec4 } from 'bitloom'
import {
  component,
  createClient,
  createServer,
  ownerOnly,
  protocol,
  type ComponentValue,
} from 'bitloom/replication'
import { warmBitloom } from '../../harness/warm-bitloom.js'
import { Peer } from './peer.js'
import { POSE, REACH, type Scene } from './scene.js'
import { sightOf, witnessesOf, type Session } from './session.js'

/** An unreliable network. The clients take the one-way delays in turn. */
export interface Wire {
  readonly delays: readonly number[]
  readonly loss: number
  readonly bytesPerTick?: number
}

export interface Setup {
  /** Without it, the transport is reliable and immediate. */
  readonly wire?: Wire
  /** Gives a cube's rotation the same four 16-bit fields as Colyseus has, in place of `quatSmallest3`. */
  readonly hasFineRotations?: boolean
}

const within = (reach: number) => quantized({ min: -reach, max: reach, bits: 16 })
const vectorWithin = (reach: number) => vec3(within(reach))
const Cube = component(
  { position: vectorWithin(REACH.cube), rotation: quatSmallest3() },
  { condition: 'onChange' },
)
const FineCube = component(
  {
    position: vectorWithin(REACH.cube),
    // Not a literal of codecs, which would share its hidden class with every rotation and have their numbers boxed.
    rotation: vec4(within(1)),
  },
  { condition: 'onChange' },
)
const Walker = component(
  {
    position: vectorWithin(REACH.walker),
    rotation: quatSmallest3(),
    velocity: vectorWithin(REACH.velocity),
    health: u8,
    alive: bool,
    crouching: bool,
    firing: bool,
    ammo: ownerOnly(u8),
  },
  { condition: 'onChange' },
)
type Walker = ComponentValue<typeof Walker>

/** Enough for a round trip, some losses, and a backlog under a budget. */
const SETTLING_TICKS = 120

export function bitloom(scene: Scene, { wire, hasFineRotations }: Setup): Session {
  warmBitloom()
  const { poses, statuses } = scene
  const isWalker = scene.kind === 'walker'
  const Entity = (isWalker ? Walker : hasFineRotations ? FineCube : Cube) as typeof Walker
  const Game = protocol({ components: { entity: Entity } })
  const server = createServer(Game)
  const entities = Array.from({ length: scene.entities }, (_, index) => {
    const pose = { position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } }
    // Not a spread, after which Node 20 gives every object a hidden class of its own.
    return Object.assign(pose, isWalker && { velocity: { x: 0, y: 0, z: 0 }, ...statuses[index] }) as Walker
  })

  function move(index: number): void {
    const { position, rotation, velocity } = entities[index]!
    const at = index * POSE
    position.x = poses[at]!
    position.y = poses[at + 1]!
    position.z = poses[at + 2]!
    rotation.x = poses[at + 3]!
    rotation.y = poses[at + 4]!
    rotation.z = poses[at + 5]!
    rotation.w = poses[at + 6]!
    if (!isWalker) return
    velocity.x = poses[at + 7]!
    velocity.y = poses[at + 8]!
    velocity.z = poses[at + 9]!
  }

  const ids = entities.map((entity, index) => {
    move(index)
    return server.spawn('entity', entity, { owner: index < scene.clients ? `client ${index}` : undefined })
  })
  const transport = wire ? 'unreliable' : 'reliable'
  const links = Array.from({ length: scene.clients }, (_, client) => {
    const visible = scene.sight ? 'none' : 'all'
    const link = server.connect(`client ${client}`, { transport, visible, bytesPerTick: wire?.bytesPerTick })
    for (const index of scene.sight?.(client) ?? []) link.show(ids[index]!)
    if (scene.hidden) link.hide(ids[scene.hidden(client)]!)
    return link
  })
  let peers = links.map((_, at) => {
    const conditions = wire && { seed: at, loss: wire.loss, delay: wire.delays[at % wire.delays.length] }
    return new Peer(createClient(Game, { transport }), conditions)
  })
  // An unreliable link depends on its client's acknowledgements, so there they all decode.
  const witnesses = witnessesOf(scene)
  const decodes = (client: number): boolean => wire !== undefined || witnesses.has(client)
  let bytes = 0

  const session: Session = {
    serve({ moved, hurt, sightings }) {
      for (const index of moved) move(index)
      for (const index of hurt) Object.assign(entities[index]!, statuses[index])
      for (const { client, entity, isSeen } of sightings) {
        if (isSeen) links[client]!.show(ids[entity]!)
        else links[client]!.hide(ids[entity]!)
      }
      for (let at = 0; at < links.length; at++) peers[at]!.toServer.deliver(links[at]!)
      const issues = server.tick()
      if (issues.length > 0) throw new Error(issues[0]!.message)
      for (let at = 0; at < links.length; at++) peers[at]!.fromServer.collect(links[at]!)
    },
    carry() {
      for (const [at, peer] of peers.entries()) {
        const packets = peer.fromServer.take()
        for (const packet of packets) bytes += packet.length
        if (decodes(at) || !peer.client.connected) peer.carryDown(packets)
      }
    },
    receive: () => peers[0]!.answer(),
    finish() {
      for (const peer of peers.slice(1)) peer.answer()
      for (const peer of peers) peer.carryUp()
    },
    get bytes() {
      return bytes
    },
    check() {
      if (wire) settle()
      const rounded = entities.map(asReceived(Entity.codec))
      peers.forEach(({ client }, at) => {
        if (!decodes(at)) return
        const sight = sightOf(scene, at)
        assert.equal(client.entities.size, sight.length)
        for (const index of sight) {
          const { ammo, ...open } = rounded[index]!
          assert.deepEqual(client.entities.get(ids[index]!)?.state, index === at ? rounded[index] : open)
        }
      })
    },
    dropClients() {
      peers = []
    },
  }

  function settle(): void {
    for (let tick = 0; tick < SETTLING_TICKS; tick++) {
      session.serve({ moved: [], hurt: [], sightings: [] })
      session.carry()
      session.receive()
      session.finish()
    }
  }

  return session
}
