import { ITEM_OVERHEAD_BYTES, type ChannelId, type Item, type ItemWriter, type Fragment } from './items.js'
import { FRAGMENT_WINDOW } from './limits.js'
import { Queue } from './queue.js'
import type { AckCallback } from './sequencer.js'

/** A smaller fragment is not worth cutting just to fill a packet. */
const MIN_CUT_BYTES = 8

/** A message or a large record on its way out. */
export interface Outgoing extends Item {
  /** It is dropped after this tick, unless part of it has been sent. */
  readonly expiresAt?: number | undefined
  /** Runs when its last byte is first written. */
  readonly onSent?: (() => void) | undefined
  /** Runs once the peer has it, and all before it. */
  readonly onDelivered?: (() => void) | undefined
}

interface SentFragment extends Fragment {
  readonly message: Outgoing
  hasArrived: boolean
  /** How often it has been queued for resending. The loss of an earlier copy must not queue it again. */
  resends: number
}

/** The sending half of an ordered channel. It cuts what it is given into fragments, and resends those that are lost. */
export class OrderedSender {
  /** The size and number of the messages that are not delivered yet. */
  bytes = 0
  count = 0
  private readonly waiting = new Queue<Outgoing>()
  /** How many bytes of the first waiting message are already in fragments. */
  private cutBytes = 0
  private nextIndex = 0
  /** The fragments in flight, from the first that has not arrived. */
  private readonly window = new Queue<SentFragment>()
  private readonly lost = new Queue<SentFragment>()

  constructor(
    private readonly channel: ChannelId,
    private readonly maxFragmentBytes: number,
  ) {}

  get hasFragments(): boolean {
    return this.lost.length > 0 || this.canCut
  }

  enqueue(outgoing: Outgoing): void {
    this.bytes += outgoing.bytes.length
    this.count++
    this.waiting.push(outgoing)
  }

  /** Drops the waiting messages that fail the test, unless part of one has been sent. */
  retain(keeps: (outgoing: Outgoing) => boolean): void {
    this.waiting.retain((outgoing, index) => {
      if ((index === 0 && this.cutBytes > 0) || keeps(outgoing)) return true
      this.bytes -= outgoing.bytes.length
      this.count--
      return false
    })
  }

  /** The room that the waiting fragments could use, counted no further than `limit`. */
  wantedBytes(limit: number): number {
    if (this.lost.length > 0) return limit
    return this.canCut ? sizeOfItems(this.waiting, limit + this.cutBytes) - this.cutBytes : 0
  }

  /** Writes the fragments that fit before the bit `end`. The first may run on to `firstEnd`. */
  write(items: ItemWriter, end: number, firstEnd: number, ackCallbacks: AckCallback[]): void {
    let previous = -1
    for (
      let fragment;
      (fragment = this.take(items.roomBefore(previous < 0 ? firstEnd : end)));
      previous = fragment.index
    ) {
      items.fragment(this.channel, fragment, previous)
      ackCallbacks.push(this.ackCallbackOf(fragment))
    }
  }

  private get canCut(): boolean {
    return this.waiting.length > 0 && this.window.length < FRAGMENT_WINDOW
  }

  private take(room: number): SentFragment | undefined {
    const { lost, cutBytes } = this
    while (lost.at(0)?.hasArrived) lost.shift()
    if (lost.length > 0) return lost.at(0)!.bytes.length <= room ? lost.shift() : undefined
    if (!this.canCut) return undefined
    const message = this.waiting.at(0)!
    const rest = message.bytes.length - cutBytes
    if (room < Math.min(rest, MIN_CUT_BYTES, this.maxFragmentBytes)) return undefined
    const size = Math.min(rest, room, this.maxFragmentBytes)
    const bytes =
      size === message.bytes.length ? message.bytes : message.bytes.subarray(cutBytes, cutBytes + size)
    const isLast = size === rest
    const fragment = {
      bytes,
      tick: message.tick,
      index: this.nextIndex++,
      isLast,
      message,
      hasArrived: false,
      resends: 0,
    }
    this.window.push(fragment)
    this.cutBytes = isLast ? 0 : cutBytes + size
    if (isLast) this.waiting.shift().onSent?.()
    return fragment
  }

  private ackCallbackOf(fragment: SentFragment): AckCallback {
    const { resends } = fragment
    const retry = (): void => {
      if (fragment.hasArrived || fragment.resends !== resends) return
      fragment.resends++
      this.lost.push(fragment)
    }
    return { retry, settle: (hasArrived) => (hasArrived ? this.arrive(fragment) : retry()) }
  }

  private arrive(fragment: SentFragment): void {
    fragment.hasArrived = true
    while (this.window.at(0)?.hasArrived) {
      const { message, isLast } = this.window.shift()
      if (!isLast) continue
      this.bytes -= message.bytes.length
      this.count--
      message.onDelivered?.()
    }
  }
}

/** The room that these would take in a packet, counted no further than `limit`. */
export function sizeOfItems(items: Queue<Item>, limit: number): number {
  let size = 0
  for (let index = 0; index < items.length && size < limit; index++) {
    size += items.at(index)!.bytes.length + ITEM_OVERHEAD_BYTES
  }
  return size
}
