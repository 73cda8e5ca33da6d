import type { ComponentState } from 'bitloom/replication'
import type { Vector } from '../geometry.js'
import { FULL_AMMO, HEIGHT, SHIP_RADIUS, SIGHT, WIDTH, type Orb, type Ship } from '../protocol.js'

type Pen = CanvasRenderingContext2D

const HULL = 'M 26 0 L -18 18 L -9 0 L -18 -18 Z'

/** Starts a frame, with one pixel of the canvas to each of the screen. */
export function drawFloor(pen: Pen): void {
  const { canvas } = pen
  const scale = devicePixelRatio * Math.min(canvas.clientWidth / WIDTH, canvas.clientHeight / HEIGHT)
  const [width, height] = [Math.round(WIDTH * scale), Math.round(HEIGHT * scale)]
  if (canvas.width !== width) Object.assign(canvas, { width, height })
  pen.setTransform(scale, 0, 0, scale, 0, 0)
  pen.fillStyle = '#0b1021'
  pen.fillRect(0, 0, WIDTH, HEIGHT)
  pen.fillStyle = '#161d38'
  for (let x = 100; x < WIDTH; x += 100) pen.fillRect(x, 0, 1.5, HEIGHT)
  for (let y = 100; y < HEIGHT; y += 100) pen.fillRect(0, y, WIDTH, 1.5)
  pen.strokeStyle = '#2c3660'
  pen.lineWidth = 4
  pen.strokeRect(0, 0, WIDTH, HEIGHT)
}

export function drawOrb(pen: Pen, { position, radius, paint }: Orb): void {
  const hue = paint ?? 185 + 7 * radius
  pen.beginPath()
  pen.arc(position.x, position.y, radius, 0, 2 * Math.PI)
  pen.fillStyle = `hsl(${hue} 80% 60% / ${paint === undefined ? 0.25 : 0.85})`
  pen.strokeStyle = `hsl(${hue} 85% 66%)`
  pen.lineWidth = 1.8
  pen.fill()
  pen.stroke()
}

/** The edge of what the server sends with interest management on. */
export function drawSight(pen: Pen, { x, y }: Vector): void {
  pen.beginPath()
  pen.arc(x, y, SIGHT, 0, 2 * Math.PI)
  pen.strokeStyle = '#39436b'
  pen.lineWidth = 2
  pen.stroke()
}

/** Where the player's ship would be drawn without prediction. */
export function drawGhost(pen: Pen, { position, heading }: ComponentState<typeof Ship>): void {
  pen.save()
  pen.translate(position.x, position.y)
  pen.rotate(heading)
  pen.strokeStyle = '#8b95b5'
  pen.lineWidth = 2
  pen.setLineDash([5, 4])
  pen.stroke(new Path2D(HULL))
  pen.restore()
}

export function drawShip(pen: Pen, ship: ComponentState<typeof Ship>): void {
  const colour = `hsl(${ship.hue} 100% 66%)`
  pen.save()
  pen.translate(ship.position.x, ship.position.y)
  pen.fillStyle = pen.strokeStyle = colour
  pen.font = '600 20px system-ui, sans-serif'
  pen.textAlign = 'center'
  pen.fillText(ship.name, 0, -2.2 * SHIP_RADIUS)
  // Only the owner has this field.
  if (ship.ammo !== undefined) {
    pen.beginPath()
    pen.arc(0, 0, 1.7 * SHIP_RADIUS, 0, (2 * Math.PI * ship.ammo) / FULL_AMMO)
    pen.lineWidth = 3
    pen.stroke()
  }
  pen.rotate(ship.heading)
  if (ship.thrusting) glowing(pen, '#ffd9a0', `M -12 7 L ${-40 - 14 * Math.random()} 0 L -12 -7 Z`)
  glowing(pen, colour, HULL)
  pen.restore()
}

function glowing(pen: Pen, colour: string, outline: string): void {
  const shape = new Path2D(outline)
  pen.fillStyle = pen.strokeStyle = colour
  pen.lineJoin = 'round'
  pen.globalAlpha = 0.12
  for (pen.lineWidth of [18, 9]) pen.stroke(shape)
  pen.globalAlpha = 1
  pen.fill(shape)
}
