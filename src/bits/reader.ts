import type { Ambient } from './ambient.js'
import { BitCursor, VIEW_THRESHOLD } from './cursor.js'
import { counted } from './fault.js'
import { asBytes, type BytesLike } from './input.js'
import { checkBytes } from './limits.js'
import { loadBytes } from './runs.js'

/** The cursor that steps read from. `BitReader` adds the public methods. */
export class ReadCursor extends BitCursor {
  /** The bits left in the input, or in the sized block being read. */
  get remainingBits(): number {
    return this.end - this.position
  }

  /** Starts on a new input. */
  open(input: BytesLike, ambient: Ambient): void {
    const bytes = asBytes(input)
    const size = bytes.length
    this.begin(0, ambient)
    checkBytes(size, ambient.maxBytes)
    this.bytes = bytes
    this.view = size < VIEW_THRESHOLD ? undefined : new DataView(bytes.buffer, bytes.byteOffset, size)
    this.end = size * 8
  }

  need(bits: number): void {
    if (this.position + bits > this.end) this.truncated(bits)
  }

  truncated(bits: number): never {
    this.wanted = this.position + bits
    this.fail('truncated', `needs ${counted(bits, 'bit')}, but the input has ${this.remainingBits} left`)
  }

  /** Passes over `bits` bits, and gives the position of the first. */
  skip(bits: number): number {
    this.need(bits)
    return (this.position += bits) - bits
  }

  /** Reads 0 to 32 bits as an unsigned number. */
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

/** Reads `count` bytes into a new array. */
export function takeBytes(reader: ReadCursor, count: number): Uint8Array<ArrayBuffer> {
  return loadBytes(reader.bytes, reader.skip(count * 8), count)
}
