import fc from 'fast-check'
import { gridValue } from '../../schema/codes.js'
import type { FloatNode, GridNode, HalfNode, IntegerRange } from '../../schema/node.js'
import { among, favouring } from './favouring.js'
import type { Size } from './scope.js'

/** Exponents at which varints grow, and at which 32-bit arithmetic and doubles reach their limits. */
const CRITICAL_POWERS = [6n, 7n, 8n, 14n, 16n, 31n, 32n, 53n, 63n]

export function bigints(min: bigint, max: bigint, size: Size): fc.Arbitrary<bigint> {
  const clamp = (value: bigint): bigint => (value < min ? min : value > max ? max : value)
  const within = (reach: bigint): fc.Arbitrary<bigint> =>
    fc.bigInt({ min: clamp(clamp(0n) - reach), max: clamp(clamp(0n) + reach) })
  if (size !== 'full') return within(size === 'small' ? 8n : 1n)
  const powers = CRITICAL_POWERS.map((power) => 1n << power).filter((power) => power <= max || -power >= min)
  const domain = fc.bigInt({ min, max })
  const ends = [min, max, min + 1n, max - 1n, 0n, 1n, -1n].map(clamp)
  const steps = powers.flatMap((power) => [power, power - 1n, -power, -power - 1n]).map(clamp)
  // A uniform draw nearly always gives a huge number, so smaller ranges are mixed in.
  const usual = fc.oneof(
    { arbitrary: domain, weight: 2 },
    powers.length > 0 ? fc.oneof(fc.constantFrom(...steps), fc.oneof(...powers.map(within))) : domain,
  )
  return favouring(domain, ends, usual)
}

export function integers({ min, max }: IntegerRange, size: Size): fc.Arbitrary<number> {
  return bigints(BigInt(min), BigInt(max), size).map(Number)
}

/** Numbers of everyday size, evenly spread, where `fc.double` gives mostly tiny and huge ones. */
export function spread(min: number, max: number): fc.Arbitrary<number> {
  const parts = 2 ** 31 - 1
  return fc
    .noBias(fc.integer({ min: 0, max: parts }))
    .map((part) => Math.min(min + (max - min) * (part / parts), max))
}

export const FLOAT_FORMATS = {
  16: { precision: 11, maxExponent: 15 },
  32: { precision: 24, maxExponent: 127 },
  64: { precision: 53, maxExponent: 1023 },
}

export function floats({ bits }: FloatNode | HalfNode): fc.Arbitrary<number> {
  const { precision, maxExponent } = FLOAT_FORMATS[bits]
  const largest = (2 - 2 ** (1 - precision)) * 2 ** maxExponent
  const leastNormal = 2 ** (1 - maxExponent)
  const least = leastNormal * 2 ** (1 - precision)
  const ties = [least / 2, 2 ** precision + 1, 2 ** precision + 3, largest + 2 ** (maxExponent - precision)]
  const magnitudes = [0, 1, 0.1, least, leastNormal, largest, Infinity, ...ties]
  const edges = [NaN, ...magnitudes.flatMap((magnitude) => [magnitude, -magnitude])]
  const anyMagnitude = fc.oneof(
    fc.double({ min: least, max: largest, noNaN: true }),
    fc.double({ min: -largest, max: -least, noNaN: true }),
  )
  return favouring(fc.double(), edges, fc.oneof(spread(-1000, 1000), anyMagnitude))
}

export function gridNumbers(node: GridNode): fc.Arbitrary<number> {
  const { min, max, steps, outside } = node
  const margin = outside === 'fail' ? 0 : (max - min) * 2
  const [low, high] = [Math.max(min - margin, -Number.MAX_VALUE), Math.min(max + margin, Number.MAX_VALUE)]
  const codes = integers({ min: 0, max: steps - 1 }, 'full')
  const onGrid = codes.map((code) => gridValue(node, code))
  const ties = codes.map((code) => gridValue(node, code) / 2 + gridValue(node, code + 1) / 2)
  const far = { fail: [], clamp: [-Infinity, Infinity], wrap: [-max, max * 1000.3, -max * 1e9] }[outside]
  const edges = [min, max, min / 2 + max / 2, 0, -0].filter((edge) => edge >= min && edge <= max)
  return among(
    fc.double({ min: low, max: high, noNaN: true }),
    fc.oneof(
      { arbitrary: spread(min, max), weight: 2 },
      { arbitrary: fc.constantFrom(...edges, ...far), weight: 2 },
      spread(low, high),
      fc.oneof(onGrid, ties).map((value) => Math.min(Math.max(value, min), max)),
    ),
  )
}

/** Vectors of about unit length. Equal and zero components, where encodings change their form, are common. */
export function unitVectors(axes: string): fc.Arbitrary<Record<string, number>> {
  const reach = 1_000_000
  const component = fc.integer({ min: -reach, max: reach })
  const components = (each: fc.Arbitrary<number>): fc.Arbitrary<number[]> =>
    fc.array(each, { minLength: axes.length, maxLength: axes.length })
  const directions = fc.oneof(
    { arbitrary: components(fc.noBias(component)), weight: 2 },
    components(among(component, fc.constantFrom(0, reach, -reach, 0, reach - 1))),
  )
  return fc.tuple(directions, fc.constantFrom(1, 1, 1, 1.001, 0.999)).map(([parts, length]) => {
    const norm = Math.hypot(...parts)
    const scaled = (index: number): number =>
      norm === 0 ? Number(index === axes.length - 1) : (parts[index]! / norm) * length
    return Object.fromEntries(Array.from(axes, (axis, index) => [axis, scaled(index)]))
  })
}
