import { fail } from '../../bits/fault.js'
import { hex } from '../../bits/hex.js'
import type { WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'
import { crc32 } from '../../combinators/crc32.js'
import type { Transport } from './api.js'

/** `WBLM`. Its first bit is set, and that of any other packet is clear. */
const MAGIC = 0x4d4c4257
const VERSION = 2
const MAGIC_BYTES = 4
/** A greeting's size before the connection's number. */
const FIXED_BYTES = 14
/** The CRC-32 of any bytes that end with their own. */
const CRC_RESIDUE = 0x2144df1c
const FOREIGN = 'this is no packet of a bitloom world'

/** What the handshake compares. */
export interface HandshakeTerms {
  readonly transport: Transport
  readonly fingerprint: string
}

/** A client's greeting has this in place of a connection's number. */
export const NO_CONNECTION = 0

/** The low 7 bits of a connection's number, which every reliable packet carries. */
export function tagOf(connection: number): number {
  return connection % 128
}

/**
 * Sent by a client that cannot follow the link with this `tag`. The link restarts with a connection number above
 * `floor`.
 */
export interface RestartRequest {
  readonly tag: number
  readonly floor: number
}

/** Writes the greeting, which starts every packet until the handshake ends. `out` must be empty. */
export function writeGreeting(
  out: WordWriter,
  { transport, fingerprint }: HandshakeTerms,
  connection: number,
): void {
  out.put(MAGIC, 32)
  out.put(VERSION, 8)
  out.put(transport === 'reliable' ? 0 : 1, 8)
  for (let at = 0; at < 16; at += 2) out.put(parseInt(fingerprint.slice(at, at + 2), 16), 8)
  out.putCount(connection)
  out.put(crc32(out.written().subarray(MAGIC_BYTES)) | 0, 32)
}

export function startsWithGreeting({ bytes, end }: WordReader): boolean {
  return end > 0 && (bytes[0]! & 1) === 1
}

/** Returns the connection's number, or `undefined` if the greeting was damaged in transit. */
export function readGreeting(
  input: WordReader,
  { transport, fingerprint }: HandshakeTerms,
): number | undefined {
  // A mismatch ends the connection, so the checksum comes first: a flipped bit must not look like one.
  if (!isIntact(input.bytes.subarray(0, input.end >>> 3)) || input.take(32) !== MAGIC) {
    return transport === 'reliable' ? input.refuse(FOREIGN) : undefined
  }
  const version = input.take(8)
  if (version !== VERSION) mismatch(`the peer speaks version ${version} of the protocol, not ${VERSION}`)
  const theirTransport = input.take(8) === 0 ? 'reliable' : 'unreliable'
  const theirs = hex(input.takeBits(64), '')
  const connection = input.takeCount()
  input.skip(32)
  if (theirs !== fingerprint) {
    mismatch(`the peer has other definitions: its fingerprint is ${theirs}, not ${fingerprint}`)
  }
  if (theirTransport !== transport) mismatch(`the peer's transport is ${theirTransport}, not ${transport}`)
  return connection
}

/** Follows a client's greeting. */
export function writeRestartRequest(out: WordWriter, { tag, floor }: RestartRequest): void {
  out.put(tag, 8)
  out.putCount(floor)
  out.put(crc32(out.written()) | 0, 32)
}

/** Returns `undefined` if the request was damaged in transit. */
export function readRestartRequest(
  input: WordReader,
  { transport }: HandshakeTerms,
): RestartRequest | undefined {
  if (crc32(input.bytes.subarray(0, input.end >>> 3)) !== CRC_RESIDUE) {
    return transport === 'reliable' ? input.refuse(FOREIGN) : undefined
  }
  const request = { tag: input.take(8), floor: input.takeCount() }
  if (input.remainingBits !== 32 || request.floor === Number.MAX_SAFE_INTEGER) input.refuse(FOREIGN)
  return request
}

function isIntact(bytes: Uint8Array): boolean {
  let end = FIXED_BYTES + 1
  while (end < bytes.length && bytes[end - 1]! > 127) end++
  return end + 4 <= bytes.length && crc32(bytes.subarray(MAGIC_BYTES, end + 4)) === CRC_RESIDUE
}

function mismatch(reason: string): never {
  fail('protocol_mismatch', reason, 0)
}
