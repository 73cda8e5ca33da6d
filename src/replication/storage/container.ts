import { fail } from '../../bits/fault.js'
import { asBytes, type BytesLike } from '../../bits/input.js'
import { u32, u8, varuint } from '../../codecs/integers.js'
import { crc32 } from '../../combinators/crc32.js'
import { BitReader } from '../../runtime/bit-reader.js'
import { BitWriter } from '../../runtime/bit-writer.js'

// A file is a magic, a format version and a run of sections, each with a length and checksums.

export interface FileKind {
  readonly magic: string
  readonly noun: string
}

export const SAVE: FileKind = { magic: 'BLSV', noun: 'save' }
export const REPLAY: FileKind = { magic: 'BLRP', noun: 'replay' }

const FORMAT_VERSION = 1
const MAGIC_BYTES = 4
const SUM_BYTES = 4

export function startFile({ magic }: FileKind): Uint8Array {
  return Uint8Array.from([...[...magic].map((letter) => letter.charCodeAt(0)), FORMAT_VERSION])
}

/** The length has a check of its own, so that a damaged one is not taken for a file that was cut short. */
export function section(write: (writer: BitWriter) => void): Uint8Array {
  const writer = new BitWriter()
  write(writer)
  const body = writer.toBytes()
  const length = varuint.encode(body.length)
  return joined([length, u8.encode(crc32(length) & 0xff), body, u32.encode(crc32(body))])
}

export function joined(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0))
  let at = 0
  for (const piece of pieces) {
    whole.set(piece, at)
    at += piece.length
  }
  return whole
}

/** Gives the bodies of the whole sections, as views of the input, and whether part of another follows. */
export function readSections(
  input: BytesLike,
  { magic, noun }: FileKind,
): { bodies: Uint8Array[]; isCut: boolean } {
  const bytes = asBytes(input)
  if (!magic.startsWith(String.fromCharCode(...bytes.subarray(0, MAGIC_BYTES))))
    fail('invalid_value', `this is not a ${noun}, which starts with "${magic}"`, 0)
  const version = bytes[MAGIC_BYTES] ?? fail('truncated', `the ${noun} is cut short`, bytes.length * 8)
  if (version !== FORMAT_VERSION)
    fail('unknown_version', `format ${version} of a ${noun} is unknown to this release`, MAGIC_BYTES * 8)
  const bodies: Uint8Array[] = []
  for (let at = MAGIC_BYTES + 1; at < bytes.length;) {
    const damaged = (): never =>
      fail('checksum_mismatch', `the ${noun} is damaged from byte ${at} on`, at * 8)
    const reader = new BitReader(bytes.subarray(at, at + 16))
    const length = reader.tryRead(varuint)
    if (length._tag === 'Left') return length.left.code === 'truncated' ? { bodies, isCut: true } : damaged()
    const checkAt = at + reader.blockOffset / 8
    if (checkAt < bytes.length && bytes[checkAt] !== (crc32(bytes.subarray(at, checkAt)) & 0xff)) damaged()
    const sumAt = checkAt + 1 + length.right
    if (sumAt + SUM_BYTES > bytes.length) return { bodies, isCut: true }
    const body = bytes.subarray(checkAt + 1, sumAt)
    if (crc32(body) !== u32.decodeOrThrow(bytes.subarray(sumAt, sumAt + SUM_BYTES))) damaged()
    bodies.push(body)
    at = sumAt + SUM_BYTES
  }
  return { bodies, isCut: false }
}
