import { bool, bytes, f32, f64, i16, i32, i64, i8, u16, u32, u64, u8, type Codec } from '../../index.js'
import { vlqU32, vlqU64 } from './vlq.js'

/** `bigEndian` or `littleEndian`. */
export type Ordered = <T>(codec: Codec<T>) => Codec<T>

/** Numbers at their natural width, and the types that are made of one. */
export interface Scalars {
  /** 1 bit. */
  readonly bool: Codec<boolean>
  readonly u8: Codec<number>
  readonly u16: Codec<number>
  readonly u32: Codec<number>
  readonly u64: Codec<bigint>
  readonly i8: Codec<number>
  readonly i16: Codec<number>
  readonly i32: Codec<number>
  readonly i64: Codec<bigint>
  readonly f32: Codec<number>
  readonly f64: Codec<number>
  /** `AZ::Crc32`, a hashed name, in 32 bits. */
  readonly crc32: Codec<number>
  /** Whole milliseconds in 32 bits. */
  readonly duration: Codec<number>
  /** 16 bytes, the same in either byte order. */
  readonly uuid: Codec<Uint8Array>
  /** 0 to 2^32 − 1 in 8 to 40 bits: 8 up to 127, 16 up to 16,383. The same in either byte order. */
  readonly vlqU32: Codec<number>
  /** 0 to 2^64 − 1 in 8 to 72 bits, laid out like `vlqU32`. */
  readonly vlqU64: Codec<bigint>
  /** `PackedSize`: a size in bits, as a `vlqU32`. */
  readonly packedSize: Codec<number>
}

export function scalars(ordered: Ordered): Scalars {
  const word = ordered(u32)
  return {
    bool,
    u8,
    u16: ordered(u16),
    u32: word,
    u64: ordered(u64),
    i8,
    i16: ordered(i16),
    i32: ordered(i32),
    i64: ordered(i64),
    f32: ordered(f32),
    f64: ordered(f64),
    crc32: word,
    duration: word,
    uuid: bytes({ length: 16 }),
    vlqU32,
    vlqU64,
    packedSize: vlqU32,
  }
}
