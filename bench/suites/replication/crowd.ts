import { seededRandom } from '../../harness/random.js'
import { POSE, STEP, TICKS_A_SECOND, type Scene, type Sighting, type Status } from './scene.js'

export interface CrowdOptions {
  readonly entities: number
  readonly clients: number
  /** The share of entities that walk at any one time. */
  readonly moving: number
  /** How many entities each client sees. Default: all. */
  readonly seen?: number
  /** Hides one entity from each client, a different one for each. */
  readonly hidesOne?: boolean
  /** How far a walker strays from its path in each tick, in quantization steps either way. Default: 2. */
  readonly noise?: number
}

/** Of the moving entities, the share whose health, flags and ammo change in a tick. */
const HURT = 0.01
/** A client with limited sight gains one entity and loses another this often, in ticks. */
const SIGHT_PERIOD = 4
/** Where some entities rest, a walker stops after this many ticks on average, and another starts. */
const MEAN_WALK = 2 * TICKS_A_SECOND

/**
 * Walkers on circles over rolling ground. Position, velocity and heading carry noise, as physics and steering
 * give, since a perfect curve is the best case of a predictor.
 */
export function crowd({ entities, clients, moving, seen, hidesOne, noise = 2 }: CrowdOptions): Scene {
  const random = seededRandom(5)
  const between = (low: number, high: number): number => low + random() * (high - low)
  const stray = (step: number): number => between(-noise, noise) * step
  const all = Array.from({ length: entities }, (_, entity) => entity)
  const paths = all.map(() => ({
    x: between(-900, 900),
    z: between(-900, 900),
    speed: between(3, 12),
    turn: between(0.4, 2) * (random() < 0.5 ? -1 : 1),
    phase: between(0, 2 * Math.PI),
    ticksWalked: 0,
  }))
  const statuses = all.map((): Status => ({
    health: 100,
    alive: true,
    crouching: false,
    firing: false,
    ammo: 30,
  }))
  const poses = new Float64Array(entities * POSE)
  const resting = [...all]
  const takeResting = (): number => resting.splice(Math.floor(random() * resting.length), 1)[0]!
  const walking = Array.from({ length: Math.round(entities * moving) }, takeResting)
  let tick = 0

  function walk(entity: number): void {
    const path = paths[entity]!
    const { x, z, speed, turn, phase } = path
    const heading = phase + (turn * path.ticksWalked++) / TICKS_A_SECOND
    const [sin, cos] = [Math.sin(heading), Math.cos(heading)]
    const halfYaw = heading / 2 + stray(STEP.rotation)
    const at = entity * POSE
    poses[at] = x + (speed / turn) * sin + stray(STEP.position)
    poses[at + 1] = 10 + sin + stray(STEP.position)
    poses[at + 2] = z - (speed / turn) * cos + stray(STEP.position)
    poses[at + 4] = Math.sin(halfYaw)
    poses[at + 6] = Math.cos(halfYaw)
    poses[at + 7] = speed * cos + stray(STEP.velocity)
    poses[at + 8] = turn * cos + stray(STEP.velocity)
    poses[at + 9] = speed * sin + stray(STEP.velocity)
  }

  function halt(entity: number): void {
    poses.fill(0, entity * POSE + 7, (entity + 1) * POSE)
  }

  /** Swaps some walkers for resting entities, and gives those that stopped. */
  function changeWalkers(): number[] {
    const stopped = []
    for (const [at, entity] of walking.entries()) {
      if (resting.length === 0 || random() >= 1 / MEAN_WALK) continue
      walking[at] = takeResting()
      stopped.push(entity)
    }
    resting.push(...stopped)
    return stopped
  }

  function hurt(status: Status): void {
    status.health = (status.health + 94) % 101
    status.alive = status.health > 0
    status.crouching = random() < 0.5
    status.firing = !status.firing
    status.ammo = (status.ammo + 30) % 31
  }

  // Each client sees a window of the entities, which slides.
  const windowStarts = Array.from({ length: clients }, (_, client) =>
    Math.floor((client * entities) / clients),
  )
  function slideWindows(width: number): Sighting[] {
    return windowStarts.flatMap((start, client) => {
      if ((tick + client) % SIGHT_PERIOD !== 0) return []
      windowStarts[client] = start + 1
      return [
        { client, entity: start % entities, isSeen: false },
        { client, entity: (start + width) % entities, isSeen: true },
      ]
    })
  }

  all.forEach(walk)
  resting.forEach(halt)
  return {
    kind: 'walker',
    entities,
    clients,
    poses,
    statuses,
    ...(seen !== undefined && {
      sight: (client) => Array.from({ length: seen }, (_, at) => (windowStarts[client]! + at) % entities),
    }),
    // Spread over the entities that no client owns.
    ...(hidesOne && { hidden: (client) => clients + Math.floor((client * (entities - clients)) / clients) }),
    step() {
      tick++
      const stopped = changeWalkers()
      stopped.forEach(halt)
      walking.forEach(walk)
      const moved = [...walking, ...stopped].sort((a, b) => a - b)
      const victims = moved.filter(() => random() < HURT)
      for (const entity of victims) hurt(statuses[entity]!)
      return { moved, hurt: victims, sightings: seen === undefined ? [] : slideWindows(seen) }
    },
  }
}
