import type { Ambient } from '../../bits/ambient.js'
import { NO_BYTES } from '../../bits/cursor.js'
import { fail, Fault, toError, toFault, within } from '../../bits/fault.js'
import { BitReader } from '../../bits/reader.js'
import { Job } from '../../runtime/job.js'
import type { ReadJob } from '../../runtime/message.js'
import type { Node } from '../../schema/node.js'
import { Backlog } from './backlog.js'
import { Scout } from './scout.js'

/** @internal */
export const TAKES_REST = 'a message cannot take the rest of the input: wrap it in lengthPrefixed'

/**
 * @internal Cuts messages out of bytes that arrive in pieces. A message that is all there is simply decoded.
 * One that is not is left to the scout, and decoded again only once that has reached its end.
 */
export class Splitter<T> {
  readonly backlog = new Backlog()
  private readonly reader = new BitReader(NO_BYTES)
  private readonly scout = new Scout(this.reader)
  private readonly job: ReadJob<undefined, T>
  private readonly maxBytes: number
  /** The bytes that the next message is known to need, once it has been found incomplete. */
  private needed = 0
  private messagesDone = 0
  private bytesDone = 0

  constructor(
    private readonly node: Node,
    private readonly ambient: Ambient,
  ) {
    this.job = new Job((backend) => backend.readerOf(node)) as ReadJob<undefined, T>
    this.maxBytes = ambient.maxBytes
  }

  /** The next message, if it is complete. Throws `CodecError`, also for half a message when input has `ended`. */
  next(ended: boolean): { readonly value: T } | undefined {
    if (this.backlog.length === 0) return undefined
    try {
      return ended || this.mayBeComplete() ? this.decode(ended) : undefined
    } catch (thrown) {
      throw toError(within(thrown, this.messagesDone, 0), -this.bytesDone * 8)
    } finally {
      this.reader.open(NO_BYTES, this.ambient)
    }
  }

  private mayBeComplete(): boolean {
    if (this.needed === 0) return true
    if (this.backlog.length < this.needed) return false
    this.rewind()
    try {
      this.scout.advance(this.node)
      return true
    } catch (thrown) {
      // Any other fault is for the real decoding to explain.
      return !this.waitForMore(thrown) || this.needed > this.maxBytes
    }
  }

  private decode(ended: boolean): { readonly value: T } | undefined {
    if (this.needed > 0) this.scout.forget()
    this.rewind()
    let value: T
    try {
      value = this.job.run(this.reader, undefined)
    } catch (thrown) {
      if (!this.waitForMore(thrown)) throw thrown
      if (this.needed > this.maxBytes) throw this.tooLarge(toFault(thrown))
      if (ended) throw thrown
      return undefined
    }
    if (this.reader.restLimit > 0) fail('invalid_value', TAKES_REST)
    const size = Math.ceil(this.reader.position / 8)
    if (size === 0) fail('invalid_value', 'a message of no bits would repeat for ever')
    this.backlog.drop(size)
    this.bytesDone += size
    this.messagesDone++
    this.needed = 0
    return { value }
  }

  private rewind(): void {
    this.reader.open(this.backlog.peek(this.maxBytes), this.ambient)
    this.reader.wanted = 0
  }

  /** Whether more input could get past the fault. If so, notes how much it takes at least. */
  private waitForMore(thrown: unknown): boolean {
    const { wanted, bytes } = this.reader
    if (toFault(thrown).code !== 'truncated' || wanted === -Infinity) return false
    this.needed = Math.max(Math.ceil(wanted / 8), bytes.length + 1)
    return true
  }

  private tooLarge({ bitOffset, path }: Fault): Fault {
    const reason = `the message takes at least ${this.needed} bytes, more than ${this.maxBytes} (maxBytes)`
    return new Fault('limit_exceeded', reason, bitOffset, path)
  }
}
