// How a ship flies and shoots. The server and the page both run this.
import { predicted } from 'bitloom/replication'
import { ahead, clamp, distanceTo, distanceToWall, move, type Vector } from './geometry.js'
import { Arena, FULL_AMMO, RELOAD_TICKS, SHIP_RADIUS, TOP_SPEED } from './protocol.js'
import type { Controls, Orb, Ship } from './protocol.js'

const TURN = 0.1
const THRUST = 0.7
const DRAG = 0.94
const TICKS_A_SHOT = 5
const TICKS_A_ROUND = 3
const RANGE = 340

export const flight = predicted(Arena, {
  type: 'ship',
  input: 'controls',
  fields: ['position', 'velocity', 'heading', 'thrusting', 'ammo', 'idleTicks', 'shotNumber'],
  step,
})

/** One tick of a pilot's controls. */
export function step(ship: Ship, { left, right, thrust, fire }: Controls): void {
  ship.heading += (Number(right) - Number(left)) * TURN
  ship.thrusting = thrust
  const { x, y } = ahead(ship.velocity, ship.heading, thrust ? THRUST : 0)
  // Rounding would undo the drag on a slow ship, and leave it creeping.
  const drag = Math.hypot(x, y) < 0.25 ? 0 : DRAG
  ship.velocity = withinTopSpeed({ x: x * drag, y: y * drag })
  move(ship, SHIP_RADIUS)

  ship.idleTicks++
  if (fire && ship.ammo > 0 && ship.idleTicks >= TICKS_A_SHOT) {
    ship.ammo--
    ship.idleTicks = 0
    ship.shotNumber = (ship.shotNumber + 1) % 256
  } else if (ship.idleTicks >= RELOAD_TICKS) {
    ship.ammo = Math.min(ship.ammo + 1, FULL_AMMO)
    ship.idleTicks = RELOAD_TICKS - TICKS_A_ROUND
  }
}

/** Whether the latest step fired the gun. */
export const hasFired = (ship: Ship): boolean => ship.idleTicks === 0

export function withinTopSpeed({ x, y }: Vector): Vector {
  return { x: clamp(x, -TOP_SPEED, TOP_SPEED), y: clamp(y, -TOP_SPEED, TOP_SPEED) }
}

export interface Shot {
  from: Vector
  to: Vector
  target: number | null
}

/** Raycasts a ship's beam to the first of the others that is in its way. */
export function trace(
  { position: from, heading }: Pick<Ship, 'position' | 'heading'>,
  others: readonly { id: number; state: Orb | Pick<Ship, 'position'> | undefined }[],
): Shot {
  let length = Math.min(RANGE, distanceToWall(from, heading) - 1)
  let target: number | null = null
  for (const { id, state } of others) {
    const distance = state ? distanceTo({ radius: SHIP_RADIUS, ...state }, from, heading) : Infinity
    if (distance < length) [length, target] = [distance, id]
  }
  return {
    from: ahead(from, heading, Math.min(SHIP_RADIUS, length)),
    to: ahead(from, heading, length),
    target,
  }
}
