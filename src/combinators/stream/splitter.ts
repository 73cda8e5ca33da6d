import type { Ambient } from '../../bits/ambient.js'
import { NO_BYTES } from '../../bits/cursor.js'
import { fail, Fault, toError, toFault, within } from '../../bits/fault.js'
import { Job } from '../../runtime/job.js'
import type { ReadJob } from '../../runtime/message.js'
import type { Node } from '../../schema/node.js'
import { Backlog } from './backlog.js'
import { ResumingReader } from './resuming-reader.js'
import { EndFinder } from './end-finder.js'

type Message<T> = { readonly value: T } | undefined

/**
 * @internal Cuts messages out of bytes that arrive in pieces. It first tries a plain decode. If the message may be
 * incomplete, the `EndFinder` follows it, and it is decoded again only when more input could not change the result.
 */
export class Splitter<T> {
  readonly backlog = new Backlog()
  private readonly reader = new ResumingReader()
  private readonly endFinder: EndFinder
  private readonly job: ReadJob<undefined, T>
  private readonly maxBytes: number
  /** The bytes that the next message is known to need, once it has been found incomplete. */
  private needed = 0
  private messagesDone = 0
  private bytesDone = 0

  constructor(
    node: Node,
    private readonly ambient: Ambient,
  ) {
    this.endFinder = new EndFinder(node, this.reader, ambient)
    this.job = new Job((backend) => backend.readerOf(node)) as ReadJob<undefined, T>
    this.maxBytes = ambient.maxBytes
  }

  /** The next message, if it is complete. Throws `CodecError`, also for half a message when input has `ended`. */
  next(ended: boolean): Message<T> {
    if (this.backlog.length === 0 || (this.backlog.length < this.needed && !ended)) return undefined
    const bytes = this.backlog.peek(this.maxBytes)
    try {
      const message = (this.needed === 0 && this.decodeIfPlain(bytes)) || this.decodeIfSettled(bytes, ended)
      if (message) this.pass(Math.ceil(this.reader.position / 8))
      return message
    } catch (thrown) {
      throw toError(within(thrown, this.messagesDone, 0), -this.bytesDone * 8)
    } finally {
      this.reader.bytes = NO_BYTES
      this.reader.view = undefined
    }
  }

  /** Gives nothing if decoding fails, or if more input might have given another value. */
  private decodeIfPlain(bytes: Uint8Array): Message<T> {
    const { reader } = this
    try {
      const message = this.decode(bytes)
      return reader.wanted !== 0 || reader.restLimit > 0 || reader.hasRecovered ? undefined : message
    } catch {
      return undefined
    }
  }

  private decodeIfSettled(bytes: Uint8Array, ended: boolean): Message<T> {
    this.needed = this.endFinder.advance(bytes, ended ? bytes.length : this.maxBytes)
    if (this.needed > 0) return undefined
    try {
      return this.decode(bytes)
    } catch (thrown) {
      const fault = toFault(thrown)
      const { wanted } = this.reader
      if (fault.code !== 'truncated' || wanted === -Infinity) throw fault
      this.needed = Math.max(Math.ceil(wanted / 8), bytes.length + 1)
      if (this.needed > this.maxBytes) throw this.tooLarge(fault)
      if (ended) throw fault
      // A custom codec has said so itself, with `fail`.
      return undefined
    }
  }

  private decode(bytes: Uint8Array): Message<T> {
    const { reader } = this
    reader.open(bytes, this.ambient)
    reader.wanted = 0
    reader.hasRecovered = false
    return { value: this.job.run(reader, undefined) }
  }

  private pass(size: number): void {
    if (size === 0) fail('invalid_value', 'a message of no bits would repeat for ever')
    this.backlog.drop(size)
    this.bytesDone += size
    this.messagesDone++
  }

  private tooLarge({ bitOffset, path }: Fault): Fault {
    const reason = `the message takes at least ${this.needed} bytes, more than ${this.maxBytes} (maxBytes)`
    return new Fault('limit_exceeded', reason, bitOffset, path)
  }
}
