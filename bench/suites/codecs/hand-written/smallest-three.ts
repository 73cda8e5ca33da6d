// The index of the largest component in 2 bits, then the other three in 10 bits each. Components are
// picked by indexing, because a branch on which one is largest cannot be predicted.
import type { Quaternion } from '../workloads.js'

const centre = 511
const squaredUnit = 2 * centre * centre
const step = Math.SQRT1_2 / centre
const components = new Float64Array(4)

export function rotationCode({ x, y, z, w }: Quaternion): number {
  components[0] = x
  components[1] = y
  components[2] = z
  components[3] = w
  const low = +(Math.abs(y) > Math.abs(x))
  const high = 2 + +(Math.abs(w) > Math.abs(z))
  const index = low + (high - low) * +(Math.abs(components[high]!) > Math.abs(components[low]!))
  const sign = 1 - 2 * +(components[index]! < 0)
  const scale = Math.sqrt(squaredUnit / (x * x + y * y + z * z + w * w)) * sign
  return stableCode(
    index,
    ((components[+(index < 1)]! * scale + centre + 0.5) | 0) - centre,
    ((components[1 + +(index < 2)]! * scale + centre + 0.5) | 0) - centre,
    ((components[2 + +(index < 3)]! * scale + centre + 0.5) | 0) - centre,
  )
}

/** Shrinks the widest lane until the rebuilt component is strictly the largest, as bitloom does. */
function stableCode(index: number, a: number, b: number, c: number): number {
  for (;;) {
    const rebuilt = squaredUnit - a * a - b * b - c * c
    if (rebuilt > a * a && rebuilt > b * b && rebuilt > c * c) break
    if (a * a >= b * b && a * a >= c * c) a -= Math.sign(a)
    else if (b * b >= c * c) b -= Math.sign(b)
    else c -= Math.sign(c)
  }
  return index | ((a + centre) << 2) | ((b + centre) << 12) | ((c + centre) << 22)
}

export function rotationOf(code: number): Quaternion {
  const index = code & 3
  const a = (((code >> 2) & 1023) - centre) * step
  const b = (((code >> 12) & 1023) - centre) * step
  const c = ((code >>> 22) - centre) * step
  components[+(index < 1)] = a
  components[1 + +(index < 2)] = b
  components[2 + +(index < 3)] = c
  components[index] = Math.sqrt(1 - a * a - b * b - c * c)
  return { x: components[0]!, y: components[1]!, z: components[2]!, w: components[3]! }
}
