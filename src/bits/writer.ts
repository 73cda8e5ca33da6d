import { WRITING, type Ambient } from './ambient.js'
import { ambientFor, BitCursor, VIEW_THRESHOLD } from './cursor.js'
import { counted, demand, demandInteger, demandOptions, show } from './fault.js'
import { isUint8Array } from './input.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from './options.js'
import { loadBytes, shiftBytes } from './runs.js'

/** Settings for a {@link BitWriter}. With neither `capacity` nor `target`, it grows as needed. */
export interface BitWriterOptions extends CodecOptions {
  /** The bytes to allocate at first, for a writer that grows. Default: 64. */
  readonly initialCapacity?: number | undefined
  /** A fixed size in bytes. Writing past it fails with `no_room`. */
  readonly capacity?: number | undefined
  /** The caller's array, to write into in place. Writing past its end fails with `no_room`. */
  readonly target?: Uint8Array | undefined
  /** The byte order of codecs that do not state their own. Default: `'little'`. */
  readonly endian?: Endian | undefined
}

/** The part of a `Codec<T>` that a writer needs. */
export interface Writable<T> {
  readonly encode: (value: T) => Uint8Array
  /** @internal */
  readonly writeWith: (writer: BitWriter, value: T) => void
  /** @internal */
  readonly fixedBits: () => number | undefined
}

/** Room that {@link BitWriter.reserve} set aside. It holds zeros until it is filled. */
export interface Marker<T> {
  /** Writes the value into the reserved bits and leaves all others as they are. */
  readonly fill: (value: T) => void
}

/**
 * Writes bits, bytes and codecs in sequence. A write that fails throws `CodecError` and moves nothing.
 *
 * @example
 * const writer = new BitWriter()
 * const size = writer.reserve(u16)
 * writer.write(Player, player)
 * size.fill(writer.byteLength)
 * send(writer.toBytes())
 */
export class BitWriter extends BitCursor {
  private grows: boolean
  private resets = 0

  constructor(options: BitWriterOptions = NO_OPTIONS) {
    super()
    const { initialCapacity, capacity, target } = demandOptions(options, 'BitWriter')
    const given = [initialCapacity, capacity, target].filter((option) => option !== undefined)
    demand(given.length <= 1, 'BitWriter', 'give only one of initialCapacity, capacity and target')
    demand(target === undefined || isUint8Array(target), 'BitWriter', 'target must be a Uint8Array')
    const size = capacity ?? initialCapacity ?? 64
    demandInteger('BitWriter', 'capacity', size, 0)
    this.grows = capacity === undefined && target === undefined
    this.adopt(target ?? new Uint8Array(size))
    this.open(0, ambientFor(WRITING, options, 'BitWriter'))
  }

  /** The bytes written so far, counting a partly filled last one. */
  get byteLength(): number {
    return Math.ceil((this.position - this.start) / 8)
  }

  /** Writes a value with a codec. */
  write<T>(codec: Writable<T>, value: NoInfer<T>): void {
    demand(codec?.writeWith, 'write', 'give a codec')
    codec.writeWith(this, value)
  }

  /** Writes an unsigned number in 0 to 53 bits, lowest first. */
  writeBits(value: number, count: number): void {
    demandInteger('writeBits', 'count', count, 0, 53)
    const max = count <= 30 ? (1 << count) - 1 : 2 ** count - 1
    if (!Number.isInteger(value)) this.fail('wrong_type', `expected an integer, got ${show(value)}`)
    if (value < 0 || value > max) {
      this.fail('out_of_range', `${value} does not fit in ${counted(count, 'bit')} (0 to ${max})`)
    }
    this.need(count)
    this.put(value, Math.min(count, 32))
    if (count > 32) this.put(value / 2 ** 32, count - 32)
  }

  /** Writes one bit. */
  writeBool(value: boolean): void {
    if (typeof value !== 'boolean') this.fail('wrong_type', `expected a boolean, got ${show(value)}`)
    this.put(value ? 1 : 0, 1)
  }

  /** Writes bytes at any bit offset, with no length in front. */
  writeBytes(bytes: Uint8Array): void {
    if (!isUint8Array(bytes)) this.fail('wrong_type', `expected a Uint8Array, got ${show(bytes)}`)
    this.putBits(bytes, 0, bytes.length * 8)
  }

  /** Writes zeros up to the next whole byte. */
  align(): void {
    this.putZeros(this.gapTo(8))
  }

  /** Sets aside room for a codec of fixed size, to be filled in once what follows it is known. */
  reserve<T>(codec: Writable<T>): Marker<T> {
    const bits = codec.fixedBits()
    demand(bits !== undefined, 'reserve', 'the codec must have a fixed size')
    const { position, resets } = this
    this.putZeros(bits)
    const fill = (value: T): void => {
      demand(resets === this.resets, 'fill', 'the writer was reset after this marker was reserved')
      // Written aside first, so that a value that does not fit leaves the marker as it was.
      const aside = new BitWriter().inherit(this)
      aside.start = this.start - position
      codec.writeWith(aside, value)
      this.overwrite(position, aside.bytes, bits)
    }
    return { fill }
  }

  /** A copy of what has been written, in an array that owns its whole buffer. */
  toBytes(): Uint8Array<ArrayBuffer> {
    const { bytes, start, byteLength } = this
    // The constructor copies without clearing first. Not `slice`, which on a `Buffer` shares memory.
    if (byteLength > 64) return new Uint8Array(bytes.subarray(start / 8, start / 8 + byteLength))
    return loadBytes(bytes, start, byteLength)
  }

  /** Empties the writer for another message and keeps its memory. */
  reset(): void {
    this.position = this.start
    this.resets++
  }

  /** @internal Starts a message at a byte of the current buffer. */
  open(byteOffset: number, ambient: Ambient): void {
    this.begin(byteOffset * 8, ambient)
    this.end = Math.min(this.bytes.length, byteOffset + ambient.maxBytes) * 8 || 0
  }

  /** @internal Starts on a part of `outer`'s message that is written aside. */
  inherit(outer: BitCursor): this {
    this.open(0, outer.ambient)
    return this.follow(outer)
  }

  /** @internal */
  need(bits: number): void {
    if (this.position + bits > this.end) this.grow(this.position + bits)
  }

  /** @internal Makes room up to the position `end`. */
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

  /** @internal Writes the lowest `count` bits of `code`, 0 to 32 of them. */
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

  /** @internal */
  putZeros(count: number): void {
    this.need(count)
    if (count <= 32) return this.put(0, count)
    const end = this.position + count
    this.put(0, 8)
    this.bytes.fill(0, (this.position / 8) >>> 0, Math.ceil(end / 8))
    this.position = end
  }

  /** @internal Copies `count` bits of `source`, starting at its bit `from`. */
  putBits(source: Uint8Array, from: number, count: number): void {
    this.need(count)
    let first = (from / 8) >>> 0
    if (from & 7) {
      const leading = Math.min(8 - (from & 7), count)
      this.put(source[first++]! >>> (from & 7), leading)
      count -= leading
    }
    const whole = (count / 8) >>> 0
    const { bytes } = this
    const at = (this.position / 8) >>> 0
    const partial = bytes[at]!
    if (whole > 32) bytes.set(source.subarray(first, first + whole), at)
    else for (let i = 0; i < whole; i++) bytes[at + i] = source[first + i]!
    this.settle(whole, partial)
    if (count & 7) this.put(source[first + whole]!, count & 7)
  }

  /** @internal Takes in `count` bytes that were stored from the current byte on. `partial` was that byte before. */
  settle(count: number, partial: number): void {
    const { bytes, position } = this
    const at = (position / 8) >>> 0
    const held = position & 7
    if (held !== 0) bytes[at + count] = shiftBytes(bytes, at, count, held, partial & ((1 << held) - 1))
    this.position = position + count * 8
  }

  /** @internal Replaces `count` bits already written at `position` with the first bits of `source`. */
  overwrite(position: number, source: Uint8Array, count: number): void {
    const resume = this.position
    const last = ((position + count) / 8) >>> 0
    const shift = (position + count) & 7
    const following = shift === 0 ? 0 : (this.bytes[last]! >>> shift) << shift
    this.position = position
    this.putBits(source, 0, count)
    if (shift !== 0) this.bytes[last]! |= following
    this.position = resume
  }

  /** @internal Forgets what was written from `position` on. */
  override rewind(position: number): void {
    super.rewind(position)
    if (position & 7) this.bytes[(position / 8) >>> 0]! &= (1 << (position & 7)) - 1
  }

  private adopt(bytes: Uint8Array): void {
    this.bytes = bytes
    this.view = bytes.length < VIEW_THRESHOLD ? undefined : viewOf(bytes)
  }
}

/** @internal */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}
