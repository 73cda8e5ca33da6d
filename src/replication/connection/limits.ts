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
/** How far behind the newest packet another may be, and still be accepted. */
export const PACKET_WINDOW = 1024
/** How far ahead of the first missing piece of an ordered channel another may be. */
export const PIECE_WINDOW = 1024
export const MAX_PIECE_BYTES = 512
export const MAX_QUEUED_MESSAGES = 16_384
