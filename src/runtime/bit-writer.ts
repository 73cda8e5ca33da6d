import { WRITING } from '../bits/ambient.js'
import { ambientFor, BitCursor } from '../bits/cursor.js'
import { counted, demand, demandInteger, demandOptions, show } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from '../bits/options.js'
import { inherit, overwrite, putBits, putZeros, WriteCursor } from '../bits/writer.js'
import { fixedBitsOf } from '../schema/measure.js'
import type { Codec } from './codec.js'
import { nodeOf } from './make.js'
import { underKey, writeInSequence } from './sequence.js'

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
  private resets: number | undefined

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

  /** How many bits have been written since the start of the sized block being written, or else of the message. */
  get blockOffset(): number {
    return this.position - this.origin
  }

  /** Writes a value with a codec. */
  write<T>(codec: Writable<T>, value: NoInfer<T>): void {
    writeInSequence(this, nodeOf(codec as Codec<T>, 'write'), value)
  }

  /** Runs `write`, and adds `key` to the path of any issue in it. */
  within<T>(key: string | number, write: () => T): T {
    return underKey(this, key, write)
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
    putBits(this, bytes, 0, bytes.length * 8)
  }

  /** Writes zeros up to the next whole byte. */
  align(): void {
    putZeros(this, this.gapTo(8))
  }

  /** Sets aside room for a codec of fixed size, to be filled in once what follows it is known. */
  reserve<T>(codec: Writable<T>): Marker<T> {
    const node = nodeOf(codec as Codec<T>, 'reserve')
    const bits = fixedBitsOf(node)
    demand(bits !== undefined, 'reserve', 'the codec must have a fixed size')
    const { position, resets } = this
    putZeros(this, bits)
    const fill = (value: T): void => {
      demand(resets === this.resets, 'fill', 'the writer was reset after this marker was reserved')
      // Encoded into a temporary writer first, so that a value that does not fit leaves the marker unchanged.
      const aside = inherit(new BitWriter(), this)
      aside.start = this.start - position
      writeInSequence(aside, node, value)
      overwrite(this, position, aside.bytes, bits)
    }
    return { fill }
  }

  /** A copy of what has been written, in an array that owns its whole buffer. */
  toBytes(): Uint8Array<ArrayBuffer> {
    return WriteCursor.prototype.toBytes.call(this)
  }

  /** Empties the writer for another message and keeps its memory. */
  reset(): void {
    this.position = this.start
    this.resets = (this.resets ?? 0) + 1
  }
}

// A `BitWriter` is a `WriteCursor` with public methods. Its published declaration hides the cursor's members.
/** @internal */
export interface BitWriter extends WriteCursor {}
Object.setPrototypeOf(BitWriter.prototype, WriteCursor.prototype)
