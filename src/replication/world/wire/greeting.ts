import { fail } from '../../../bits/fault.js'
import { hex } from '../../../bits/hex.js'
import { readVarint } from '../../../bits/varint.js'
import { crc32 } from '../../../combinators/crc32.js'
import type { BitReader } from '../../../runtime/bit-reader.js'
import type { Transport } from '../api/endpoint.js'
import { violation } from './reading.js'
import type { WordWriter } from '../../../bits/word-writer.js'

/** `WBLM`. Its first bit is set, and that of any other packet is clear. */
const MAGIC = 0x4d4c4257
const VERSION = 1
const MAGIC_BYTES = 4
/** A greeting's size before the connection's number. */
const FIXED_BYTES = 14
/** The CRC-32 of any bytes that end with their own. */
const CRC_RESIDUE = 0x2144df1c
const FOREIGN = 'this is no packet of a bitloom world'

/** What the two ends must have in common. */
export interface Terms {
  readonly transport: Transport
  readonly fingerprint: string
}

/** A client's connection number before it has heard from a server. */
export const NO_CONNECTION = 0

/** `out` must be empty. */
export function writeGreeting(out: WordWriter, { transport, fingerprint }: Terms, connection: number): void {
  out.put(MAGIC, 32)
  out.put(VERSION, 8)
  out.put(transport === 'reliable' ? 0 : 1, 8)
  for (let at = 0; at < 16; at += 2) out.put(parseInt(fingerprint.slice(at, at + 2), 16), 8)
  out.putCount(connection)
  out.put(crc32(out.written().subarray(MAGIC_BYTES)) | 0, 32)
}

export function startsWithGreeting({ bytes }: BitReader): boolean {
  return bytes.length > 0 && (bytes[0]! & 1) === 1
}

/** Gives the connection's number, or `undefined` for a greeting that was damaged on its way. */
export function readGreeting(reader: BitReader, { transport, fingerprint }: Terms): number | undefined {
  // A mismatch ends the connection, so it must not be believed of a flipped bit.
  if (!isIntact(reader.bytes) || reader.take(32) !== MAGIC) {
    return transport === 'reliable' ? violation(reader, FOREIGN) : undefined
  }
  const version = reader.take(8)
  if (version !== VERSION) mismatch(`the peer speaks version ${version} of the protocol, not ${VERSION}`)
  const theirTransport = reader.take(8) === 0 ? 'reliable' : 'unreliable'
  const theirs = hex(reader.readBytes(8), '')
  const connection = readVarint(reader, false)
  reader.take(32)
  if (theirs !== fingerprint) {
    mismatch(`the peer has other definitions: its fingerprint is ${theirs}, not ${fingerprint}`)
  }
  if (theirTransport !== transport) mismatch(`the peer's transport is ${theirTransport}, not ${transport}`)
  return connection
}

function isIntact(bytes: Uint8Array): boolean {
  let end = FIXED_BYTES + 1
  while (end < bytes.length && bytes[end - 1]! > 127) end++
  return end + 4 <= bytes.length && crc32(bytes.subarray(MAGIC_BYTES, end + 4)) === CRC_RESIDUE
}

function mismatch(reason: string): never {
  fail('protocol_mismatch', reason, 0)
}
