import type { WordReader } from '../../bits/word-reader.js'
import { WordWriter } from '../../bits/word-writer.js'
import { writeGreeting } from './greeting.js'
import { MESSAGES, readItems, RECORDS } from './items.js'
import { MAX_VALUE_BYTES, MIN_PACKET_BYTES } from './limits.js'
import type { Messages, ReceivedMessage } from './messages.js'
import { OrderedReceiver } from './ordered-receiver.js'
import type { Outbox } from './outbox.js'
import { ReliableSequencer } from './reliable.js'
import type { AckCallback, Header, Sequencer, Side } from './sequencer.js'
import type { Settings } from './settings.js'
import { UnreliableSequencer } from './unreliable.js'

/** What a server puts in a packet, between the header and the items. */
export interface Payload {
  readonly hasPayload: boolean
  readonly greets: boolean
  /**
   * Writes the records that fit before the bit `end`, and returns whether they are worth a packet. The first record may
   * run on to `firstEnd`.
   */
  writePayload(out: WordWriter, end: number, firstEnd: number, ackCallbacks: AckCallback[]): boolean
}

/** The items of a packet, decoded. Nothing changes until `accept` is called. */
export interface PacketItems {
  readonly messages: readonly ReceivedMessage[]
  accept(now: number): void
}

const NO_MESSAGES: readonly ReceivedMessage[] = []

/** One writer serves all sessions, since packets are built one at a time and no listener runs meanwhile. */
const out = /* @__PURE__ */ new WordWriter()

/** One numbered connection, as either end sees it: it builds packets and takes them apart. */
export class Session {
  readonly sequencer: Sequencer
  private readonly messages = new OrderedReceiver(MAX_VALUE_BYTES)
  private readonly records: OrderedReceiver

  constructor(
    connection: number,
    private readonly side: Side,
    private readonly settings: Settings,
    private readonly incoming: Messages,
    maxRecordBytes = 0,
  ) {
    this.sequencer = new (settings.isReliable ? ReliableSequencer : UnreliableSequencer)(connection, side)
    this.records = new OrderedReceiver(maxRecordBytes)
  }

  /** Builds a packet of at most `size` bytes, if there is anything to send that fits. */
  write(size: number, now: number, outbox: Outbox, payload?: Payload): Uint8Array<ArrayBuffer> | undefined {
    const { sequencer, settings } = this
    const { allowance, trailerBytes } = sequencer
    const end = (size - trailerBytes) * 8
    const greets = payload?.greets === true
    if (allowance >= MIN_PACKET_BYTES && (outbox.hasItems || payload?.hasPayload || sequencer.owesContent)) {
      const ackCallbacks: AckCallback[] = []
      this.begin(greets, true, now, end)
      // One bit ends the items.
      const firstEnd = end - 1
      const allowedEnd = allowance < size ? ((allowance | 0) - trailerBytes) * 8 - 1 : firstEnd
      const wanted = outbox.wantedBytes(settings.shareBytes) * 8
      const recordsEnd = allowedEnd - (allowance < size ? Math.min(wanted, allowedEnd >> 1) : wanted)
      const hasRecords = payload?.writePayload(out, recordsEnd, firstEnd - wanted, ackCallbacks) === true
      const hasItems = outbox.write(
        out,
        allowedEnd,
        firstEnd,
        this.side === 'server' ? now : undefined,
        ackCallbacks,
      )
      out.putFlag(false)
      if (hasRecords || hasItems || (sequencer.owesContent && out.position <= end))
        return this.finish(ackCallbacks, now)
    }
    if (!sequencer.owesAnswer) return undefined
    this.begin(greets, false, now, end)
    return out.position <= end ? this.finish(undefined, now) : undefined
  }

  /** Reads the rest of a packet, from its items on. Throws a `Fault`. */
  readPacketItems(
    input: WordReader,
    header: Header,
    readLargeRecord?: (bytes: Uint8Array) => void,
  ): PacketItems {
    const packetTick = this.side === 'client' ? header.tick : undefined
    const items = header.hasContent ? readItems(input, packetTick) : undefined
    if (input.remainingBits >= 8 || input.take(input.remainingBits) !== 0) {
      input.refuse('the packet goes on after its end')
    }
    if (!items) return { messages: NO_MESSAGES, accept: header.accept }
    const { incoming } = this
    const { fragments } = items
    if (fragments[RECORDS].length > 0 && !readLargeRecord) input.refuse('a client sends no records')
    // The cheap parts come first, so that a packet that fails in one does not have a long message read.
    const unreliable = items.unreliable.map(({ bytes, tick }) => incoming.decode(bytes, tick))
    const acceptRecords =
      readLargeRecord && this.records.assemble(fragments[RECORDS], ({ bytes }) => readLargeRecord(bytes))
    const messages: ReceivedMessage[] = []
    const acceptMessages = this.messages.assemble(fragments[MESSAGES], ({ bytes, tick }) =>
      messages.push(incoming.decode(bytes, tick)),
    )
    const accept = (now: number): void => {
      acceptRecords?.()
      acceptMessages()
      header.accept(now)
    }
    return { messages: messages.concat(unreliable), accept }
  }

  private begin(greets: boolean, hasContent: boolean, now: number, end: number): void {
    out.position = 0
    if (greets) writeGreeting(out, this.settings, this.sequencer.connection)
    this.sequencer.writeHeader(out, hasContent, now, end)
  }

  private finish(ackCallbacks: AckCallback[] | undefined, now: number): Uint8Array<ArrayBuffer> {
    this.sequencer.finish(out, ackCallbacks, now)
    return out.toBytes()
  }
}
