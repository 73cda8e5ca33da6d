import { NO_BYTES } from '../../bits/cursor.js'

/** A buffer up to this size is kept for the next messages. */
const KEPT_BYTES = 1 << 18

/** @internal Bytes that have arrived and are not yet used, in one piece. */
export class Backlog {
  private buffer: Uint8Array = NO_BYTES
  private start = 0
  private end = 0

  get length(): number {
    return this.end - this.start
  }

  /** Copies the chunk, which its sender may use again. */
  append(chunk: Uint8Array): void {
    if (this.end + chunk.length > this.buffer.length) this.move(this.length * 2 + chunk.length)
    this.buffer.set(chunk, this.end)
    this.end += chunk.length
  }

  /** The first bytes, at most `limit` of them. They are valid until the backlog changes. */
  peek(limit: number): Uint8Array {
    return this.buffer.subarray(this.start, Math.min(this.end, this.start + limit))
  }

  drop(count: number): void {
    this.start += count
    if (this.buffer.length > Math.max(KEPT_BYTES, this.length * 8)) this.move(this.length * 2)
  }

  private move(capacity: number): void {
    const unused = this.peek(Infinity)
    const isReusable = capacity <= this.buffer.length && this.buffer.length <= KEPT_BYTES
    if (!isReusable) this.buffer = new Uint8Array(capacity)
    this.buffer.set(unused)
    this.start = 0
    this.end = unused.length
  }
}
