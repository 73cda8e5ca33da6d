/** The typed array of each type of element. */
export interface TypedArrays {
  /** 8 bits, unsigned. */
  u8: Uint8Array
  /** 8 bits, signed. */
  i8: Int8Array
  /** 16 bits, unsigned. */
  u16: Uint16Array
  /** 16 bits, signed. */
  i16: Int16Array
  /** 32 bits, unsigned. */
  u32: Uint32Array
  /** 32 bits, signed. */
  i32: Int32Array
  /** 64 bits, unsigned. */
  u64: BigUint64Array
  /** 64 bits, signed. */
  i64: BigInt64Array
  /** IEEE 754 binary32. */
  f32: Float32Array
  /** IEEE 754 binary64. */
  f64: Float64Array
}

/** @internal */
export interface ArrayClass {
  readonly name: string
  new (source: ArrayBuffer | readonly unknown[]): ArrayBufferView
}

/** @internal */
export function arrayClassOf(element: keyof TypedArrays): ArrayClass {
  return {
    u8: Uint8Array,
    i8: Int8Array,
    u16: Uint16Array,
    i16: Int16Array,
    u32: Uint32Array,
    i32: Int32Array,
    u64: BigUint64Array,
    i64: BigInt64Array,
    f32: Float32Array,
    f64: Float64Array,
  }[element] as ArrayClass
}
