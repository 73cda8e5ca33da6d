import type { WordReader } from '../../bits/word-reader.js'
import type { WordWriter } from '../../bits/word-writer.js'
import { MAX_FRAGMENT_BYTES } from './limits.js'

// Items are the last part of a packet. Each is an unreliable message, or a fragment from one of the two ordered
// channels.

/** The channel of reliable messages. */
export const MESSAGES = 0
/**
 * The channel of entity records that are too large for a packet. It is separate so that no message waits behind them.
 */
export const RECORDS = 1
export type ChannelId = typeof MESSAGES | typeof RECORDS

/** The bytes of a message, or of a fragment of one. */
export interface Item {
  readonly bytes: Uint8Array
  /** For a server's message: the first tick that holds its effects. */
  readonly tick: number
}

export interface Fragment extends Item {
  readonly index: number
  /** True for the last fragment of a message. */
  readonly isLast: boolean
}

export interface Items {
  readonly unreliable: Item[]
  /** By channel. */
  readonly fragments: readonly [Fragment[], Fragment[]]
}

/** The largest header of an item, as long as its index fits in five bytes. */
export const ITEM_OVERHEAD_BYTES = 12

const LENGTH_ORDER = 3
const MAX_AGE = 2 ** 16 - 2

/** Writes the items of one packet. `packetTick` is `undefined` in a client's, whose messages have no tick. */
export class ItemWriter {
  constructor(
    private readonly out: WordWriter,
    private readonly packetTick: number | undefined,
  ) {}

  /** The most bytes that the next item may hold, if it is to end before the bit `end`. */
  roomBefore(end: number): number {
    return ((end - this.out.position) >> 3) - ITEM_OVERHEAD_BYTES
  }

  unreliable(item: Item): void {
    this.out.put(0b01, 2)
    this.content(item, true)
  }

  /** `previous` is the index of the channel's fragment before it in the packet, or −1. */
  fragment(channel: ChannelId, fragment: Fragment, previous: number): void {
    const { out } = this
    out.put(0b11 | (channel << 2), 3)
    out.putFlag(fragment.index !== previous + 1)
    if (fragment.index !== previous + 1) out.putCount(fragment.index)
    out.putFlag(fragment.isLast)
    this.content(fragment, fragment.isLast && channel === MESSAGES)
  }

  private content({ bytes, tick }: Item, hasTick: boolean): void {
    const { out, packetTick } = this
    if (hasTick && packetTick !== undefined) out.putGolomb(Math.min(packetTick + 1 - tick, MAX_AGE), 0)
    out.putGolomb(bytes.length - 1, LENGTH_ORDER)
    out.putBytes(bytes, 0, bytes.length * 8)
  }
}

/** Reads items up to the zero bit that ends them. Returns `undefined` if there are none. */
export function readItems(input: WordReader, packetTick: number | undefined): Items | undefined {
  if (!input.takeFlag()) return undefined
  const items: Items = { unreliable: [], fragments: [[], []] }
  do {
    if (input.takeFlag()) {
      const channel = input.take(1) as ChannelId
      const fragments = items.fragments[channel]
      const index = input.takeFlag() ? input.takeCount() : (fragments.at(-1)?.index ?? -1) + 1
      const isLast = input.takeFlag()
      const { bytes, tick } = readContent(input, isLast && channel === MESSAGES ? packetTick : undefined)
      fragments.push({ bytes, tick, index, isLast })
    } else items.unreliable.push(readContent(input, packetTick))
  } while (input.takeFlag())
  return items
}

function readContent(input: WordReader, packetTick: number | undefined): Item {
  const tick = packetTick === undefined ? 0 : packetTick + 1 - input.takeGolomb(0)
  const length = input.takeGolomb(LENGTH_ORDER) + 1
  if (length > MAX_FRAGMENT_BYTES)
    input.refuse(`an item of ${length} bytes is larger than ${MAX_FRAGMENT_BYTES}`)
  return { bytes: input.takeBits(length * 8), tick }
}
