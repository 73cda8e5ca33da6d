import { crc32, type CodecIssue } from 'bitloom'
import type { Either } from 'fp-ts/lib/Either.js'

export function got<T>(result: Either<CodecIssue, T>): T {
  if (result._tag === 'Left') throw new Error(result.left.message)
  return result.right
}

export function issueOf(result: Either<CodecIssue, unknown>): CodecIssue {
  if (result._tag === 'Right') throw new Error('expected an issue')
  return result.left
}

export const hexOf = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex')

/** A file as the docs describe one, of sections below 128 bytes. */
export function fileOf(magic: string, ...bodies: number[][]): Uint8Array {
  const sections = bodies.flatMap((body) => {
    const sum = crc32(Uint8Array.from(body))
    const check = crc32(Uint8Array.of(body.length)) & 0xff
    return [body.length, check, ...body, ...[0, 8, 16, 24].map((shift) => (sum >>> shift) & 0xff)]
  })
  return Uint8Array.from([...Buffer.from(magic), 1, ...sections])
}

/** Packs pairs of a value and a width, lowest bit first. A bare number is a byte. */
export function packed(...parts: (number | [number, number])[]): number[] {
  const bits = parts.flatMap((part) => {
    const [value, width] = typeof part === 'number' ? [part, 8] : part
    return Array.from({ length: width }, (_, at) => (value >> at) & 1)
  })
  const bytes = Array.from({ length: Math.ceil(bits.length / 8) }, () => 0)
  bits.forEach((bit, at) => (bytes[at >> 3]! |= bit << (at & 7)))
  return bytes
}
