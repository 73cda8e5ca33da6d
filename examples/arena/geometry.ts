import { HEIGHT, WIDTH } from './protocol.js'

export interface Vector {
  x: number
  y: number
}

export interface Circle {
  position: Vector
  radius: number
}

export const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high)

/** The point at a distance from another, in a direction. */
export function ahead({ x, y }: Vector, angle: number, distance: number): Vector {
  return { x: x + Math.cos(angle) * distance, y: y + Math.sin(angle) * distance }
}

/** Moves a body by its velocity, in pixels a tick. It bounces off the walls. */
export function move({ position, velocity }: { position: Vector; velocity: Vector }, radius: number): void {
  for (const axis of ['x', 'y'] as const) {
    const free = position[axis] + velocity[axis]
    position[axis] = clamp(free, radius, (axis === 'x' ? WIDTH : HEIGHT) - radius)
    if (position[axis] !== free) velocity[axis] *= -1
  }
}

/** How far a ray goes before it enters a circle, or `Infinity` if it misses. */
export function distanceTo({ position, radius }: Circle, from: Vector, angle: number): number {
  const [x, y] = [position.x - from.x, position.y - from.y]
  const along = x * Math.cos(angle) + y * Math.sin(angle)
  const across = y * Math.cos(angle) - x * Math.sin(angle)
  if (along < 0 || Math.abs(across) > radius) return Infinity
  return Math.max(along - Math.sqrt(radius ** 2 - across ** 2), 0)
}

/** How far a ray goes before it meets a wall. */
export function distanceToWall({ x, y }: Vector, angle: number): number {
  const within = (at: number, size: number, rate: number): number =>
    (rate > 0 ? size - at : at) / Math.abs(rate)
  return Math.min(within(x, WIDTH, Math.cos(angle)), within(y, HEIGHT, Math.sin(angle)))
}
