/** The numbers of a pose: position, then rotation, then velocity. */
export const POSE = 10

/** A world's motion, worked out apart from any library, so that only replication is timed. */
export interface Scene {
  /** `'cube'` has a position and a rotation. `'walker'` adds velocity, health, three flags and ammo. */
  readonly kind: 'cube' | 'walker'
  readonly entities: number
  /** Client i owns entity i. */
  readonly clients: number
  /** `POSE` numbers for each entity. */
  readonly poses: Float64Array
  readonly statuses: readonly Status[]
  /** The entities that a client sees at first, where it does not see them all. */
  readonly sight?: (client: number) => readonly number[]
  /** The one entity that a client never sees, where it sees all the others. */
  readonly hidden?: (client: number) => number
  /** Moves the poses and statuses on by one tick, and tells what changed. */
  step(): Changes
}

export interface Status {
  health: number
  alive: boolean
  crouching: boolean
  firing: boolean
  ammo: number
}

export interface Changes {
  readonly moved: readonly number[]
  readonly hurt: readonly number[]
  readonly sightings: readonly Sighting[]
}

export interface Sighting {
  readonly client: number
  readonly entity: number
  readonly isSeen: boolean
}

/** Positions take 16 bits over this many metres either way, and velocities over this many a second. */
export const REACH = { cube: 64, walker: 1024, velocity: 32 }

/** The quantization steps of a walker's position and velocity, and of a component of `quatSmallest3()`. */
export const STEP = {
  position: (2 * REACH.walker) / 65_535,
  velocity: (2 * REACH.velocity) / 65_535,
  rotation: Math.SQRT1_2 / 511,
}

export const TICKS_A_SECOND = 60
