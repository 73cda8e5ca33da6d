import { blendAs, custom, f64, half, imap, sizeBounds, type Codec, type Endian } from '../../index.js'
import { checkInteger, checkNumber, demand, wrongType } from '../checks.js'
import type { Engine } from './engine.js'
import type { Ordered, Scalars } from './scalars.js'

/** Quantized numbers. The arithmetic is the engine's, rounded to single precision after every step. */
export interface Quantizers {
  /** IEEE 754 binary16, except that ties round away from zero and every NaN is `fe00`. */
  readonly half: Codec<number>
  /**
   * `min` to `max` in 16 bits. It clamps, and rounds down, so a decoded value may encode one step lower.
   * NaN is `out_of_range`.
   */
  readonly float16: (min: number, max: number) => Codec<number>
  /**
   * An integer from `min` to `max` in 1, 2 or 4 bytes. It clamps, and truncates in both directions, so it
   * loses precision even when the range would fit: over 0 to 100 in one byte, 50 comes back as 49.
   */
  readonly integerQuantization: (min: number, max: number, bytes: 1 | 2 | 4) => Codec<number>
}

const single = Math.fround

export function quantizers(
  ordered: Ordered,
  { u8, u16, u32 }: Scalars,
  endian: Endian,
  engine: Engine,
): Quantizers {
  const codeOfSize = { 1: u8, 2: u16, 4: u32 }
  // Interpolates a quantized integer, which is a quantity and not an id. The result is rounded, so that it encodes.
  const wholeQuantity = f64.pipe(
    imap(
      (value) => Math.round(value) + 0,
      (value: number) => value,
    ),
  )
  return {
    half: halfAwayFromZero(ordered(half), u16, endian),
    float16: (min, max) =>
      quantizer(`gridmate.float16(${min}, ${max}, ${endian})`, u16, float16(min, max)).pipe(blendAs(f64)),
    integerQuantization(min, max, bytes) {
      demand(Object.hasOwn(codeOfSize, bytes), 'integerQuantization', `bytes is 1, 2 or 4, not ${bytes}`)
      const variant = engine === 'lumberyard' ? `${endian}, ${engine}` : endian
      const name = `gridmate.integerQuantization(${min}, ${max}, ${variant})`
      const scale = integerQuantization(min, max, 2 ** (8 * bytes) - 1, engine)
      return quantizer(name, codeOfSize[bytes], scale).pipe(blendAs(wholeQuantity))
    },
  }
}

function halfAwayFromZero(ieee: Codec<number>, code: Codec<number>, endian: Endian): Codec<number> {
  return custom<number>({
    name: `gridmate.half(${endian})`,
    minBits: 16,
    maxBits: 16,
    write(writer, value) {
      if (typeof value !== 'number') wrongType('a number', value)
      if (Number.isNaN(value)) return writer.write(code, 0xfe00)
      // The nudge is less than the gap between two 32-bit floats, so it only breaks ties, away from zero.
      writer.write(ieee, single(value) * (1 + 2 ** -30))
    },
    read: (reader) => reader.read(ieee),
  }).pipe(blendAs(ieee))
}

interface Scale {
  readonly toCode: (value: number) => number
  readonly toValue: (code: number) => number
}

/** Not `imap`, whose functions would hide the range from fingerprints. */
function quantizer(name: string, code: Codec<number>, { toCode, toValue }: Scale): Codec<number> {
  return custom<number>({
    name,
    ...sizeBounds(code),
    write: (writer, value) => writer.write(code, toCode(value)),
    read: (reader) => toValue(reader.read(code)),
  })
}

function float16(givenMin: number, givenMax: number): Scale {
  const [min, max] = [single(givenMin), single(givenMax)]
  const range = single(max - min)
  const isRange = Number.isFinite(givenMin) && Number.isFinite(givenMax) && range > 0 && range < Infinity
  demand(isRange, 'float16', `${givenMin} to ${givenMax} is not a finite range`)
  return {
    toCode(value) {
      const offset = single(single(checkNumber(value)) - min)
      return Math.trunc(clamp(single(single(0xffff * offset) / range), 0, 0xffff))
    },
    toValue: (code) => single(min + single(single(code / 0xffff) * range)),
  }
}

function integerQuantization(min: number, max: number, topCode: number, engine: Engine): Scale {
  const isRange = (min | 0) === min && (max | 0) === max && min < max
  demand(isRange, 'integerQuantization', `${min} to ${max} is not a range of 32-bit integers`)
  const range = single(max - min)
  const step = single(range / single(topCode))
  return {
    toCode(value) {
      const offset = single(checkInteger(value, -Infinity, Infinity) - min)
      const share = clamp(single(offset / range), 0, 1)
      // O3DE multiplies in double precision. Lumberyard's single rounds the top code of 4 bytes up, past its range.
      return Math.trunc(
        engine === 'lumberyard' ? Math.min(single(share * single(topCode)), topCode) : share * topCode,
      )
    },
    // Adding 0 turns the −0 that truncation can give into an integer's 0.
    toValue: (code) => Math.trunc(single(single(min) + single(single(code) * step))) + 0,
  }
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max)
}
