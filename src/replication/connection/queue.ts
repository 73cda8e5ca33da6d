/** The queue is compacted only once this many places at its front are empty. */
const MIN_WASTE = 16

/** First in, first out. An array's `shift` takes linear time once it is large. */
export class Queue<T> {
  length = 0
  private items: (T | undefined)[] = []
  private head = 0

  /** The item that has `index` others before it. */
  at(index: number): T | undefined {
    return index < this.length ? this.items[this.head + index] : undefined
  }

  push(item: T): void {
    this.items.push(item)
    this.length++
  }

  /** Keeps the items that pass, in order. */
  retain(keeps: (item: T, index: number) => boolean): void {
    if (this.length === 0) return
    this.items = (this.items.slice(this.head) as T[]).filter(keeps)
    this.head = 0
    this.length = this.items.length
  }

  /** The queue must not be empty. */
  shift(): T {
    const item = this.items[this.head]!
    this.items[this.head++] = undefined
    if (--this.length < this.head && this.head >= MIN_WASTE) {
      this.items = this.items.slice(this.head)
      this.head = 0
    }
    return item
  }
}
