import { angle, asReceived, quantized, sizeBounds, type QuantizedOptions } from 'bitloom'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { toHex } from '../support/bytes.js'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from './rows.js'

const shares = fc.sample(fc.nat(2 ** 30), 500).map((number) => number / 2 ** 30)

describe('quantized', () => {
  const axis = quantized({ min: -1, max: 1, bits: 8 })
  const metres = quantized({ min: -512, max: 512, step: 0.01 })
  const clamped = quantized({ min: 0, max: 10, step: 1, clamp: true })

  testLayoutsAtEveryOffset([
    ['the lower end', axis, -1, '00'],
    ['the midpoint', axis, 0, '7f'],
    ['the upper end', axis, 1, 'fe'],
    ['the upper end of 32 bits', quantized({ min: 0.1, max: 0.7, bits: 32 }), 0.7, 'fe ff ff ff'],
    ['the first multiple', metres, -512, '00 00 00'],
    ['zero', metres, 0, '00 c8 00'],
    ['a decimal, with no stray digits', metres, 0.57, '39 c8 00'],
    ['the last multiple', metres, 512, '00 90 01'],
    ['zero in a lopsided range', quantized({ min: -1.3, max: 7, step: 0.5 }), 0, '02'],
    ['an end that is a multiple but for rounding', quantized({ min: 0, max: 0.3, step: 0.1 }), 0.3, '03'],
  ])

  test('a tie rounds up', () => {
    expect([-1.5, 1.5].map((x) => asReceived(quantized({ min: -4, max: 4, step: 1 }))(x))).toEqual([-1, 2])
  })

  test('clamps only when asked', () => {
    expect([-1, 11, Infinity].map((value) => asReceived(clamped)(value))).toEqual([0, 10, 10])
  })

  test.each<[QuantizedOptions, bits: number, maxError: number]>([
    [{ min: -1, max: 1, bits: 2 }, 2, 0.5],
    [{ min: 0, max: 254, bits: 8 }, 8, 0.5],
    [{ min: -1000, max: 24.5, bits: 17 }, 17, 1024.5 / 131070 / 2],
    [{ min: 1e6, max: 2e6, bits: 32 }, 32, 1e6 / (2 ** 32 - 2) / 2],
    [{ min: -512, max: 512, step: 0.01 }, 17, 0.005],
    [{ min: -7, max: 7, step: 1 / 3 }, 6, 1 / 6],
    [{ min: 0, max: 2 ** 32 - 1, step: 1 }, 32, 0.5],
    [{ min: 1, max: 29, step: 10 }, 1, 9],
  ])('%j keeps to its size and its maxError', (options, bits, maxError) => {
    const codec = quantized(options)
    expect(sizeBounds(codec).maxBits).toBe(bits)
    expect(codec.maxError / maxError).toBeCloseTo(1, 9)
    const { min, max } = options
    const receive = asReceived(codec)
    const samples = [min, max, ...shares.map((share) => min + share * (max - min))]
    const midpoints = samples.map((value) => receive(value) + maxError).filter((value) => value <= max)
    const worst = Math.max(...[...samples, ...midpoints].map((value) => Math.abs(receive(value) - value)))
    // The subtraction here rounds too.
    expect(worst).toBeLessThanOrEqual(codec.maxError + 2 * Number.EPSILON * Math.max(-min, max))
    expect(worst).toBeGreaterThan(0.99 * codec.maxError)
    expect(samples.map((value) => receive(receive(value)))).toEqual(samples.map((value) => receive(value)))
  })

  testEncodeFailures([
    [axis, 1.001, 'out_of_range', '1.001 is outside -1 to 1'],
    [axis, '0', 'wrong_type', 'expected a number, got "0"'],
    [clamped, NaN, 'out_of_range', 'NaN is outside 0 to 10'],
  ])
  testDecodeFailures([
    [axis, 'ff', 'out_of_range', 'the code 255 is above the largest, 254'],
    [clamped, '0b', 'out_of_range', 'the code 11 is above the largest, 10'],
  ])
  testDefinitionErrors([
    [() => quantized({ min: 1, max: 1, bits: 8 }), 'quantized: 1 to 1 is not a range'],
    [() => quantized({ min: 0, max: Infinity, bits: 8 }), 'quantized: 0 to Infinity is not a range'],
    [() => quantized({ min: 0, max: 1 } as never), 'quantized: give either bits or step'],
    [() => quantized({ min: 0, max: 1, bits: 1 }), 'quantized: bits must be an integer from 2 to 32, got 1'],
    [() => quantized({ min: 0, max: 1, step: 0 }), 'quantized: step must be above zero, got 0'],
    [() => quantized({ min: 0, max: 1, step: 2 }), 'quantized: 0 to 1 holds fewer than two multiples of 2'],
    [
      () => quantized({ min: 0, max: 1, step: 1e-10 }),
      'quantized: 0 to 1 in steps of 1e-10 needs more than 32 bits',
    ],
    [
      () => quantized({ min: 1e15, max: 1e15 + 1, bits: 16 }),
      'quantized: the steps are too fine for numbers of this size',
    ],
  ])
})

describe('angle', () => {
  const yaw = angle({ bits: 8 })

  testLayoutsAtEveryOffset([
    ['a quarter turn', yaw, 90, '40'],
    ['half a turn in radians', angle({ bits: 12, unit: 'radians' }), Math.PI, '00 08'],
    ['three quarters in 32 bits', angle({ bits: 32 }), 270, '00 00 00 c0'],
  ])

  test.each([
    [-90, 'c0'],
    [270, 'c0'],
    [630, 'c0'],
    [360 * 2 ** 40 + 270, 'c0'],
    [359.9, '00'],
    [360, '00'],
    [-0.1, '00'],
  ])('%d wraps to the code %s', (degrees, hex) => expect(toHex(yaw.encode(degrees))).toBe(hex))

  test.each([1, 8, 16, 32])('%i bits keep to their maxError over several turns', (bits) => {
    const codec = angle({ bits })
    expect(codec.maxError).toBe(180 / 2 ** bits)
    for (const value of [codec.maxError, ...shares.map((share) => (share - 0.5) * 3600)]) {
      const received = asReceived(codec)(value)
      const apart = Math.abs(received - value) % 360
      expect(received >= 0 && received < 360).toBe(true)
      expect(Math.min(apart, 360 - apart)).toBeLessThanOrEqual(codec.maxError + 1e-12)
    }
  })

  testEncodeFailures([
    [yaw, Infinity, 'out_of_range', 'Infinity is not a finite angle'],
    [yaw, NaN, 'out_of_range', 'NaN is not a finite angle'],
  ])
  testDefinitionErrors([
    [() => angle({ bits: 33 }), 'angle: bits must be an integer from 1 to 32, got 33'],
    [() => angle({ bits: 8, unit: 'turns' as never }), `angle: unit is "degrees" or "radians", not "turns"`],
  ])
})
