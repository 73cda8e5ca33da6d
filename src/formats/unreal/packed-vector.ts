import {
  blendAs,
  custom,
  f32,
  f64,
  littleEndian,
  vec3,
  type BitReader,
  type BitWriter,
  type Codec,
} from '../../index.js'
import { byVersion } from '../../replication/index.js'
import { componentOf, demand, noOptions, refuseAt } from '../checks.js'
import { serializeInt } from './integers.js'

/** `FVector`. */
export interface Vector {
  x: number
  y: number
  z: number
}

const AXES = ['x', 'y', 'z'] as const
const WORD = 2 ** 32

/** Up to here, a whole number divided by the scale and multiplied again rounds back to itself. */
const MAX_SCALED = 2 ** 50

/**
 * A packed vector: each component times `scale`, rounded, in as many bits as the largest needs. Decoding needs
 * the version. Before version 23 and in 26, a scaled component beyond ±2^`maxBits` is `out_of_range`. In the
 * others `maxBits` plays no part, and a vector too large to scale is written as three doubles.
 *
 * @example const velocity = packedVector(10, 27) // steps of 0.1
 */
export function packedVector(scale: number, maxBits: number): Codec<Vector> {
  noOptions('packedVector', arguments[2])
  demand(
    Number.isInteger(scale) && scale >= 1,
    'packedVector',
    `scale must be a positive integer, got ${scale}`,
  )
  const isWidth = Number.isInteger(maxBits) && maxBits >= 1 && maxBits <= 31
  demand(isWidth, 'packedVector', `maxBits must be an integer from 1 to 31, got ${maxBits}`)
  const biased = biasedVector(scale, maxBits)
  const signed = signedVector(scale)
  return byVersion(biased, { 23: signed, 26: biased, 27: signed }).pipe(blendAs(vec3(f64)))
}

/** `FVector_NetQuantize`: a {@link packedVector} in whole units, with `maxBits` 20. */
export const netQuantize: Codec<Vector> = /* @__PURE__ */ packedVector(1, 20)
/** `FVector_NetQuantize10`: a {@link packedVector} in tenths, with `maxBits` 24. */
export const netQuantize10: Codec<Vector> = /* @__PURE__ */ packedVector(10, 24)
/** `FVector_NetQuantize100`: a {@link packedVector} in hundredths, with `maxBits` 30. */
export const netQuantize100: Codec<Vector> = /* @__PURE__ */ packedVector(100, 30)

/** Unreal 4's form. */
function biasedVector(scale: number, maxBits: number): Codec<Vector> {
  const header = serializeInt(maxBits)
  const limit = 2 ** maxBits
  return custom<Vector>({
    name: `unreal.biasedVector(${scale}, ${maxBits})`,
    minBits: 31 - Math.clz32(maxBits) + 3 * 2,
    maxBits: 32 - Math.clz32(maxBits - 1) + 3 * (maxBits + 1),
    maxError: 0.5 / scale,
    write(writer, vector) {
      const codes = AXES.map((axis) => {
        const code = Math.round(componentOf(vector, axis) * scale)
        if (code >= -limit && code < limit) return code
        return refuseAt(
          axis,
          'out_of_range',
          `${vector[axis]} is outside ${-limit / scale} to ${(limit - 1) / scale}`,
        )
      })
      const width = Math.min(Math.max(1, ...codes.map((code) => bitLength(Math.abs(code)))), maxBits)
      writer.write(header, width - 1)
      for (const code of codes) writer.writeBits(code + 2 ** width, width + 1)
    },
    read(reader) {
      const width = reader.read(header) + 1
      const bias = 2 ** width
      const next = (): number => (reader.readBits(width + 1) - bias) / scale
      return { x: next(), y: next(), z: next() }
    },
  })
}

/** Unreal 5's form. */
function signedVector(scale: number): Codec<Vector> {
  const singles = vec3(littleEndian(f32))
  const doubles = vec3(littleEndian(f64))
  return custom<Vector>({
    name: `unreal.signedVector(${scale})`,
    minBits: 7 + 3,
    maxBits: 7 + 3 * 64,
    maxError: 0.5 / scale,
    write(writer, vector) {
      const codes = AXES.map((axis) => Math.round(componentOf(vector, axis) * scale))
      const fits = codes.every((code) => Math.abs(code) <= MAX_SCALED)
      const width = fits ? Math.max(...codes.map((code) => bitLength(code < 0 ? -code - 1 : code))) + 1 : 0
      writer.writeBits(width, 6)
      writer.writeBool(true)
      if (fits) for (const code of codes) writeSigned(writer, code, width)
      else writer.write(doubles, vector)
    },
    read(reader) {
      const width = reader.readBits(6)
      const flag = reader.readBool()
      if (width === 0) return checkFinite(reader.read(flag ? doubles : singles))
      const next = (): number => readSigned(reader, width) / (flag ? scale : 1)
      return { x: next(), y: next(), z: next() }
    },
  })
}

function checkFinite(vector: Vector): Vector {
  for (const axis of AXES) componentOf(vector, axis)
  return vector
}

function writeSigned(writer: BitWriter, value: number, width: number): void {
  writer.writeBits(value < 0 ? value + 2 ** width : value, width)
}

/** Up to 63 bits. The sign is applied to the upper part, so that a small negative number stays exact. */
function readSigned(reader: BitReader, width: number): number {
  if (width <= 32) return (reader.readBits(width) << (32 - width)) >> (32 - width)
  return reader.readBits(32) + readSigned(reader, width - 32) * WORD
}

function bitLength(magnitude: number): number {
  return magnitude < WORD ? 32 - Math.clz32(magnitude) : 32 + bitLength(magnitude / WORD)
}
