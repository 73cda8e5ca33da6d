import { boundValue, READING, withBinding } from '../bits/ambient.js'
import { ambientFor, BitCursor } from '../bits/cursor.js'
import { demandInteger, fail, toError, toIssue } from '../bits/fault.js'
import type { BytesLike } from '../bits/input.js'
import type { CodecIssue } from '../bits/issue.js'
import { countInflated } from '../bits/limits.js'
import { NO_OPTIONS, type CodecOptions, type Endian } from '../bits/options.js'
import { ReadCursor, takeBytes } from '../bits/reader.js'
import { checkLength } from '../schema/codes.js'
import { tentatively } from './attempt.js'
import type { Codec } from './codec.js'
import { left, right, type Either } from './either.js'
import { nodeOf } from './make.js'
import { readExplained, readInSequence, reporting, underKey } from './sequence.js'
import { checkPlace, draftOf, elsewhere, SPACE, type Region } from './space.js'

/** Settings for a {@link BitReader}. */
export interface BitReaderOptions extends CodecOptions {
  /** The byte order of codecs that do not state their own. Default: `'little'`. */
  readonly endian?: Endian | undefined
}

/** The part of a `Codec<T>` that a reader needs. */
export interface Readable<T> {
  readonly decodeOrThrow: (bytes: BytesLike) => T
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

  /** How many bits have been read since the start of the sized block being read, or else of the input. */
  get blockOffset(): number {
    return this.position - this.origin
  }

  /** Reads the next value with a codec. */
  read<T>(codec: Readable<T>): T {
    return readInSequence(this, nodeOf(codec as Codec<T>, 'read')) as T
  }

  /** Like {@link read}, but gives the issue instead of throwing it. Inside a `custom` codec, use this to recover. */
  tryRead<T>(codec: Readable<T>): Either<CodecIssue, T> {
    const node = nodeOf(codec as Codec<T>, 'tryRead')
    try {
      return right(readExplained(this, node) as T)
    } catch (thrown) {
      return left(toIssue(thrown, this.start))
    }
  }

  /** Reads the next value, and stays where it is. */
  peek<T>(codec: Readable<T>): T {
    const node = nodeOf(codec as Codec<T>, 'peek')
    const read = this.backend ? readInSequence : readExplained
    return reporting(this, () => tentatively(this, () => read(this, node) as T))
  }

  /**
   * Reads a value at a byte offset from the start of the enclosing `addressSpace`, or else of the input, and stays
   * where it is. All such reads of one call together are limited by `maxBytes`.
   */
  readAt<T>(byteOffset: number, codec: Readable<T>): T {
    const node = nodeOf(codec as Codec<T>, 'readAt')
    return reporting(this, () => {
      if (draftOf(this))
        fail('invalid_value', 'readAt has nothing to read while its address space is being written')
      const { ambient, inflated } = this
      const space = boundValue(ambient, SPACE) as Region | undefined
      const { start = this.start, size = this.bytes.length - this.start / 8 } = space ?? {}
      const from = start + checkPlace(checkLength(byteOffset, 'byte', Infinity), 0, size) * 8
      // Nested calls could form a cycle and never return, so count what the enclosing call has read so far.
      const outer = boundValue(ambient, this) as number | undefined
      const pending = outer === undefined ? 0 : Math.max(this.position - outer, 0) / 8
      this.ambient = withBinding(ambient, this, from)
      try {
        countInflated(this, pending)
        return elsewhere(this, from, start + size * 8, () => {
          const value = readInSequence(this, node) as T
          countInflated(this, Math.max((this.position - from) / 8, 1) - pending)
          return value
        })
      } catch (thrown) {
        this.inflated = inflated
        throw thrown
      } finally {
        this.ambient = ambient
      }
    })
  }

  /** Runs `read`, and adds `key` to the path of any issue in it. */
  within<T>(key: string | number, read: () => T): T {
    return underKey(this, key, read)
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
    return takeBytes(this, count)
  }

  /** Passes over `count` bits. */
  skipBits(count: number): void {
    demandInteger('skipBits', 'count', count, 0)
    this.skip(count)
  }

  /** Passes over the bits before the next whole byte. */
  align(): void {
    this.skip(this.gapTo(8))
  }
}

// A `BitReader` is a `ReadCursor` with public methods. Its published declaration hides the cursor's members.
/** @internal */
export interface BitReader extends ReadCursor {}
Object.setPrototypeOf(BitReader.prototype, ReadCursor.prototype)
