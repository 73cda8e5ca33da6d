import type { WordReader } from '../../bits/word-reader.js'
import { WordWriter } from '../../bits/word-writer.js'
import { crc32 } from '../../combinators/crc32.js'
import type { CloseCause } from './api.js'
import { writeGreeting, type HandshakeTerms } from './greeting.js'

/** The index is the code on the wire. A link never closes as `'reconnected'`. */
const CAUSES: readonly CloseCause[] = ['closed', 'replaced', 'timeout', 'refused', 'lost']
/** What follows the greeting: a set bit, with which no header starts, the cause, and a checksum. */
const BITS = 40

/** The packet with which a closed link tells its client why. */
export function disconnectPacket(
  terms: HandshakeTerms,
  connection: number,
  cause: CloseCause,
): Uint8Array<ArrayBuffer> {
  const out = new WordWriter()
  writeGreeting(out, terms, connection)
  out.put(1 | (CAUSES.indexOf(cause) << 1), 8)
  out.put(crc32(out.written()) | 0, 32)
  return out.toBytes()
}

/** Whether a disconnect follows the greeting that was just read. */
export function isDisconnectPacket({ remainingBits, bytes, position }: WordReader): boolean {
  return remainingBits === BITS && (bytes[position >>> 3]! & 1) === 1
}

/** Returns `undefined` if the packet was damaged in transit. */
export function readDisconnectPacket(
  input: WordReader,
  { transport }: HandshakeTerms,
): CloseCause | undefined {
  const cause = CAUSES[input.take(8) >> 1]
  const checksum = crc32(input.bytes.subarray(0, input.position >>> 3)) | 0
  if (cause && checksum === (input.take(32) | 0)) return cause
  return transport === 'reliable' ? input.refuse('the disconnect packet is damaged') : undefined
}
