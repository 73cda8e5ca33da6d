/** First in, first out. An array's `shift` takes linear time once it is large. */
export class Queue<T> {
  private items: (T | undefined)[] = []
  private head = 0

  get length(): number {
    return this.items.length - this.head
  }

  /** The item that has `index` others before it. */
  at(index: number): T | undefined {
    return index < this.length ? this.items[this.head + index] : undefined
  }

  push(item: T): void {
    this.items.push(item)
  }

  /** The queue must not be empty. */
  shift(): T {
    const item = this.items[this.head]!
    this.items[this.head++] = undefined
    if (this.head * 2 >= this.items.length) {
      this.items = this.items.slice(this.head)
      this.head = 0
    }
    return item
  }
}
