// How orbs move, on the server alone. These are plain objects, which know nothing of packets.
import { ahead, move, type Circle, type Vector } from './geometry.js'
import { HEIGHT, SHIP_RADIUS, WIDTH, type Orb, type Ship } from './protocol.js'

type Body = Circle & { velocity: Vector }
/** Only the fields of a component are sent, so the velocity stays on the server. */
export type OrbBody = Orb & Body

const ORB_SPEED = 1.6
export const between = (low: number, high: number): number => low + Math.random() * (high - low)

export function newOrb(): OrbBody {
  return {
    position: { x: between(20, WIDTH - 20), y: between(20, HEIGHT - 20) },
    velocity: ahead({ x: 0, y: 0 }, between(0, 2 * Math.PI), ORB_SPEED),
    radius: Math.round(5 + 15 * Math.random() ** 3),
  }
}

export function moveOrbs(orbs: readonly OrbBody[], ships: readonly Ship[]): void {
  // A copy of the velocity, so that orbs bounce off a ship and leave it on its predicted course.
  const bodies = ships.map(({ position, velocity }) => ({
    position,
    velocity: { ...velocity },
    radius: SHIP_RADIUS,
  }))
  for (const orb of orbs) {
    cruise(orb)
    move(orb, orb.radius)
    for (const other of bodies) if (touch(orb, other)) bounce(orb, other)
    bodies.push(orb)
  }
}

/** Eases an orb back to its cruising speed, so that collisions neither speed up nor stop the arena. */
function cruise({ velocity }: Body): void {
  const speed = Math.hypot(velocity.x, velocity.y)
  const scale = speed > 2 * ORB_SPEED ? 0.97 : speed < ORB_SPEED / 2 ? 1.03 : 1
  velocity.x *= scale
  velocity.y *= scale
}

function touch(a: Body, b: Body): boolean {
  return (a.position.x - b.position.x) ** 2 + (a.position.y - b.position.y) ** 2 < (a.radius + b.radius) ** 2
}

/** An elastic collision, with mass in proportion to area. */
function bounce(a: Body, b: Body): void {
  const [x, y] = [b.position.x - a.position.x, b.position.y - a.position.y]
  const approach = (a.velocity.x - b.velocity.x) * x + (a.velocity.y - b.velocity.y) * y
  if (approach <= 0) return
  const impulse = (2 * approach) / (x * x + y * y) / (a.radius ** 2 + b.radius ** 2)
  a.velocity.x -= impulse * b.radius ** 2 * x
  a.velocity.y -= impulse * b.radius ** 2 * y
  b.velocity.x += impulse * a.radius ** 2 * x
  b.velocity.y += impulse * a.radius ** 2 * y
}
