import type { WordWriter } from '../../../bits/word-writer.js'
import { END_BITS, writeEnd } from '../wire/entries.js'
import type { Delivery } from './deliveries.js'

/** The entries of the packet that is being built. */
export class EntryList {
  /** The chunk of the latest entry, or −1. */
  previous = -1
  /** A record did not fit. */
  isFull = false
  /** Shared bits that are still to be copied. Entries that lie side by side there are copied as one. */
  private source: WordWriter | undefined = undefined
  private start = 0
  private bits = 0

  /** The list is to end before the bit `end`. Its first record may run on to `firstEnd`. */
  constructor(
    private readonly writer: WordWriter,
    private readonly end: number,
    private readonly firstEnd: number,
    readonly delivery: Delivery,
  ) {}

  /** In bits. */
  get room(): number {
    return this.end - END_BITS - this.writer.position - this.bits
  }

  /** The room for the next record, if it comes alone. */
  get roomForOne(): number {
    return this.previous < 0 ? Math.max(this.room, this.room + this.firstEnd - this.end) : this.room
  }

  /** Makes the pending copy, and returns the writer for the next entry. */
  flush(): WordWriter {
    if (this.bits > 0) this.writer.copy(this.source!, this.start, this.bits)
    this.bits = 0
    return this.writer
  }

  /** Adds an entry that is already encoded. */
  copy(source: WordWriter, start: number, bits: number): void {
    if (this.bits > 0 && start !== this.start + this.bits) this.flush()
    if (this.bits === 0) this.start = start
    this.source = source
    this.bits += bits
  }

  close(): void {
    writeEnd(this.flush())
  }
}
