// Both ends rely on these, so they are part of the protocol.

export const MIN_PACKET_BYTES = 64
export const MAX_PACKET_BYTES = 65_536
/** The most that one UDP datagram holds over IPv4. */
export const MAX_DATAGRAM_BYTES = 65_507
/** The largest message, and the largest value of one field. */
export const MAX_VALUE_BYTES = 2 ** 20
/** List items that take no bits, in one message or field. Few, since a packet holds hundreds of messages. */
export const MAX_EMPTY_ITEMS = 256
/** How many packets may await their acknowledgement. */
export const MAX_IN_FLIGHT = 512
/** A packet is accepted up to this many sequence numbers behind the newest. */
export const PACKET_WINDOW = 1024
/** A fragment is accepted up to this many places after the first missing one of its channel. */
export const FRAGMENT_WINDOW = 1024
export const MAX_FRAGMENT_BYTES = 512
export const MAX_QUEUED_MESSAGES = 16_384
