import { Fault, toError } from '../../bits/fault.js'
import type { WordWriter } from '../../bits/word-writer.js'
import { ITEM_OVERHEAD_BYTES, ItemWriter, MESSAGES, RECORDS } from './items.js'
import { MAX_FRAGMENT_BYTES, MAX_QUEUED_MESSAGES } from './limits.js'
import type { EncodedMessage } from './messages.js'
import { OrderedSender, sizeOfItems, type Outgoing } from './ordered-sender.js'
import { Queue } from './queue.js'
import type { AckCallback } from './sequencer.js'
import type { Settings } from './settings.js'

/** Beyond this the oldest is dropped, since the newest is worth more. */
const MAX_UNRELIABLE_MESSAGES = 1024

/** The messages and large records that wait to be sent or acknowledged. */
export class Outbox {
  readonly records: OrderedSender
  private readonly messages: OrderedSender
  private readonly unreliable = new Queue<Outgoing>()
  private readonly maxItemBytes: number
  /** The three queues take turns to go first, so that none starves another. */
  private turn = 0
  /** No message expires before this tick has passed. */
  nextExpiry = Infinity

  constructor(private readonly settings: Settings) {
    this.maxItemBytes = Math.min(settings.shareBytes - ITEM_OVERHEAD_BYTES, MAX_FRAGMENT_BYTES)
    this.messages = new OrderedSender(MESSAGES, this.maxItemBytes)
    this.records = new OrderedSender(RECORDS, this.maxItemBytes)
  }

  get hasItems(): boolean {
    return this.unreliable.length > 0 || this.messages.hasFragments || this.records.hasFragments
  }

  get queuedBytes(): number {
    return this.messages.bytes + this.records.bytes
  }

  /** Whether a message would fit if nothing else were queued. */
  couldHold({ type, bytes }: EncodedMessage): boolean {
    return !this.isOrdered(bytes, type.isReliable) || bytes.length <= this.settings.maxQueuedBytes
  }

  /** Throws `CodecError` for a message that is larger than the whole queue. */
  demandRoom(message: EncodedMessage): void {
    if (this.couldHold(message)) return
    const reason = `the message takes ${message.bytes.length} bytes, and the queue holds ${this.settings.maxQueuedBytes} (maxQueuedBytes)`
    throw toError(new Fault('limit_exceeded', reason, 0, [message.type.name]))
  }

  /** Returns false if the queue is full. */
  enqueue(message: Outgoing, isReliable: boolean): boolean {
    const { messages, unreliable } = this
    if (this.isOrdered(message.bytes, isReliable)) {
      const isFull = messages.bytes + message.bytes.length > this.settings.maxQueuedBytes
      if (isFull || messages.count === MAX_QUEUED_MESSAGES) return false
      messages.enqueue(message)
    } else {
      if (unreliable.length === MAX_UNRELIABLE_MESSAGES) unreliable.shift()
      unreliable.push(message)
    }
    this.nextExpiry = Math.min(this.nextExpiry, message.expiresAt ?? Infinity)
    return true
  }

  dropExpired(now: number): void {
    this.nextExpiry = Infinity
    const keeps = ({ expiresAt = Infinity }: Outgoing): boolean => {
      if (now > expiresAt) return false
      this.nextExpiry = Math.min(this.nextExpiry, expiresAt)
      return true
    }
    this.unreliable.retain(keeps)
    this.messages.retain(keeps)
  }

  /** The room that the waiting items could use, counted no further than `limit`. */
  wantedBytes(limit: number): number {
    if (!this.hasItems) return 0
    const fragments = this.messages.wantedBytes(limit) + this.records.wantedBytes(limit)
    return Math.min(fragments + sizeOfItems(this.unreliable, limit), limit)
  }

  /**
   * Writes the items that fit before the bit `end`, and gives whether any did. The first may run on to `firstEnd`.
   * `packetTick` is as for `ItemWriter`.
   */
  write(
    out: WordWriter,
    end: number,
    firstEnd: number,
    packetTick: number | undefined,
    ackCallbacks: AckCallback[],
  ): boolean {
    if (!this.hasItems) return false
    const start = out.position
    const items = new ItemWriter(out, packetTick)
    const endOfNext = (): number => (out.position === start ? firstEnd : end)
    const writeUnreliable = (): void => {
      const { unreliable } = this
      while (unreliable.length > 0 && unreliable.at(0)!.bytes.length <= items.roomBefore(endOfNext())) {
        const message = unreliable.shift()
        items.unreliable(message)
        message.onSent?.()
      }
    }
    const writeMessages = (): void => this.messages.write(items, end, endOfNext(), ackCallbacks)
    // Even when large records go first, they leave up to half of the packet to messages.
    const wanted = this.messages.wantedBytes(end >> 4) + sizeOfItems(this.unreliable, end >> 4)
    const recordsEnd = this.turn === 2 ? end - Math.min(wanted, end >> 4) * 8 : end
    const writeRecords = (): void => this.records.write(items, recordsEnd, endOfNext(), ackCallbacks)
    const order = [
      [writeMessages, writeUnreliable, writeRecords],
      [writeUnreliable, writeMessages, writeRecords],
      [writeRecords, writeMessages, writeUnreliable],
    ]
    for (const write of order[this.turn]!) write()
    if (out.position === start) return false
    this.turn = (this.turn + 1) % order.length
    return true
  }

  /** An unreliable message that is too large for one item joins the ordered channel. */
  private isOrdered({ length }: Uint8Array, isReliable: boolean): boolean {
    return isReliable || length > this.maxItemBytes
  }
}
