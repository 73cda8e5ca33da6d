import { fail } from './fault.js'
import { loadBytes } from './runs.js'

/** Zeros after the input, so that a window of 32 bits can be loaded at any position inside it. */
const SPARE_WORDS = 2

/** Reads what a `WordWriter` wrote, from a copy of the input. */
export class WordReader {
  words = new Int32Array(64)
  bytes = new Uint8Array(this.words.buffer)
  position = 0
  end = 0

  get remainingBits(): number {
    return this.end - this.position
  }

  open(input: Uint8Array): this {
    const length = ((input.length + 3) >>> 2) + SPARE_WORDS
    if (length > this.words.length) {
      this.words = new Int32Array(length * 2)
      this.bytes = new Uint8Array(this.words.buffer)
    }
    for (let index = input.length >>> 2; index < length; index++) this.words[index] = 0
    this.bytes.set(input)
    this.position = 0
    this.end = input.length * 8
    return this
  }

  /** Passes over `bits` bits, and gives the position of the first. */
  skip(bits: number): number {
    const { position } = this
    if (position + bits > this.end) fail('truncated', 'the packet ends too soon', position)
    this.position = position + bits
    return position
  }

  /** Reads 0 to 32 bits. All 32 come as a signed word. */
  take(count: number): number {
    const window = windowAt(this.words, this.skip(count))
    return count === 32 ? window : window & ~(-1 << count)
  }

  takeFlag(): boolean {
    const position = this.skip(1)
    return ((this.words[position >>> 5]! >>> position) & 1) === 1
  }

  /** Reads so many bits into new bytes, the last of which is filled with zeros. */
  takeBits(count: number): Uint8Array {
    const bytes = loadBytes(this.bytes, this.skip(count), Math.ceil(count / 8))
    if (count % 8 !== 0) bytes[bytes.length - 1]! &= ~(-1 << (count % 8))
    return bytes
  }

  /**
   * Reads an Exp-Golomb code of an order k from 0 to 31: z zeros, a one, and then z + k bits, lowest first, that
   * are added to (2^z − 1) × 2^k.
   */
  takeGolomb(order: number): number {
    const window = windowAt(this.words, this.position)
    const zeros = 31 - Math.clz32(window & -window)
    const width = zeros + order
    if (window === 0 || zeros + width >= 30) return this.takeLongGolomb(order)
    this.skip(zeros + 1 + width)
    return (1 << width) - (1 << order) + ((window >> (zeros + 1)) & ((1 << width) - 1))
  }

  /** Reads a safe integer as LEB128, in its shortest form. */
  takeCount(): number {
    let byte = this.take(8)
    let value = byte & 127
    for (let weight = 128; byte > 127; weight *= 128) {
      byte = this.take(8)
      value += (byte & 127) * weight
      if (byte === 0 || !(value <= Number.MAX_SAFE_INTEGER)) this.refuse('a count is malformed')
    }
    return value
  }

  /** Refuses a packet that no correct peer sends. */
  refuse(reason: string): never {
    fail('protocol_violation', reason, this.position)
  }

  private takeLongGolomb(order: number): number {
    let width = order
    while (!this.takeFlag()) if (++width > 32) this.refuse('a number is longer than 32 bits')
    const value = 2 ** width - 2 ** order + (this.take(width) >>> 0)
    if (value >= 2 ** 32) this.refuse('a number is longer than 32 bits')
    // V8 would otherwise carry even small results as doubles from here on.
    return value < 2 ** 30 ? value | 0 : value
  }
}

/** The 32 bits from `position` on. */
export function windowAt(words: Int32Array, position: number): number {
  const index = position >>> 5
  const shift = position & 31
  // Two shifts, because shifting by 32 would shift by nothing.
  return (words[index]! >>> shift) | ((words[index + 1]! << 1) << (31 - shift))
}
