export type { BytesLike } from './bits/input.js'
export { CodecError, type CodecIssue, type IssueCode, type Path } from './bits/issue.js'
export type { CodecOptions, Endian, ReferenceResolver } from './bits/options.js'
export { BitReader, type BitReaderOptions, type Readable } from './runtime/bit-reader.js'
export { BitWriter, type BitWriterOptions, type Marker, type Writable } from './runtime/bit-writer.js'

export { activeBackend, setBackend, type BackendName } from './runtime/choice.js'
export type {
  AnyCodec,
  Codec,
  FillerCodec,
  Infer,
  LossyCodec,
  OptionalCodec,
  Pipe,
  Prefix,
  Wrapped,
} from './runtime/codec.js'
export type { Either, Left, Right } from './runtime/either.js'
export { asReceived, equals, sizeBounds, type SizeBounds } from './runtime/queries.js'

export { textEncoding, type CustomEncoding, type EncodingDefinition } from './bits/text/custom.js'
export { asNumber } from './codecs/as-number.js'
export { varint64, varuint64 } from './codecs/big-varints.js'
export { charArray, type CharArrayOptions, type TextWithJunk } from './codecs/char-array.js'
export { bytesUntil, stringUntil } from './codecs/delimited.js'
export { withTag } from './codecs/with-tag.js'
export { bigInt, bigRanged, bigUint, i64, u64 } from './codecs/bigints.js'
export type { BufferCodec } from './codecs/buffer-codec.js'
export { bytes } from './codecs/bytes.js'
export { custom, type CustomDefinition, type CustomJson, type JsonParts } from './codecs/custom.js'
export { align, magic, padding, type PaddingOptions } from './codecs/fillers.js'
export { f32, f64, half } from './codecs/floats.js'
export {
  bits,
  i16,
  i32,
  i8,
  int,
  ranged,
  u16,
  u32,
  u8,
  uint,
  varint,
  varuint,
  type IntegerOptions,
} from './codecs/integers.js'
export { angle, quantized, type AngleOptions, type QuantizedOptions } from './codecs/quantized.js'
export { quatSmallest3, type QuatSmallest3Options } from './codecs/quaternion.js'
export type { Length, LengthOptions, ExtendedLengthOptions } from './codecs/sizing.js'
export { string, type StringOptions, type TextEncoding, type ExtendedStringOptions } from './codecs/string.js'
export { bool, enumeration, literal, type EnumerationOptions } from './codecs/tables.js'
export { typedArray, type TypedArrayOptions } from './codecs/typed-array.js'
export type { TypedArrays } from './schema/elements.js'
export { unitVec3, type UnitVec3Options } from './codecs/unit-vector.js'

export { array } from './combinators/array.js'
export { blendAs } from './combinators/blend-as.js'
export {
  fixedSize,
  lengthPrefixed,
  type BlockOptions,
  type LengthPrefixedOptions,
} from './combinators/block.js'
export { bigEndian, littleEndian } from './combinators/byte-order.js'
export { checksummed, type ChecksumOptions } from './combinators/checksum.js'
export {
  classUnion,
  instance,
  interfaceUnion,
  type Class,
  type ClassUnionOptions,
  type InstanceCodec,
} from './combinators/classes.js'
export { mapOf, recordOf, setOf, type RecordOptions } from './combinators/collections.js'
export { crc32 } from './combinators/crc32.js'
export { bitSet, flags } from './combinators/flags.js'
export { withLengths, type DetachedLength } from './combinators/lengths.js'
export { msbFirst } from './combinators/msb-first.js'
export { failWith, imap, refine } from './combinators/operators.js'
export { nullable, optional } from './combinators/optional.js'
export { presentIf } from './combinators/present-if.js'
export { recursive } from './combinators/recursive.js'
export {
  arrayThrough,
  arrayUntil,
  arrayWhile,
  type ArrayWhileOptions,
  type SentinelOptions,
} from './combinators/sentinel.js'
export type { Flatten, Shape, ShapeValue } from './combinators/shape.js'
export { sparse, type SparseOptions } from './combinators/sparse.js'
export { decodeStream } from './combinators/stream/decode-stream.js'
export { bind, extend, struct, tuple, type BoundValue } from './combinators/struct.js'
export { tagged, type TaggedOptions, type TaggedValue } from './combinators/tagged.js'
export { quat, vec2, vec3, vec4 } from './combinators/vectors.js'

export { context, provide, withContext, type Context } from './combinators/context.js'
export { firstOf } from './combinators/first-of.js'
export { inKeyOrder } from './combinators/key-order.js'
export { onDemand, type OnDemand, type OnDemandOptions } from './combinators/on-demand.js'
export {
  addressSpace,
  type AddressSpaceOptions,
  type WithLayout,
} from './combinators/pointers/address-space.js'
export type { FileLayout } from './combinators/pointers/layout.js'
export { placedAt, pointer, type PointerOptions } from './combinators/pointers/pointer.js'
export { withRest, type WithRest } from './combinators/rest.js'
export { arrayWithState, type ArrayWithStateOptions } from './combinators/stateful.js'
export { switchOn, when, type Switched, type SwitchOptions } from './combinators/switch.js'
export { transformed, type ByteTransform, type WithStored } from './combinators/transformed.js'
