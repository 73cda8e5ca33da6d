import { custom, type BitReader, type BitWriter, type Codec } from '../../index.js'
import { componentOf } from '../checks.js'
import type { Vector3, Vector4 } from './math.js'

// A byte of flags, then the components that are neither 0 nor 1. One more is rebuilt from them and its sign.

/** The flags that say that a component is exactly 0 or 1. */
interface Lane {
  readonly zero: number
  readonly one: number
}

interface Layout {
  readonly lanes: readonly Lane[]
  /** The flag that says that the rebuilt component is negative. */
  readonly negative: number
  readonly component: Codec<number>
}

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
  const lanes = [
    { zero: 1, one: 8 },
    { zero: 2, one: 16 },
    { zero: 4, one: 32 },
  ]
  const layout = { lanes, negative: 64, component }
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

function writeUnit(writer: BitWriter, layout: Layout, kept: readonly number[], rebuilt: number): void {
  const { lanes, negative, component } = layout
  const flags = lanes.map(({ zero, one }, at) =>
    single(kept[at]!) === 0 ? zero : single(kept[at]!) === 1 ? one : 0,
  )
  writer.writeBits(
    flags.reduce((all, flag) => all | flag, single(rebuilt) < 0 ? negative : 0),
    8,
  )
  kept.forEach((value, at) => flags[at] === 0 && writer.write(component, value))
}

/** Gives the kept components, and then the rebuilt one. */
function readUnit(reader: BitReader, { lanes, negative, component }: Layout): number[] {
  const flags = reader.readBits(8)
  // Each lane accounts for one flag at most, so a component that is both 0 and 1 leaves one over.
  const unexplained = lanes.reduce((left, { zero, one }) => left & ~(flags & zero || one), flags & ~negative)
  if (unexplained !== 0) reader.fail('invalid_value', `the flags 0x${flags.toString(16)} make no sense`)
  const kept = lanes.map(({ zero, one }) => (flags & zero ? 0 : flags & one ? 1 : reader.read(component)))
  const square = kept.reduce((left, value) => single(left - single(value * value)), 1)
  const magnitude = single(Math.sqrt(Math.max(square, 0)))
  return [...kept, flags & negative ? -magnitude : magnitude]
}
