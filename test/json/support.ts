import type { Codec, CodecOptions } from 'bitloom'
import { fromJson, toJson } from 'bitloom/json'
import { expect } from 'vitest'

/** The value that JSON stands for, after it has been text. */
export function parsed<T>(codec: Codec<T>, json: unknown, options?: CodecOptions): T {
  const result = fromJson(codec, JSON.parse(JSON.stringify(json)), options)
  if (result._tag === 'Left') throw new Error(result.left.message)
  return result.right
}

/** Checks a value's form, and that the form gives the same bytes. Gives the value that was read. */
export function expectForm<T>(codec: Codec<T>, value: NoInfer<T>, json: unknown, options?: CodecOptions): T {
  expect(JSON.stringify(toJson(codec, value, options))).toBe(JSON.stringify(json))
  const back = parsed(codec, json, options)
  expect(codec.encode(back, options)).toEqual(codec.encode(value, options))
  return back
}

/** The code and the message with which JSON is refused. */
export function refusal<T>(codec: Codec<T>, json: unknown, options?: CodecOptions): string {
  const result = fromJson(codec, json, options)
  return result._tag === 'Left' ? `${result.left.code} ${result.left.message}` : 'accepted'
}
