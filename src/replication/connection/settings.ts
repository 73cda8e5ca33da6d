import { demandInteger, demandOneOf, demandOptions } from '../../bits/fault.js'
import { checkSpelling } from '../../runtime/spelling.js'
import type { EndpointOptions } from './api.js'
import type { HandshakeTerms } from './greeting.js'
import { MAX_DATAGRAM_BYTES, MAX_PACKET_BYTES, MAX_VALUE_BYTES, MIN_PACKET_BYTES } from './limits.js'
import { checkLiveness, type Liveness } from './supervisor.js'

/** Passes through nearly every path on the internet unfragmented. */
const DATAGRAM_BYTES = 1200
/** What a packet usually takes at most, besides a greeting, records and items. */
const PACKET_OVERHEAD_BYTES = 30

export interface Settings extends HandshakeTerms, Liveness {
  readonly isReliable: boolean
  readonly packetBytes: number
  readonly bytesPerTick: number
  /**
   * Half of a packet's usable bytes. Records and messages are each guaranteed this much, so neither starves the other.
   */
  readonly shareBytes: number
  readonly maxQueuedBytes: number
}

export function settingsOf(
  options: EndpointOptions,
  fingerprint: string,
  caller: string,
  bytesPerTick = Infinity,
): Settings {
  const { transport } = checkSpelling(demandOptions(options, caller), caller, [
    'maxPacketBytes',
    'maxQueuedBytes',
  ])
  const isReliable = transport === 'reliable'
  demandOneOf(caller, 'transport', transport, ['reliable', 'unreliable'])
  const {
    maxPacketBytes = isReliable ? MAX_PACKET_BYTES : DATAGRAM_BYTES,
    maxQueuedBytes = MAX_VALUE_BYTES,
  } = options
  demandInteger(caller, 'maxPacketBytes', maxPacketBytes, MIN_PACKET_BYTES, MAX_PACKET_BYTES)
  demandInteger(caller, 'maxQueuedBytes', maxQueuedBytes, 0)
  if (bytesPerTick !== Infinity) demandInteger(caller, 'bytesPerTick', bytesPerTick, MIN_PACKET_BYTES)
  const packetBytes = Math.min(maxPacketBytes, bytesPerTick, isReliable ? Infinity : MAX_DATAGRAM_BYTES)
  const shareBytes = (packetBytes - PACKET_OVERHEAD_BYTES) >> 1
  return {
    transport,
    fingerprint,
    isReliable,
    packetBytes,
    bytesPerTick,
    shareBytes,
    maxQueuedBytes,
    ...checkLiveness(options, caller),
  }
}
