import { Fault, show } from '../bits/fault.js'
import { checkObject } from './codes.js'
import type { PackedNode } from './node.js'

// Components and lanes pass through these arrays, because a double that is passed to a function gets boxed.
export const components = /* @__PURE__ */ new Float64Array(4)
export const packedLanes = /* @__PURE__ */ new Int32Array(4)

/** A way to hold a vector of length 1 in a few integers. `centre` is the code of a coordinate that is zero. */
export interface Packing {
  /** Its name in layout descriptions. */
  readonly name: string
  /** A rotation is a quaternion, which equals its negative. A direction has three components. */
  readonly shape: 'rotation' | 'direction'
  /** Turns `components` into lanes. */
  readonly pack: (lanes: Int32Array, centre: number) => void
  /** Turns lanes into `components`. */
  readonly unpack: (lanes: Int32Array, centre: number) => void
}

export function axesOf({ packing }: PackedNode): string[] {
  return [...(packing.shape === 'rotation' ? 'xyzw' : 'xyz')]
}

export function centreOf({ bits }: PackedNode): number {
  return (1 << (bits - 1)) - 1
}

export function packValue(node: PackedNode, value: unknown, lanes: Int32Array): void {
  // All are read before any is stored, since a getter could encode something else.
  const parts = checkObject(value)
  const { x, y, z } = parts
  const w = node.packing.shape === 'rotation' ? parts.w : 0
  components[0] = checkAxis(x, 'x')
  components[1] = checkAxis(y, 'y')
  components[2] = checkAxis(z, 'z')
  components[3] = checkAxis(w, 'w')
  node.packing.pack(lanes, centreOf(node))
}

export function unpackValue(node: PackedNode, lanes: Int32Array): unknown {
  node.packing.unpack(lanes, centreOf(node))
  const x = components[0]!
  const y = components[1]!
  const z = components[2]!
  return node.packing.shape === 'rotation' ? { x, y, z, w: components[3]! } : { x, y, z }
}

function checkAxis(value: unknown, axis: string): number {
  if (typeof value === 'number') return value
  throw new Fault('wrong_type', `expected a number, got ${show(value)}`, undefined, [axis])
}
