import { ByteList } from './byte-list.js'
import { FIRST_SHAPE, REPEAT } from './format.js'

/** Fewer children of one shape are shorter without a count. */
const MIN_REPEATS = 32

/** Children as the stream has them, each with the index of its shape. */
export class ChildList {
  private readonly bytes = new ByteList()
  private repeated = 0
  private repeats = 0

  /** Adds a child, whose part of the stream is in `source`. */
  add(shape: number, source: ByteList, start: number, end: number): void {
    if (start === end) return this.repeat(shape, 1)
    this.flush()
    this.bytes.pushNumber(FIRST_SHAPE + shape)
    this.bytes.appendFrom(source, start, end)
  }

  /** Adds children that have nothing in the stream. */
  repeat(shape: number, count: number): void {
    if (shape !== this.repeated) this.flush()
    this.repeated = shape
    this.repeats += count
  }

  copyTo(target: ByteList): void {
    this.flush()
    target.appendFrom(this.bytes, 0, this.bytes.length)
  }

  clear(): void {
    this.bytes.length = this.repeats = 0
  }

  private flush(): void {
    if (this.repeats >= MIN_REPEATS) {
      this.bytes.pushNumber(REPEAT)
      this.bytes.pushNumber(this.repeats)
      this.repeats = 1
    }
    for (; this.repeats > 0; this.repeats--) this.bytes.pushNumber(FIRST_SHAPE + this.repeated)
  }
}
