import { custom, imap, u8, type Codec } from '../../index.js'
import { componentOf } from '../checks.js'
import type { Engine } from './engine.js'
import { readFlagged, writeFlagged, XYZ_LANES } from './flagged.js'
import { SINGLE_EPSILON, type Vector4 } from './math.js'

// A rotation as three Euler angles of a byte each. It is the product x · y · z of the turns about those axes.

type Angles = [x: number, y: number, z: number]

const STEP_DEGREES = 360 / 256
/** An angle this close to a step snaps to it. Otherwise single-precision error could cost a whole step. */
const SNAP_DEGREES = 0.001

export function eulerQuaternion(engine: Engine): Codec<Vector4> {
  // Both truncate. Lumberyard's angles run from 0 to 360, and O3DE's from −180 to 180.
  const toWhole = engine === 'lumberyard' ? Math.floor : Math.trunc
  const component = u8.pipe(
    imap(
      (code) => code * STEP_DEGREES,
      (degrees: number) => toWhole(degrees / STEP_DEGREES) & 0xff,
    ),
  )
  const layout = { lanes: XYZ_LANES, negative: 0, component }
  return custom<Vector4>({
    name: `gridmate.quatCompNormQuantized(${engine})`,
    minBits: 8,
    maxBits: 8 + 3 * 8,
    examples: [
      { x: 0, y: 0, z: 0, w: 1 },
      { x: 0.5, y: 0.5, z: 0.5, w: 0.5 },
    ],
    write: (writer, rotation) => writeFlagged(writer, layout, anglesOf(rotation).map(snapped), false),
    read(reader) {
      // The engine sets a flag for one degree, and reads it as one step.
      const angles = readFlagged(reader, layout).kept.map((degrees) =>
        degrees === 1 ? STEP_DEGREES : degrees,
      )
      return rotationOf(angles as Angles)
    },
  })
}

function snapped(degrees: number): number {
  const nearest = Math.round(degrees / STEP_DEGREES) * STEP_DEGREES
  return Math.abs(degrees - nearest) <= SNAP_DEGREES ? nearest : degrees
}

function anglesOf(rotation: Vector4): Angles {
  const parts = (['x', 'y', 'z', 'w'] as const).map((axis) => componentOf(rotation, axis))
  const length = Math.hypot(...parts) || 1
  const [x, y, z, w] = parts.map((part) => part / length) as [number, number, number, number]
  const angle = (sine: number, cosine: number): number => (Math.atan2(sine, cosine) * 180) / Math.PI
  // The sine and the cosine of the turn about x, each times the cosine of that about y.
  const [sinX, cosX] = [2 * (w * x - y * z), 1 - 2 * (x * x + y * y)]
  const cosY = Math.hypot(sinX, cosX)
  const aboutY = angle(2 * (w * y + x * z), cosY)
  // In gimbal lock the other two axes coincide, and x takes the whole turn.
  if (cosY * cosY <= SINGLE_EPSILON) return [angle(2 * (w * x + y * z), 1 - 2 * (x * x + z * z)), aboutY, 0]
  return [angle(sinX, cosX), aboutY, angle(2 * (w * z - x * y), 1 - 2 * (y * y + z * z))]
}

function rotationOf(angles: Angles): Vector4 {
  const halves = angles.map((degrees) => (degrees * Math.PI) / 360)
  const [sx, sy, sz] = halves.map(Math.sin) as Angles
  const [cx, cy, cz] = halves.map(Math.cos) as Angles
  // Adding 0 turns −0 into 0.
  const single = (value: number): number => Math.fround(value) + 0
  return {
    x: single(sx * cy * cz + cx * sy * sz),
    y: single(cx * sy * cz - sx * cy * sz),
    z: single(cx * cy * sz + sx * sy * cz),
    w: single(cx * cy * cz - sx * sy * sz),
  }
}
