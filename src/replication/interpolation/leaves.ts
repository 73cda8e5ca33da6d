import type { Blend } from './blend.js'

type Axes = Readonly<Record<string, number>>

/** Below this sine, the arc is as good as straight, and dividing by it would lose precision. */
const NEARLY_PARALLEL = 1e-6

/** Holds the earlier value. The later one shows once the share reaches 1. */
export function step<T>(from: T): T {
  return from
}

export function linear(from: number, to: number, share: number): number {
  const distance = to - from
  return Number.isFinite(distance) ? from + distance * share : from
}

/** Linear, and never extrapolates out of a range. */
export function bounded(min: number, max: number): Blend<number> {
  return (from, to, share) =>
    share < 0 ? Math.min(Math.max(linear(from, to, share), min), max) : linear(from, to, share)
}

/** A user's blend is promised a share from 0 to 1, so it takes no part in extrapolation. */
export function withoutExtrapolation<T>(blend: Blend<T>): Blend<T> {
  return (from, to, share) => (share < 0 ? from : blend(from, to, share))
}

/** The short way round, giving an angle from 0 up to a full turn, as the codec does. */
export function circular(turn: number): Blend<number> {
  return (from, to, share) => {
    const distance = to - from
    const angle = from + (distance - turn * Math.round(distance / turn)) * share
    const wrapped = angle - turn * Math.floor(angle / turn)
    return wrapped < turn ? wrapped : 0
  }
}

/** Slerp. `q` and `-q` are one rotation, so it heads for the nearer. */
export function rotation(from: Axes, to: Axes, share: number): Axes {
  const axes = ['x', 'y', 'z', 'w']
  const cosine = cosineOf(from, to, axes)
  return alongArc(from, to, share, axes, Math.abs(cosine), cosine < 0 ? -1 : 1)
}

/** Along the great circle. Opposite directions have no shortest way between them, so they step. */
export function direction(from: Axes, to: Axes, share: number): Axes {
  const axes = ['x', 'y', 'z']
  return alongArc(from, to, share, axes, cosineOf(from, to, axes), 1)
}

function cosineOf(from: Axes, to: Axes, axes: readonly string[]): number {
  const dot = (a: Axes, b: Axes): number => axes.reduce((sum, axis) => sum + a[axis]! * b[axis]!, 0)
  return dot(from, to) / Math.sqrt(dot(from, from) * dot(to, to))
}

function alongArc(from: Axes, to: Axes, share: number, axes: string[], cosine: number, sign: number): Axes {
  const arc = Math.acos(Math.min(cosine, 1))
  const sine = Math.sin(arc)
  const isCurved = sine > NEARLY_PARALLEL
  if (!isCurved && !(cosine > 0)) return from
  const early = isCurved ? Math.sin(arc * (1 - share)) / sine : 1 - share
  const late = sign * (isCurved ? Math.sin(arc * share) / sine : share)
  const result: Record<string, number> = {}
  for (const axis of axes) result[axis] = from[axis]! * early + to[axis]! * late
  return result
}
