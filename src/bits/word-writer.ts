import { loadBytes } from './runs.js'

/**
 * Writes bits in the order of `BitWriter`, but a word at a time and with no checks. Packets are mostly copies
 * of shared bits, which this moves four times as fast.
 */
export class WordWriter {
  words = new Int32Array(64)
  position = 0
  private bytes = new Uint8Array(this.words.buffer)

  /** Writes 0 to 32 bits. `code` must have none set above them. */
  put(code: number, count: number): void {
    const { position } = this
    const index = position >>> 5
    if (index + 1 >= this.words.length) this.grow(index + 2)
    const { words } = this
    const shift = position & 31
    words[index] = (words[index]! & ~(-1 << shift)) | (code << shift)
    // Two shifts, because shifting by 32 would shift by nothing.
    words[index + 1] = (code >>> 1) >>> (31 - shift)
    this.position = position + count
  }

  putFlag(flag: boolean): void {
    this.put(flag ? 1 : 0, 1)
  }

  /** Writes a number below 2^32 as an Exp-Golomb code. See `takeGolomb`. */
  putGolomb(value: number, order: number): void {
    if (value >= 0x4000 || order > 14) return this.putLongGolomb(value, order)
    const shifted = value + (1 << order)
    const width = 31 - Math.clz32(shifted)
    const zeros = width - order
    this.put((((shifted ^ (1 << width)) << 1) | 1) << zeros, zeros + 1 + width)
  }

  /** Writes a safe integer as LEB128. */
  putCount(value: number): void {
    let rest = value
    for (; rest > 127; rest = Math.floor(rest / 128)) this.put((rest & 127) | 128, 8)
    this.put(rest, 8)
  }

  /** Copies `count` bits of `source`, starting at its byte `from`. */
  putBytes(source: Uint8Array, from: number, count: number): void {
    let at = from
    let left = count
    for (; left >= 24; left -= 24, at += 3) {
      this.put(source[at]! | (source[at + 1]! << 8) | (source[at + 2]! << 16), 24)
    }
    for (; left > 0; left -= 8, at++)
      this.put(source[at]! & ((1 << Math.min(left, 8)) - 1), Math.min(left, 8))
  }

  /** Copies `count` bits of another writer or of a reader, starting at its bit `from`. */
  copy({ words: source }: { readonly words: Int32Array }, from: number, count: number): void {
    const leading = Math.min(-this.position & 31, count)
    if (leading > 0) this.put(bitsAt(source, from, leading), leading)
    const start = from + leading
    const whole = (count - leading) >>> 5
    const first = this.position >>> 5
    if (first + whole >= this.words.length) this.grow(first + whole + 1)
    const { words } = this
    const shift = start & 31
    let index = start >>> 5
    let low = source[index]!
    for (let at = first; at < first + whole; at++) {
      const high = source[++index]!
      words[at] = (low >>> shift) | ((high << 1) << (31 - shift))
      low = high
    }
    this.position += whole * 32
    const trailing = (count - leading) & 31
    if (trailing > 0) this.put(bitsAt(source, start + whole * 32, trailing), trailing)
  }

  /** Makes room for `count` more words, for code that stores them itself. */
  reserve(count: number): void {
    const length = (this.position >>> 5) + count + 2
    if (length > this.words.length) this.grow(length)
  }

  /** Pads with zeros to a whole byte. */
  align(): void {
    this.put(0, -this.position & 7)
  }

  /** What has been written, valid until the next write. Align first. */
  written(): Uint8Array {
    return this.bytes.subarray(0, this.position >>> 3)
  }

  /** Pads to a whole byte, and gives a copy that owns its whole buffer. */
  toBytes(): Uint8Array<ArrayBuffer> {
    this.align()
    const length = this.position >>> 3
    // A short copy is quicker by hand.
    return length > 64 ? this.bytes.slice(0, length) : loadBytes(this.bytes, 0, length)
  }

  private putLongGolomb(value: number, order: number): void {
    const shifted = value + 2 ** order
    const width = shifted >= 2 ** 32 ? 32 : 31 - Math.clz32(shifted)
    this.put(0, width - order)
    this.put(1, 1)
    this.put((shifted - 2 ** width) | 0, width)
  }

  private grow(length: number): void {
    const larger = new Int32Array(Math.max(length, this.words.length * 2))
    larger.set(this.words)
    this.words = larger
    this.bytes = new Uint8Array(larger.buffer)
  }
}

/** The size of what `putGolomb` writes. */
export function golombBits(value: number, order: number): number {
  return 2 * (31 - Math.clz32((value >>> order) + 1)) + 1 + order
}

/** Reads 1 to 31 bits. A writer always has a word to spare after its last bit. */
function bitsAt(words: Int32Array, position: number, count: number): number {
  const index = position >>> 5
  const shift = position & 31
  return ((words[index]! >>> shift) | ((words[index + 1]! << 1) << (31 - shift))) & ~(-1 << count)
}
