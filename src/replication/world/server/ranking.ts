/** A heap of indexes, with the most urgent on top. Its keys are in typed arrays, so comparing touches no view. */
export class Ranking {
  size = 0
  private heap = new Int32Array(0)
  private urgencies = new Float64Array(0)
  private slots = new Int32Array(0)

  get top(): number {
    return this.heap[0]!
  }

  /** Starts on the indexes below `size`. `set` each, and then `arrange`. */
  reset(size: number): void {
    this.size = size
    if (size <= this.heap.length) return
    this.heap = new Int32Array(size * 2)
    this.urgencies = new Float64Array(size * 2)
    this.slots = new Int32Array(size * 2)
  }

  set(index: number, urgency: number, slot: number): void {
    this.heap[index] = index
    this.urgencies[index] = urgency
    this.slots[index] = slot
  }

  arrange(): void {
    for (let at = (this.size >> 1) - 1; at >= 0; at--) this.sink(at, this.heap[at]!)
  }

  pop(): void {
    this.sink(0, this.heap[--this.size]!)
  }

  private sink(from: number, index: number): void {
    const { heap, size } = this
    let at = from
    for (let child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && this.precedes(heap[child + 1]!, heap[child]!)) child++
      if (!this.precedes(heap[child]!, index)) break
      heap[at] = heap[child]!
      at = child
    }
    heap[at] = index
  }

  /** Slots break ties, so the order never depends on how the views were found. */
  private precedes(a: number, b: number): boolean {
    const { urgencies, slots } = this
    return urgencies[a]! > urgencies[b]! || (urgencies[a] === urgencies[b] && slots[a]! < slots[b]!)
  }
}
