import { seededRandom } from '../../harness/random.js'

export interface Vector {
  x: number
  y: number
  z: number
}

export interface Quaternion extends Vector {
  w: number
}

export interface Snapshot {
  id: number
  position: Vector
  yaw: number
  stance: number
  sprinting: boolean
  target?: number
}

export interface NameTag {
  id: number
  team: number
  name: string
  score: number
}

export interface Entity {
  id: number
  position: Vector
  velocity: Vector
  rotation: Quaternion
  health: number
  alive: boolean
  visible: boolean
  grounded: boolean
}

export type GameEvent =
  | { type: 'move'; id: number; position: Vector; yaw: number }
  | { type: 'damage'; id: number; attacker: number; amount: number }
  | { type: 'chat'; id: number; text: string }
  | { type: 'spawn'; id: number; position: Vector; name: string }
  | { type: 'despawn'; id: number }

export interface Messages {
  snapshot: Snapshot
  entities: Entity[]
  events: GameEvent[]
}
export type Workload = keyof Messages
export type Layout = 'float32' | 'packed'

const words = 'go left right push mid need ammo cover me behind you nice shot regroup at the bridge'.split(
  ' ',
)
const names = ['Ada', 'Brontë', 'crate_small', 'Grunt', 'Kestrel', 'rocket', 'sentry_turret', 'Wanderer42']

const random = seededRandom(1)
const below = (limit: number): number => Math.floor(random() * limit)
// Floats are float32, as physics engines give them. micro-packed refuses any other.
const { fround } = Math
const within = (limit: number): number => fround((random() * 2 - 1) * limit)
const heading = (): number => fround(random() * 360)
const chance = (probability: number): boolean => random() < probability
const pick = (choices: string[]): string => choices[below(choices.length)]!
const vector = (limit: number): Vector => ({ x: within(limit), y: within(limit), z: within(limit) })
const several = <T>(length: number, create: () => T): T[] => Array.from({ length }, create)

function rotation(): Quaternion {
  const [x, y, z, w] = [within(1), within(1), within(1), within(1)]
  const length = Math.hypot(x, y, z, w)
  return { x: fround(x / length), y: fround(y / length), z: fround(z / length), w: fround(w / length) }
}

function snapshot(): Snapshot {
  const [id, position, yaw] = [below(65_536), vector(1000), heading()]
  const [stance, sprinting] = [below(4), chance(0.5)]
  return chance(0.5)
    ? { id, position, yaw, stance, sprinting, target: below(1_000_000) }
    : { id, position, yaw, stance, sprinting }
}

function entity(): Entity {
  return {
    id: below(65_536),
    position: vector(1000),
    velocity: vector(20),
    rotation: rotation(),
    health: below(256),
    alive: chance(0.9),
    visible: chance(0.5),
    grounded: chance(0.7),
  }
}

function chatLine(): string {
  const line = several(2 + below(8), () => pick(words))
  return [...line, ...(chance(0.1) ? ['olé 🎉'] : [])].join(' ')
}

function event(): GameEvent {
  const [percentile, id] = [below(100), below(65_536)]
  if (percentile < 40) return { type: 'move', id, position: vector(1000), yaw: heading() }
  if (percentile < 65) return { type: 'damage', id, attacker: below(65_536), amount: below(256) }
  if (percentile < 80) return { type: 'chat', id, text: chatLine() }
  if (percentile < 90) return { type: 'spawn', id, position: vector(1000), name: pick(names) }
  return { type: 'despawn', id }
}

export function createNameTags(): NameTag[] {
  return several(1024, () => ({ id: below(65_536), team: below(4), name: pick(names), score: below(65_536) }))
}

/** The messages that a case rotates through. `count` is the number of entities or events in each. */
export function createMessages(workload: Workload, count = 1000): Messages[Workload][] {
  if (workload === 'snapshot') return several(1024, snapshot)
  return several(4, () => (workload === 'entities' ? several(count, entity) : several(count, event)))
}
