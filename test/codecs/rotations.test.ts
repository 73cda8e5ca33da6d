import { array, asReceived, quatSmallest3, unitVec3, type Codec } from 'bitloom'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { toHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from './rows.js'

const noise = fc.sample(fc.noBias(fc.nat(2 ** 30)), 24_000).map((number) => number / 2 ** 29 - 1)

/** Points of a cube around the origin. */
const scatter = (count: number, size: number) =>
  Array.from({ length: count }, (_, index) => noise.slice(index * size, (index + 1) * size))

function normalize(parts: number[]) {
  const length = Math.hypot(...parts)
  return parts.map((part) => part / length)
}

/** From the chord, which stays accurate for tiny angles where `acos` does not. */
const degreesBetween = (a: number[], b: number[]) =>
  (2 * Math.asin(Math.min(Math.hypot(...a.map((part, axis) => part - b[axis]!)) / 2, 1)) * 180) / Math.PI

/** Gives each point's error, and checks that what arrives is written as the same bits again. */
function errorsOf<T extends object>(codec: Codec<T>, points: number[][], error: typeof degreesBetween) {
  const list = array(codec)
  const values = points.map((point) => Object.fromEntries(point.map((part, axis) => ['xyzw'[axis], part])))
  const bytes = list.encode(values as T[])
  const received = list.decodeOrThrow(bytes)
  expect(Buffer.compare(list.encode(received), bytes), 'the codes are stable').toBe(0)
  return received.map((value, index) => error(Object.values(value), points[index]!))
}

describe('quatSmallest3', () => {
  const rotation = quatSmallest3()
  const identity = { x: 0, y: 0, z: 0, w: 1 }
  const rotationError = (a: number[], b: number[]) =>
    2 *
    Math.min(
      degreesBetween(a, b),
      degreesBetween(
        a,
        b.map((part) => -part),
      ),
    )

  testLayoutsAtEveryOffset([
    ['the identity: index 3, then 511 three times', rotation, identity, 'ff f7 df 7f'],
    ['half a turn about x', rotation, { x: 1, y: 0, z: 0, w: 0 }, 'fc f7 df 7f'],
    ['the identity at 5 bits', quatSmallest3({ bits: 5 }), identity, 'bf f7 00'],
  ])

  test('the lanes hold the other components in order, and -q is written as q', () => {
    // 0.1, 0.2 and -0.3 are 72, 145 and -217 steps of √½ / 511, so the lanes are 583, 656 and 294.
    const y = Math.sqrt(0.86)
    expect(toHex(rotation.encode({ x: 0.1, y, z: 0.2, w: -0.3 }))).toBe('1d 09 a9 49')
    expect(toHex(rotation.encode({ x: -0.1, y: -y, z: -0.2, w: 0.3 }))).toBe('1d 09 a9 49')
  })

  test('a float32 quaternion that has drifted is normalized', () => {
    const drifted = { x: 0, y: Math.fround(0.6 * 1.001), z: 0, w: Math.fround(0.8 * 1.001) }
    expect(asReceived(rotation)(drifted)).toEqual(asReceived(rotation)({ x: 0, y: 0.6, z: 0, w: 0.8 }))
  })

  test.each([5, 6, 7, 8, 9, 10, 12, 15, 20])('%i bits keep to their maxError, with stable codes', (bits) => {
    const codec = quatSmallest3({ bits })
    const step = Math.SQRT1_2 / (2 ** (bits - 1) - 1)
    // Where two, three or four components tie for the largest.
    const ties = [
      [0, 1, 0, 1],
      [1, 0, 1, -1],
      [1, -1, 1, -1],
      [1, 1, 1, 1],
    ].map(normalize)
    const nearTies = ties.flatMap((tie) =>
      scatter(1500, 4).map((offset) => tie.map((part, axis) => part + 2 * step * offset[axis]!)),
    )
    const negated = ties.map((tie) => tie.map((part) => -part))
    const points = [...ties, ...negated, ...nearTies, ...scatter(3000, 4)].map(normalize)
    const worst = Math.max(...errorsOf(codec, points, rotationError))
    expect(worst).toBeLessThanOrEqual(codec.maxError)
    expect(worst).toBeGreaterThan(0.7 * codec.maxError)
  })

  testEncodeFailures([
    [rotation, { ...identity, w: 0 }, 'out_of_range', 'the length must be near 1 (0.9 to 1.1), got 0'],
    [rotation, { ...identity, w: 2 }, 'out_of_range', 'the length must be near 1 (0.9 to 1.1), got 2'],
    [rotation, { ...identity, x: NaN }, 'out_of_range', 'the length must be near 1 (0.9 to 1.1), got NaN'],
    [rotation, { x: 0, y: 0, z: 1 }, 'wrong_type', 'w: expected a number, got undefined', { path: ['w'] }],
    [rotation, null, 'wrong_type', 'expected an object, got null'],
  ])
  testDecodeFailures([
    [rotation, '00 00 00 00', 'out_of_range', 'the codes do not form a rotation'],
    [rotation, 'ff ff df 7f', 'out_of_range', 'the codes do not form a rotation'],
    [rotation, 'ff f7 df', 'truncated', 'needs 32 bits, but the input has 24 left'],
  ])
  testDefinitionErrors([
    [() => quatSmallest3({ bits: 4 }), 'quatSmallest3: bits must be an integer from 5 to 20, got 4'],
  ])
})

describe('unitVec3', () => {
  const normal = unitVec3({ bits: 8 })

  testLayoutsAtEveryOffset([
    ['+z is the centre', normal, { x: 0, y: 0, z: 1 }, '7f 7f'],
    ['+x', normal, { x: 1, y: 0, z: 0 }, 'fe 7f'],
    ['-x', normal, { x: -1, y: 0, z: 0 }, '00 7f'],
    ['+y', normal, { x: 0, y: 1, z: 0 }, '7f fe'],
    ['-y', normal, { x: 0, y: -1, z: 0 }, '7f 00'],
    ['-z is a corner', normal, { x: 0, y: 0, z: -1 }, 'fe fe'],
  ])

  test('the lower half folds outward', () => {
    // (2, -3, ±6) / 11 × 127 gives 23 and 35 steps, which fold to 92 and 104.
    expect(toHex(normal.encode({ x: 2 / 7, y: -3 / 7, z: 6 / 7 }))).toBe('96 5c')
    expect(toHex(normal.encode({ x: 2 / 7, y: -3 / 7, z: -6 / 7 }))).toBe('db 17')
  })

  test.each([4, 5, 6, 8, 12, 16, 24])('%i bits keep to their maxError, with stable codes', (bits) => {
    const codec = unitVec3({ bits })
    const step = 1 / (2 ** (bits - 1) - 1)
    // The centres of faces, where the error peaks, and the folds and seams.
    const places = [
      [1, 1, 1],
      [-1, 1, -1],
      [1, -1, 0],
      [0, -1, -1],
      [-1, 0, -1],
      [0, 0, -1],
      [-1, 0, 0],
    ]
    const near = places.flatMap((place) =>
      scatter(800, 3).map((offset) => place.map((part, axis) => part + 3 * step * offset[axis]!)),
    )
    const worst = Math.max(
      ...errorsOf(codec, [...places, ...near, ...scatter(3000, 3)].map(normalize), degreesBetween),
    )
    expect(worst).toBeLessThanOrEqual(codec.maxError)
    expect(worst).toBeGreaterThan(0.7 * codec.maxError)
  })

  testEncodeFailures([
    [normal, { x: 0, y: 0, z: 0 }, 'out_of_range', 'the length must be near 1 (0.9 to 1.1), got 0'],
    [normal, { x: '1', y: 0, z: 0 }, 'wrong_type', 'x: expected a number, got "1"', { path: ['x'] }],
  ])
  testDecodeFailures([[normal, 'ff 7f', 'out_of_range', 'the codes do not form a direction']])
  testDefinitionErrors([
    [() => unitVec3({ bits: 25 }), 'unitVec3: bits must be an integer from 4 to 24, got 25'],
  ])
})
