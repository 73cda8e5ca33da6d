/** The order of the bytes of a value that takes several. */
export type Endian = 'little' | 'big'

/** Turns the game's objects into ids and back, for `reference` codecs. */
export interface ReferenceResolver {
  /** The id under which `target` travels, or `undefined` if it has none. */
  idOf?(target: object): number | undefined
  /** The object with this id, or `undefined` if it is not known yet. */
  resolve?(id: number): object | undefined
}

/** Settings for one call. Encoding enforces the same limits as decoding, so what was written can be read. */
export interface CodecOptions {
  /** The layout to read or write, for codecs that depend on a version. Encoding defaults to the newest. */
  readonly version?: number | undefined
  /** How deep `recursive` codecs may nest. Default: 1,000. */
  readonly maxDepth?: number | undefined
  /** The most items in one list. Default: 67,108,864. */
  readonly maxItems?: number | undefined
  /** The most list items in one message that take no bits, which its size cannot bound. Default: 65,536. */
  readonly maxEmptyItems?: number | undefined
  /** The largest message, in bytes. Default: 256 MiB. */
  readonly maxBytes?: number | undefined
  /** Resolves `reference` codecs. */
  readonly references?: ReferenceResolver | undefined
}

/** @internal */
export const NO_OPTIONS: CodecOptions = {}
/** @internal */
export const MAX_BYTES = 2 ** 28
