// Both ends rely on these, so they are part of the protocol.

export const MIN_PACKET_BYTES = 64
export const MAX_PACKET_BYTES = 65_536
/** The largest message, and the largest value of one field. */
export const MAX_VALUE_BYTES = 2 ** 20
/** How far behind the newest packet another may be, and still be accepted or acknowledged. */
export const PACKET_WINDOW = 1024
/** How far ahead of the first missing piece of the ordered stream another may be. */
export const PIECE_WINDOW = 1024
export const MAX_PIECE_BYTES = 512
/** How many states of one entity a client keeps as baselines. */
export const MAX_STATES = 32
/** A baseline older than this is given up, which keeps ages within 32 bits. */
export const MAX_BASELINE_AGE = 2 ** 30

/** List items that take no bits, in one message or field. Few, since a packet holds hundreds of messages. */
export const MAX_EMPTY_ITEMS = 256
