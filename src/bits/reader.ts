import type { Either } from 'fp-ts/lib/Either.js'
import { READING, type Ambient } from './ambient.js'
import { ambientFor, BitCursor, VIEW_THRESHOLD } from './cursor.js'
import { counted, demand, demandInteger, isCodecError, toError } from './fault.js'
import { asBytes, type BytesLike } from './input.js'
import type { CodecIssue } from './issue.js'
import { checkBytes } from './limits.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from './options.js'
import { loadBytes } from './runs.js'

/** Settings for a {@link BitReader}. */
export interface BitReaderOptions extends CodecOptions {
  /** The byte order of codecs that do not state their own. Default: `'little'`. */
  readonly endian?: Endian | undefined
}

/** The part of a `Codec<T>` that a reader needs. */
export interface Readable<T> {
  readonly decodeOrThrow: (bytes: BytesLike) => T
  /** @internal */
  readonly readWith: (reader: BitReader) => T
}

/**
 * Reads bits, bytes and codecs in sequence. A read that fails throws `CodecError` and moves nothing.
 *
 * @example
 * const reader = new BitReader(packet)
 * const kind = reader.readBits(3)
 * const player = reader.read(Player)
 */
export class BitReader extends BitCursor {
  /** @internal After a `truncated` fault: the position up to which input was needed. */
  wanted = 0

  constructor(bytes: BytesLike, options: BitReaderOptions = NO_OPTIONS) {
    super()
    const ambient = ambientFor(READING, options, 'BitReader')
    try {
      this.open(bytes, ambient)
    } catch (thrown) {
      throw toError(thrown)
    }
  }

  /** The bits left in the input, or in the sized block being read. */
  get remainingBits(): number {
    return this.end - this.position
  }

  /** Reads the next value with a codec. */
  read<T>(codec: Readable<T>): T {
    demand(codec?.readWith, 'read', 'give a codec')
    return codec.readWith(this)
  }

  /** Like {@link read}, but gives the issue instead of throwing it. Inside a `custom` codec, use this to recover. */
  tryRead<T>(codec: Readable<T>): Either<CodecIssue, T> {
    const { backend } = this
    // Read as an outermost call does, which explains failures and moves nothing.
    this.backend = undefined
    try {
      return { _tag: 'Right', right: this.read(codec) }
    } catch (thrown) {
      if (!isCodecError(thrown)) throw thrown
      const { code, path, bitOffset, message } = thrown
      return { _tag: 'Left', left: { code, path, bitOffset, message } }
    } finally {
      this.backend = backend
    }
  }

  /** Reads 0 to 53 bits, lowest first, as an unsigned number. */
  readBits(count: number): number {
    demandInteger('readBits', 'count', count, 0, 53)
    this.need(count)
    return count <= 32 ? this.take(count) : this.take(32) + this.take(count - 32) * 2 ** 32
  }

  /** Reads one bit. */
  readBool(): boolean {
    return this.take(1) === 1
  }

  /** Reads `count` bytes, at any bit offset, into a new array. */
  readBytes(count: number): Uint8Array<ArrayBuffer> {
    demandInteger('readBytes', 'count', count, 0)
    this.need(count * 8)
    this.position += count * 8
    return loadBytes(this.bytes, this.position - count * 8, count)
  }

  /** Passes over `count` bits. */
  skipBits(count: number): void {
    demandInteger('skipBits', 'count', count, 0)
    this.need(count)
    this.position += count
  }

  /** Passes over the bits before the next whole byte. */
  align(): void {
    this.skipBits(this.gapTo(8))
  }

  /** @internal Starts on a new input. */
  open(input: BytesLike, ambient: Ambient): void {
    const bytes = asBytes(input)
    const size = bytes.length
    this.begin(0, ambient)
    checkBytes(size, ambient.maxBytes)
    this.bytes = bytes
    this.view = size < VIEW_THRESHOLD ? undefined : new DataView(bytes.buffer, bytes.byteOffset, size)
    this.end = size * 8
  }

  /** @internal */
  need(bits: number): void {
    if (this.position + bits > this.end) this.truncated(bits)
  }

  /** @internal */
  truncated(bits: number): never {
    this.wanted = this.position + bits
    this.fail('truncated', `needs ${counted(bits, 'bit')}, but the input has ${this.remainingBits} left`)
  }

  /** @internal Reads 0 to 32 bits as an unsigned number. */
  take(count: number): number {
    this.need(count)
    if (count === 0) return 0
    const { bytes, position } = this
    const shift = position & 7
    let index = (position / 8) >>> 0
    let code = bytes[index]! >>> shift
    for (let have = 8 - shift; have < count; have += 8) code |= bytes[++index]! << have
    this.position = position + count
    return (code << (32 - count)) >>> (32 - count)
  }
}
