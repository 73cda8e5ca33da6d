import { readVarint } from '../../../bits/varint.js'
import { BitReader } from '../../../runtime/bit-reader.js'
import { READ_OPTIONS } from '../wire/blocks.js'
import { writeGreeting } from '../wire/greeting.js'
import { readItems } from '../wire/items.js'
import { LARGE_RECORD, type DecodedMessage, type Messages } from '../wire/messages.js'
import { violation } from '../wire/reading.js'
import { WordWriter } from '../../../bits/word-writer.js'
import { Inbox } from './inbox.js'
import type { Outbox } from './outbox.js'
import { ReliableSequencer } from './reliable.js'
import type { Header, Parcel, Sequencer } from './sequencer.js'
import type { Settings } from './settings.js'
import { UnreliableSequencer } from './unreliable.js'

/** What a server adds to a packet, between the header and the items. */
export interface Cargo {
  readonly hasCargo: boolean
  readonly greets: boolean
  /** Writes what fits before the bit `end`, and gives whether that is worth a packet. */
  load(out: WordWriter, end: number, parcels: Parcel[]): boolean
  /** The packet is being sent. */
  loaded(parcels: Parcel[]): void
}

/** A packet's messages. Nothing changes until it is accepted. */
export interface Mail {
  readonly messages: readonly DecodedMessage[]
  accept(now: number): void
}

/** Packets are built one at a time, and no listener runs meanwhile. */
const out = /* @__PURE__ */ new WordWriter()

/** One numbered connection, as either end sees it: it builds packets and takes them apart. */
export class Session {
  readonly sequencer: Sequencer
  private readonly inbox: Inbox

  constructor(
    readonly connection: number,
    private readonly settings: Settings,
    private readonly incoming: Messages,
    maxIncomingBytes: number,
  ) {
    this.sequencer = new (settings.isReliable ? ReliableSequencer : UnreliableSequencer)(connection)
    this.inbox = new Inbox(maxIncomingBytes)
  }

  /** Builds a packet of at most `size` bytes, if there is anything to send that fits. */
  write(size: number, now: number, outbox: Outbox, cargo?: Cargo): Uint8Array<ArrayBuffer> | undefined {
    const { sequencer } = this
    const end = (size - sequencer.trailerBytes) * 8
    if ((outbox.hasItems || cargo?.hasCargo) && !sequencer.isFull) {
      const parcels: Parcel[] = []
      out.position = 0
      if (cargo?.greets) writeGreeting(out, this.settings, this.connection)
      sequencer.writeHeader(out, true, now)
      // One bit ends the items.
      const isLoaded = cargo?.load(out, end - 1, parcels) ?? false
      if (outbox.write(out, end - 1, parcels) || isLoaded) {
        cargo?.loaded(parcels)
        return this.finish(parcels, now)
      }
    }
    if (!sequencer.owesAnswer) return undefined
    out.position = 0
    sequencer.writeHeader(out, false, now)
    return out.position <= end ? this.finish(undefined, now) : undefined
  }

  /** Reads the rest of a packet, from its items on. Throws a `Fault`. */
  readMail(reader: BitReader, header: Header, readLargeRecord?: (reader: BitReader) => void): Mail {
    const { pieces, loose } = header.hasContent ? readItems(reader) : { pieces: [], loose: [] }
    if (reader.remainingBits >= 8 || reader.take(reader.remainingBits) !== 0) {
      violation(reader, 'the packet goes on after its end')
    }
    const assembly = this.inbox.assemble(pieces)
    const messages: DecodedMessage[] = []
    const open = (bytes: Uint8Array, readRecord?: (reader: BitReader) => void): void => {
      const content = new BitReader(bytes, READ_OPTIONS)
      const code = readVarint(content, false)
      if (code === LARGE_RECORD && readRecord) readRecord(content)
      else messages.push(this.incoming.decode(code, content))
    }
    for (const bytes of assembly.messages) open(bytes, readLargeRecord)
    for (const bytes of loose) open(bytes)
    const accept = (now: number): void => {
      assembly.accept()
      header.accept(now)
    }
    return { messages, accept }
  }

  private finish(parcels: Parcel[] | undefined, now: number): Uint8Array<ArrayBuffer> {
    this.sequencer.finish(out, parcels, now)
    return out.toBytes()
  }
}
