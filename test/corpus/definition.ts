import type { Codec, CodecIssue, CodecOptions } from 'bitloom'
import type { Either } from 'fp-ts/lib/Either.js'

/** The program that stored an entry's payloads, and the one that opens them. */
export interface Definition {
  write(): Uint8Array[]
  read(payloads: Uint8Array[]): unknown
  /** The codec or component that it uses, for compiling ahead of time. */
  subject?: object
  /** What was written, where reading must give exactly that. */
  sent?: unknown
  /** Whether a later release may write other bytes that mean the same. */
  writerMayImprove?: boolean
}

export type Definitions = Record<string, Definition>

export function orThrow<T>(result: Either<CodecIssue, T>): T {
  if (result._tag === 'Left') throw new Error(result.left.message)
  return result.right
}

/** One payload for each value, which may arrive rounded or converted. */
export const lossy = <T>(codec: Codec<T>, values: NoInfer<T>[], options?: CodecOptions): Definition => ({
  subject: codec,
  write: () => values.map((value) => codec.encode(value, options)),
  read: (payloads) => payloads.map((bytes) => codec.decodeOrThrow(bytes, options)),
})

/** One payload for each value, which must arrive unchanged. */
export const exact = <T>(codec: Codec<T>, values: NoInfer<T>[], options?: CodecOptions): Definition => ({
  ...lossy(codec, values, options),
  sent: values,
})
