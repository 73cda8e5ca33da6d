import type { Codec, CodecIssue, CodecOptions } from 'bitloom'
import type { Either } from 'fp-ts/lib/Either.js'
import { expect } from 'vitest'

export const toHex = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ')

/** Takes pairs of digits, with or without spaces. */
export const fromHex = (hex: string) =>
  Uint8Array.from(hex.match(/\w\w/g) ?? [], (pair) => parseInt(pair, 16))

/** The issue of a result that must be a `Left`. */
export function issueOf(result: Either<CodecIssue, unknown>): CodecIssue {
  if (result._tag === 'Right') return expect.fail('expected a Left')
  return result.left
}

/** The value of a result that must be a `Right`. */
export function valueOf<T>(result: Either<CodecIssue, T>): T {
  if (result._tag === 'Left') return expect.fail(result.left.message)
  return result.right
}

/** Pins a value's bytes in both directions. */
export function expectBytes<T>(codec: Codec<T>, value: NoInfer<T>, hex: string, options?: CodecOptions) {
  expect(toHex(codec.encode(value, options))).toBe(toHex(fromHex(hex)))
  expect(codec.decodeOrThrow(fromHex(hex), options)).toStrictEqual(value)
}
