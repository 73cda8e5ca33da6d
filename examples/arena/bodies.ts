// How things move. These are plain objects, which know nothing of packets.
import type { ComponentValue } from 'bitloom/replication'
import {
  FULL_AMMO,
  HEIGHT,
  SHIP_RADIUS,
  WIDTH,
  type Bolt,
  type Input,
  type Orb,
  type Ship,
} from './protocol.js'

interface Vector {
  x: number
  y: number
}

/** Speeds are in pixels a tick. Only the fields of a component are sent, so these stay on the server. */
interface Body {
  position: Vector
  velocity: Vector
  radius: number
}

export type OrbBody = Body & ComponentValue<typeof Orb>
export type ShipBody = Body & ComponentValue<typeof Ship> & { input: Input; cooldown: number }
export type BoltBody = Body & ComponentValue<typeof Bolt> & { shooter: ShipBody }

const ORB_SPEED = 1.6
const between = (low: number, high: number): number => low + Math.random() * (high - low)
const polar = (angle: number, length: number): Vector => ({
  x: Math.cos(angle) * length,
  y: Math.sin(angle) * length,
})

export function newOrb(): OrbBody {
  const position = { x: between(20, WIDTH - 20), y: between(20, HEIGHT - 20) }
  const radius = Math.round(5 + 15 * Math.random() ** 3)
  return { position, velocity: polar(between(0, 2 * Math.PI), ORB_SPEED), radius }
}

export function newShip(number: number): ShipBody {
  return {
    name: `Pilot ${number}`,
    hue: (number * 137 + 260) % 360,
    position: { x: between(0.35, 0.65) * WIDTH, y: between(0.35, 0.65) * HEIGHT },
    velocity: { x: 0, y: 0 },
    radius: SHIP_RADIUS,
    heading: 0,
    thrusting: false,
    score: 0,
    ammo: FULL_AMMO,
    input: { left: false, right: false, thrust: false, fire: false },
    cooldown: 0,
  }
}

/** Follows the pilot's keys, and gives the bolt that the ship fires, if any. */
export function steer(ship: ShipBody): BoltBody | undefined {
  const { left, right, thrust, fire } = ship.input
  ship.heading += (Number(right) - Number(left)) * 0.14
  ship.thrusting = thrust
  const push = polar(ship.heading, thrust ? 0.7 : 0)
  ship.velocity = { x: (ship.velocity.x + push.x) * 0.94, y: (ship.velocity.y + push.y) * 0.94 }

  ship.cooldown--
  if (ship.cooldown < -30 && ship.cooldown % 6 === 0) ship.ammo = Math.min(ship.ammo + 1, FULL_AMMO)
  if (!fire || ship.cooldown > 0 || ship.ammo === 0) return undefined
  ship.ammo--
  ship.cooldown = 4
  const { position, heading, hue } = ship
  return { position: { ...position }, velocity: polar(heading, 18), radius: 4, heading, hue, shooter: ship }
}

/** Eases an orb back to its cruising speed, so that the arena neither boils nor freezes. */
export function cruise({ velocity }: OrbBody): void {
  const speed = Math.hypot(velocity.x, velocity.y) || 1
  const scale = speed > 2 * ORB_SPEED ? 0.97 : speed < ORB_SPEED / 2 ? 1.03 : 1
  velocity.x *= scale
  velocity.y *= scale
}

/** Moves a body, and tells whether it bounced off a wall. */
export function move({ position, velocity, radius }: Body): boolean {
  const along = (axis: 'x' | 'y', size: number): boolean => {
    const free = position[axis] + velocity[axis]
    position[axis] = Math.min(Math.max(free, radius), size - radius)
    if (position[axis] !== free) velocity[axis] *= -1
    return position[axis] !== free
  }
  return [along('x', WIDTH), along('y', HEIGHT)].includes(true)
}

export function touch(a: Body, b: Body): boolean {
  return (a.position.x - b.position.x) ** 2 + (a.position.y - b.position.y) ** 2 < (a.radius + b.radius) ** 2
}

/** An elastic collision, with mass in proportion to area. */
export function bounce(a: Body, b: Body): void {
  const [x, y] = [b.position.x - a.position.x, b.position.y - a.position.y]
  const approach = (a.velocity.x - b.velocity.x) * x + (a.velocity.y - b.velocity.y) * y
  if (approach <= 0) return
  const impulse = (2 * approach) / (x * x + y * y) / (a.radius ** 2 + b.radius ** 2)
  a.velocity.x -= impulse * b.radius ** 2 * x
  a.velocity.y -= impulse * b.radius ** 2 * y
  b.velocity.x += impulse * a.radius ** 2 * x
  b.velocity.y += impulse * a.radius ** 2 * y
}
