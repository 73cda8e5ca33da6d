import { angle, bits, blendAs, custom, f32, imap, struct, unitVec3, vec3, type Codec } from '../../index.js'
import { checkNumber, refuse } from '../checks.js'
import type { Vector } from './packed-vector.js'

/** `FRotator`, in degrees. */
export interface Rotator {
  pitch: number
  yaw: number
  roll: number
}

/**
 * A fixed compressed float (1, 16): −1 to 1 in 16 bits, in steps of 1/32,767, so that zero is exact. A value
 * that rounds to no code is `out_of_range`.
 */
export const fixedFloat: Codec<number> = /* @__PURE__ */ fixedFloatCodec()

/** `FVector_NetQuantizeNormal`: three of {@link fixedFloat}, 48 bits. It is neither checked nor normalized. */
export const netQuantizeNormal: Codec<Vector> = /* @__PURE__ */ normalCodec()

/** A rotator in steps of 360/256 degrees: 1 bit for an angle of zero, 9 for any other. Angles wrap. */
export const rotator: Codec<Rotator> = /* @__PURE__ */ rotatorOf(8)

/** A rotator in steps of 360/65,536 degrees: 1 bit for an angle of zero, 17 for any other. Angles wrap. */
export const rotatorShort: Codec<Rotator> = /* @__PURE__ */ rotatorOf(16)

function fixedFloatCodec(): Codec<number> {
  const step = Math.fround(1 / 32767)
  return bits(16).pipe(
    imap(
      (code) => Math.fround((code - 32768) * step),
      (value) => {
        const code = Math.round(checkNumber(value) * 32767) + 32768
        return code >= 0 && code <= 0xffff ? code : refuse('out_of_range', `${value} is outside -1 to 1`)
      },
    ),
    blendAs(f32),
  )
}

function normalCodec(): Codec<Vector> {
  return vec3(fixedFloat).pipe(blendAs(unitVec3()))
}

function rotatorOf(width: number): Codec<Rotator> {
  const turn = angle({ bits: width })
  const steps = 2 ** width
  const axis = custom<number>({
    name: `unreal.rotatorAxis(${width})`,
    minBits: 1,
    maxBits: 1 + width,
    write(writer, degrees) {
      const isZero = Math.round((checkNumber(degrees) % 360) * (steps / 360)) % steps === 0
      writer.writeBool(!isZero)
      if (!isZero) writer.write(turn, degrees)
    },
    read: (reader) => (reader.readBool() ? reader.read(turn) : 0),
  }).pipe(blendAs(turn))
  return struct({ pitch: axis, yaw: axis, roll: axis })
}
