// Short-lived visual effects, which are not entities.
import type { Vector } from '../geometry.js'
import type { Shot } from '../ship.js'

const MILLISECONDS = 350

interface Effect {
  readonly start: number
  readonly hue: number
  /** Its shape at an age from 0 to 1. */
  outline(path: CanvasPath, age: number): void
}

let effects: Effect[] = []
const ageOf = ({ start }: Effect): number => (performance.now() - start) / MILLISECONDS

function add(hue: number, outline: Effect['outline']): void {
  effects = [...effects.filter((effect) => ageOf(effect) < 1), { start: performance.now(), hue, outline }]
}

export function addBeam({ from, to }: Pick<Shot, 'from' | 'to'>, hue: number): void {
  add(hue, (path) => {
    path.moveTo(from.x, from.y)
    path.lineTo(to.x, to.y)
  })
}

export function addRing({ x, y }: Vector, hue: number, radius: number): void {
  add(hue, (path, age) => path.arc(x, y, radius * Math.sqrt(age), 0, 2 * Math.PI))
}

export function drawEffects(pen: CanvasRenderingContext2D): void {
  for (const effect of effects) {
    const age = ageOf(effect)
    if (age >= 1) continue
    pen.beginPath()
    effect.outline(pen, age)
    pen.strokeStyle = `hsl(${effect.hue} 100% 78% / ${1 - age})`
    pen.lineWidth = 6 - 4 * age
    pen.stroke()
  }
}
