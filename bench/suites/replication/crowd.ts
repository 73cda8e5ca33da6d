import { seededRandom } from '../../harness/random.js'
import { POSE, TICKS_A_SECOND, type Scene, type Sighting, type Status } from './scene.js'

export interface CrowdSize {
  readonly entities: number
  readonly clients: number
  /** The share of entities that move. */
  readonly moving: number
  /** How many entities each client sees. Default: all. */
  readonly seen?: number
}

/** Of the moving entities, the share whose health, flags and ammo change in a tick. */
const HURT = 0.01
/** A client with limited sight gains one entity and loses another this often, in ticks. */
const SIGHT_PERIOD = 4

/** Walkers on circles over rolling ground, so that position, velocity and rotation all change in every tick. */
export function crowd({ entities, clients, moving, seen }: CrowdSize): Scene {
  const random = seededRandom(5)
  const between = (low: number, high: number): number => low + random() * (high - low)
  const all = Array.from({ length: entities }, (_, entity) => entity)
  const paths = all.map(() => ({
    x: between(-900, 900),
    z: between(-900, 900),
    speed: between(3, 12),
    turn: between(0.4, 2) * (random() < 0.5 ? -1 : 1),
    phase: between(0, 2 * Math.PI),
  }))
  const moved = all.filter((entity) => Math.floor((entity + 1) * moving) > Math.floor(entity * moving))
  const statuses = all.map((): Status => ({
    health: 100,
    alive: true,
    crouching: false,
    firing: false,
    ammo: 30,
  }))
  const poses = new Float64Array(entities * POSE)
  let tick = 0

  function place(entity: number): void {
    const { x, z, speed, turn, phase } = paths[entity]!
    const heading = phase + (turn * tick) / TICKS_A_SECOND
    const [sin, cos] = [Math.sin(heading), Math.cos(heading)]
    const position = [x + (speed / turn) * sin, 10 + sin, z - (speed / turn) * cos]
    const rotation = [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)]
    poses.set([...position, ...rotation, speed * cos, turn * cos, speed * sin], entity * POSE)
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

  all.forEach(place)
  return {
    kind: 'walker',
    entities,
    clients,
    poses,
    statuses,
    ...(seen !== undefined && {
      sight: (client) => Array.from({ length: seen }, (_, at) => (windowStarts[client]! + at) % entities),
    }),
    step() {
      tick++
      moved.forEach(place)
      const victims = moved.filter(() => random() < HURT)
      for (const entity of victims) hurt(statuses[entity]!)
      return { moved, hurt: victims, sightings: seen === undefined ? [] : slideWindows(seen) }
    },
  }
}
