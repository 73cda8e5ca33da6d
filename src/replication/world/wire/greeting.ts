import { fail } from '../../../bits/fault.js'
import type { BitReader } from '../../../bits/reader.js'
import { readVarint } from '../../../bits/varint.js'
import type { Transport } from '../api/endpoint.js'
import { violation } from './reading.js'
import type { WordWriter } from './word-writer.js'

/** `WBLM`. Its first bit is set, and that of any other packet is clear. */
const MAGIC = 0x4d4c4257
const VERSION = 1

/** What the two ends must have in common. */
export interface Terms {
  readonly transport: Transport
  readonly fingerprint: string
}

/** A client's connection number before it has heard from a server. */
export const NO_CONNECTION = 0

export function writeGreeting(out: WordWriter, { transport, fingerprint }: Terms, connection: number): void {
  out.put(MAGIC, 32)
  out.put(VERSION, 8)
  out.put(transport === 'reliable' ? 0 : 1, 8)
  for (let at = 0; at < 16; at += 2) out.put(parseInt(fingerprint.slice(at, at + 2), 16), 8)
  out.putCount(connection)
}

export function startsWithGreeting({ bytes }: BitReader): boolean {
  return bytes.length > 0 && (bytes[0]! & 1) === 1
}

/** Gives the connection's number. */
export function readGreeting(reader: BitReader, { transport, fingerprint }: Terms): number {
  if (reader.take(32) !== MAGIC) violation(reader, 'this is no packet of a bitloom world')
  const version = reader.take(8)
  if (version !== VERSION) mismatch(`the peer speaks version ${version} of the protocol, not ${VERSION}`)
  const theirTransport = reader.take(8) === 0 ? 'reliable' : 'unreliable'
  const theirs = Array.from(reader.readBytes(8), (byte) => byte.toString(16).padStart(2, '0')).join('')
  const connection = readVarint(reader, false)
  if (theirs !== fingerprint) {
    mismatch(`the peer has other definitions: its fingerprint is ${theirs}, not ${fingerprint}`)
  }
  if (theirTransport !== transport) mismatch(`the peer's transport is ${theirTransport}, not ${transport}`)
  return connection
}

function mismatch(reason: string): never {
  fail('protocol_mismatch', reason, 0)
}
