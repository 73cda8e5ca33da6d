import type { Ambient } from './ambient.js'
import { BitCursor, follow, VIEW_THRESHOLD } from './cursor.js'
import { counted } from './fault.js'
import { loadBytes, shiftBytes } from './runs.js'

/**
 * Checks on bits already written that must wait for the rest of their block, such as whether an item could be mistaken
 * for a terminator.
 */
export interface DeferredChecks {
  /** Discards the checks from `position` on. */
  forget(position: number): void
  /** Runs and removes the checks from `position` on, in a block that ends at `end`. */
  settle(position: number, end: number): void
}

/** The cursor that steps write to. `BitWriter` adds the public methods. */
export class WriteCursor extends BitCursor {
  /** @internal */
  deferredChecks: DeferredChecks | undefined = undefined

  /** The bytes written so far, counting a partly filled last one. */
  get byteLength(): number {
    return Math.ceil((this.position - this.start) / 8)
  }

  /** A copy of what has been written, in an array that owns its whole buffer. */
  toBytes(): Uint8Array<ArrayBuffer> {
    const { bytes, start, byteLength } = this
    // The constructor copies without clearing first. Not `slice`, which on a `Buffer` shares memory.
    if (byteLength > 64) return new Uint8Array(bytes.subarray(start / 8, start / 8 + byteLength))
    return loadBytes(bytes, start, byteLength)
  }

  /** Starts a message at a byte of the current buffer. */
  open(byteOffset: number, ambient: Ambient): void {
    this.begin(byteOffset * 8, ambient)
    this.deferredChecks = undefined
    this.end = Math.min(this.bytes.length, byteOffset + ambient.maxBytes) * 8 || 0
  }

  need(bits: number): void {
    if (this.position + bits > this.end) this.grow(this.position + bits)
  }

  /** Makes room up to the position `end`. */
  grow(end: number): void {
    const size = Math.ceil(end / 8)
    const limit = this.ambient.maxBytes
    if (!this.grows && size > this.bytes.length) {
      this.fail('no_room', `needs at least ${counted(size, 'byte')}, but the buffer has ${this.bytes.length}`)
    }
    if (!this.grows || !(size <= limit)) {
      this.fail('limit_exceeded', `the message takes more than ${limit} bytes (maxBytes)`)
    }
    const larger = new Uint8Array(Math.min(Math.max(size, this.bytes.length * 2), limit))
    larger.set(this.bytes)
    this.adopt(larger)
    this.end = larger.length * 8
  }

  /** Writes the lowest `count` bits of `code`, 0 to 32 of them. */
  put(code: number, count: number): void {
    if (count === 0) return
    this.need(count)
    const { bytes, position } = this
    const shift = position & 7
    const bits = (code << (32 - count)) >>> (32 - count)
    let index = (position / 8) >>> 0
    bytes[index] = (bytes[index]! & ((1 << shift) - 1)) | (bits << shift)
    for (let done = 8 - shift; done < count; done += 8) bytes[++index] = bits >>> done
    this.position = position + count
  }

  /**
   * Advances past `count` bytes that were stored directly at the current byte, and shifts them if the position is not
   * byte-aligned. `partial` is what that byte held before.
   */
  settle(count: number, partial: number): void {
    const { bytes, position } = this
    const at = (position / 8) >>> 0
    const held = position & 7
    if (held !== 0) bytes[at + count] = shiftBytes(bytes, at, count, held, partial & ((1 << held) - 1))
    this.position = position + count * 8
  }

  /** Forgets what was written from `position` on. */
  override rewind(position: number): void {
    super.rewind(position)
    this.deferredChecks?.forget(position)
    if (position & 7) this.bytes[(position / 8) >>> 0]! &= (1 << (position & 7)) - 1
  }

  adopt(bytes: Uint8Array): void {
    this.bytes = bytes
    this.view = bytes.length < VIEW_THRESHOLD ? undefined : viewOf(bytes)
  }
}

/** A writer that grows from the `size` bytes that it starts with. */
export function growingWriter(size: number): WriteCursor {
  const writer = new WriteCursor()
  writer.grows = true
  writer.adopt(new Uint8Array(size))
  return writer
}

/** Sets up a temporary writer for a part of `outer`'s message. */
export function inherit<W extends WriteCursor>(writer: W, outer: BitCursor): W {
  writer.open(0, outer.ambient)
  return follow(writer, outer)
}

export function putZeros(writer: WriteCursor, count: number): void {
  writer.need(count)
  if (count <= 32) return writer.put(0, count)
  const end = writer.position + count
  writer.put(0, 8)
  writer.bytes.fill(0, (writer.position / 8) >>> 0, Math.ceil(end / 8))
  writer.position = end
}

/** Copies `count` bits of `source`, starting at its bit `from`. */
export function putBits(writer: WriteCursor, source: Uint8Array, from: number, count: number): void {
  writer.need(count)
  let first = (from / 8) >>> 0
  if (from & 7) {
    const leading = Math.min(8 - (from & 7), count)
    writer.put(source[first++]! >>> (from & 7), leading)
    count -= leading
  }
  const whole = (count / 8) >>> 0
  const { bytes } = writer
  const at = (writer.position / 8) >>> 0
  const partial = bytes[at]!
  if (whole > 32) bytes.set(source.subarray(first, first + whole), at)
  else for (let i = 0; i < whole; i++) bytes[at + i] = source[first + i]!
  writer.settle(whole, partial)
  if (count & 7) writer.put(source[first + whole]!, count & 7)
}

/** Replaces `count` bits already written at `position` with the first bits of `source`. */
export function overwrite(writer: WriteCursor, position: number, source: Uint8Array, count: number): void {
  const resume = writer.position
  const last = ((position + count) / 8) >>> 0
  const shift = (position + count) & 7
  const following = shift === 0 ? 0 : (writer.bytes[last]! >>> shift) << shift
  writer.position = position
  putBits(writer, source, 0, count)
  if (shift !== 0) writer.bytes[last]! |= following
  writer.position = resume
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}
