import { custom, type BitReader, type BitWriter, type Codec } from '../../index.js'
import { componentOf } from '../checks.js'
import { readFlagged, writeFlagged, XYZ_LANES, type FlaggedLayout } from './flagged.js'
import type { Vector3, Vector4 } from './math.js'

// Unit vectors and quaternions. One component is omitted, and is rebuilt from its sign and the others.

const single = Math.fround

export function unitVector(component: Codec<number>, name: string): Codec<Vector3> {
  const lanes = [
    { zero: 2, one: 8 },
    { zero: 4, one: 16 },
  ]
  const layout = { lanes, negative: 1, component }
  return custom<Vector3>({
    name,
    minBits: 8,
    maxBits: 8 + 2 * 16,
    examples: [
      { x: -1, y: 0, z: 0 },
      { x: 0, y: 1, z: 0 },
    ],
    write: (writer, vector) =>
      writeUnit(
        writer,
        layout,
        [componentOf(vector, 'y'), componentOf(vector, 'z')],
        componentOf(vector, 'x'),
      ),
    read(reader) {
      const [y, z, x] = readUnit(reader, layout) as [number, number, number]
      return { x, y, z }
    },
  })
}

export function unitQuaternion(component: Codec<number>, name: string): Codec<Vector4> {
  const layout = { lanes: XYZ_LANES, negative: 64, component }
  return custom<Vector4>({
    name,
    minBits: 8,
    maxBits: 8 + 3 * 16,
    examples: [
      { x: 0, y: 0, z: 0, w: -1 },
      { x: 0, y: 1, z: 0, w: 0 },
    ],
    write(writer, rotation) {
      const kept = (['x', 'y', 'z'] as const).map((axis) => componentOf(rotation, axis))
      writeUnit(writer, layout, kept, componentOf(rotation, 'w'))
    },
    read(reader) {
      const parts = readUnit(reader, layout)
      const length = single(Math.sqrt(parts.reduce((sum, part) => single(sum + single(part * part)), 0)))
      const [x, y, z, w] = parts.map((part) => single(part / length)) as [number, number, number, number]
      return { x, y, z, w }
    },
  })
}

function writeUnit(writer: BitWriter, layout: FlaggedLayout, kept: readonly number[], rebuilt: number): void {
  writeFlagged(writer, layout, kept, single(rebuilt) < 0)
}

/** Gives the kept components, and then the rebuilt one. */
function readUnit(reader: BitReader, layout: FlaggedLayout): number[] {
  const { kept, isNegative } = readFlagged(reader, layout)
  const square = kept.reduce((left, value) => single(left - single(value * value)), 1)
  const magnitude = single(Math.sqrt(Math.max(square, 0)))
  return [...kept, isNegative ? -magnitude : magnitude]
}
