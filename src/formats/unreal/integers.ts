import { custom, type BitReader, type BitWriter, type Codec } from '../../index.js'
import { checkInteger, demand, noOptions } from '../checks.js'

const MAX_U32 = 0xffffffff

/**
 * `SerializeInt`: 0 to `max` − 1, lowest bit first, leaving out the top bit when it could only be zero. So the
 * width depends on the value, unless `max` is a power of two. Another value is `out_of_range`.
 *
 * @example const stance = serializeInt(5) // 0 to 4 take 3, 2, 2, 2 and 3 bits
 */
export function serializeInt(max: number): Codec<number> {
  noOptions('serializeInt', arguments[1])
  demand(
    Number.isInteger(max) && max >= 1 && max <= 2 ** 32,
    'serializeInt',
    `max must be an integer from 1 to 2^32, got ${max}`,
  )
  const sureBits = max > MAX_U32 ? 32 : 31 - Math.clz32(max)
  const topWeight = 2 ** sureBits
  return custom<number>({
    name: `unreal.serializeInt(${max})`,
    minBits: sureBits,
    maxBits: max === topWeight ? sureBits : sureBits + 1,
    examples: [0, max - 1],
    write(writer, value) {
      const low = checkInteger(value, 0, max - 1) % topWeight
      writer.writeBits(value, low + topWeight < max ? sureBits + 1 : sureBits)
    },
    read(reader) {
      const low = reader.readBits(sureBits)
      return low + topWeight < max && reader.readBool() ? low + topWeight : low
    },
  })
}

/**
 * `SerializeIntPacked`: 0 to 2^32 − 1 in 8 to 40 bits, seven to a byte, whose lowest bit says that more follow.
 * A larger number is `out_of_range`, in both directions.
 */
export const packedInt: Codec<number> = /* @__PURE__ */ custom({
  name: 'unreal.packedInt',
  minBits: 8,
  maxBits: 40,
  examples: [0, 127, 128, MAX_U32],
  write: writePacked,
  read: readPacked,
})

/** `FNetworkGUID`, the id of a replicated object. It is a {@link packedInt}. */
export const networkGuid: Codec<number> = packedInt

function writePacked(writer: BitWriter, value: number): void {
  let rest = checkInteger(value, 0, MAX_U32)
  for (; rest > 0x7f; rest >>>= 7) writer.writeBits(((rest & 0x7f) << 1) | 1, 8)
  writer.writeBits(rest << 1, 8)
}

function readPacked(reader: BitReader): number {
  let value = 0
  for (let weight = 1; weight <= MAX_U32; weight *= 128) {
    const byte = reader.readBits(8)
    value += (byte >>> 1) * weight
    if ((byte & 1) === 0) return checkInteger(value, 0, MAX_U32)
  }
  return reader.fail('out_of_range', 'a packed integer takes more than 5 bytes')
}
