import type { Layout, Quaternion } from './workloads.js'

// Half a step of each packed field, with a little room for rounding. A rebuilt quaternion adds up three.
const packedTolerance: Record<string, number> = {
  position: 0.004,
  velocity: 0.008,
  yaw: 0.18,
  rotation: 0.003,
}

export function checkSameBytes(actual: Uint8Array, expected: Uint8Array, what: string): void {
  if (actual.length !== expected.length)
    throw new Error(`${what}: ${actual.length} bytes, not ${expected.length}`)
  const at = actual.findIndex((byte, index) => byte !== expected[index])
  if (at >= 0) throw new Error(`${what}: byte ${at} is ${actual[at]}, not ${expected[at]}`)
}

/** Throws unless `decoded` is `original`, to the precision of the layout. */
export function checkRoundTrip(decoded: unknown, original: unknown, layout: Layout): void {
  const fail = (path: string, actual: unknown, expected: unknown): never => {
    throw new Error(`Round trip: ${path} is ${String(actual)}, not ${String(expected)}`)
  }

  function isClose(actual: number, expected: number, field: string): boolean {
    if (layout === 'float32') return actual === expected
    const error = Math.abs(actual - expected)
    return (field === 'yaw' ? Math.min(error, Math.abs(360 - error)) : error) <= (packedTolerance[field] ?? 0)
  }

  function compare(actual: unknown, expected: unknown, path: string, field: string): void {
    if (typeof actual === 'number' && typeof expected === 'number') {
      if (!isClose(actual, expected, field)) fail(path, actual, expected)
    } else if (isRecord(actual) && isRecord(expected)) {
      const wanted = layout === 'packed' && field === 'rotation' ? withSignOf(actual, expected) : expected
      for (const key of new Set([...Object.keys(actual), ...Object.keys(wanted)])) {
        compare(actual[key], wanted[key], `${path}.${key}`, field in packedTolerance ? field : key)
      }
    } else if ((actual ?? undefined) !== expected) {
      // Some peers give null for an absent field.
      fail(path, actual, expected)
    }
  }

  compare(decoded, original, 'message', '')
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

// q and -q are one rotation, and smallest-three may return either.
function withSignOf(model: object, rotation: object): Record<string, number> {
  const [a, { x, y, z, w }] = [model as Quaternion, rotation as Quaternion]
  const sign = Math.sign(a.x * x + a.y * y + a.z * z + a.w * w) || 1
  return { x: sign * x, y: sign * y, z: sign * z, w: sign * w }
}
