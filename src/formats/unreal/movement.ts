import { bind, bool, extend, imap, optional, presentIf, struct, type Codec } from '../../index.js'
import { byVersion, since } from '../../replication/index.js'
import { checkObject, demand } from '../checks.js'
import { packedInt } from './integers.js'
import { packedVector, type Vector } from './packed-vector.js'
import { rotator, rotatorShort, type Rotator } from './rotation.js'

/** `FRepMovement`. The flags on the wire say which of the optional fields are there. */
export interface RepMovement {
  sleep: boolean
  location: Vector
  rotation: Rotator
  linearVelocity: Vector
  /** Present exactly when the actor replicates physics. */
  angularVelocity?: Vector
  /** From version 25, except in 26. */
  serverFrame?: number
  /** From version 25, except in 26. */
  serverHandle?: number
  /** From version 35. */
  acceleration?: Vector
}

/** Settings for {@link repMovement}. They are the actor's own, and not on the wire. */
export interface RepMovementOptions {
  /** The steps in a unit of location. Default: 1. */
  readonly locationScale?: 1 | 10 | 100 | undefined
  /** The steps in a unit of velocity and acceleration. Default: 1. */
  readonly velocityScale?: 1 | 10 | 100 | undefined
  /** The bits of an angle. Default: 8. */
  readonly rotationBits?: 8 | 16 | undefined
}

const MAX_BITS_BY_SCALE = { 1: 24, 10: 27, 100: 30 }

/**
 * `FRepMovement`, an actor's replicated movement. Decoding needs the version. A field that the version being
 * written lacks is `invalid_value`.
 *
 * @example const pawn = repMovement({ locationScale: 100 })
 */
export function repMovement(options: RepMovementOptions = {}): Codec<RepMovement> {
  demand(typeof options === 'object' && options !== null, 'repMovement', 'expected an object of options')
  const { locationScale = 1, velocityScale = 1, rotationBits = 8, ...others } = options
  for (const name of Object.keys(others)) demand(false, 'repMovement', `there is no option ${name}`)
  demand(
    rotationBits === 8 || rotationBits === 16,
    'repMovement',
    `rotationBits is 8 or 16, not ${rotationBits}`,
  )
  const velocity = vectorOf(velocityScale, 'velocityScale')
  const serverFlag = byVersion(since(25, bool, { default: false }), {
    26: since(27, bool, { default: false }),
  })
  return struct({
    sleep: bool,
    physics: bool,
    hasServerFrame: serverFlag,
    hasServerHandle: serverFlag,
    location: vectorOf(locationScale, 'locationScale'),
    rotation: rotationBits === 8 ? rotator : rotatorShort,
    linearVelocity: velocity,
  }).pipe(
    bind('angularVelocity', ({ physics }) => presentIf(physics, velocity)),
    bind('serverFrame', ({ hasServerFrame }) => presentIf(hasServerFrame, packedInt)),
    bind('serverHandle', ({ hasServerHandle }) => presentIf(hasServerHandle, packedInt)),
    extend({ acceleration: since(35, optional(velocity)) }),
    imap(
      ({ physics, hasServerFrame, hasServerHandle, ...movement }): RepMovement => movement,
      (movement) => ({
        ...checkObject(movement),
        physics: movement.angularVelocity !== undefined,
        hasServerFrame: movement.serverFrame !== undefined,
        hasServerHandle: movement.serverHandle !== undefined,
      }),
    ),
  )
}

function vectorOf(scale: 1 | 10 | 100, name: string): Codec<Vector> {
  demand(Object.hasOwn(MAX_BITS_BY_SCALE, scale), 'repMovement', `${name} is 1, 10 or 100, not ${scale}`)
  return packedVector(scale, MAX_BITS_BY_SCALE[scale])
}
