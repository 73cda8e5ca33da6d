const EMPTY = 0

/** Finds a link's number for a slot. A hash table with linear probing, at a quarter of the memory of a `Map`. */
export class SlotIndex {
  /** Pairs of a slot plus one, and its number. */
  private cells = new Int32Array(16)
  private count = 0

  /** −1 if there is none. */
  get(slot: number): number {
    const at = this.find(slot + 1)
    return this.cells[at] === EMPTY ? -1 : this.cells[at + 1]!
  }

  /** The slot must not have a number yet. */
  set(slot: number, number: number): void {
    if (++this.count * 3 > this.cells.length) this.grow()
    this.store(slot + 1, number)
  }

  /** The slot must have a number. */
  delete(slot: number): void {
    const { cells } = this
    let at = this.find(slot + 1)
    cells[at] = EMPTY
    this.count--
    // Those that follow may have been pushed past the gap.
    for (let key; (key = cells[(at = (at + 2) & (cells.length - 1))]!) !== EMPTY;) {
      cells[at] = EMPTY
      this.store(key, cells[at + 1]!)
    }
  }

  private store(key: number, number: number): void {
    const at = this.find(key)
    this.cells[at] = key
    this.cells[at + 1] = number
  }

  /** The place of a key, or the empty one where it belongs. */
  private find(key: number): number {
    const { cells } = this
    let at = (Math.imul(key, 0x9e3779b1) >>> (Math.clz32(cells.length) + 1)) & ~1
    while (cells[at] !== key && cells[at] !== EMPTY) at = (at + 2) & (cells.length - 1)
    return at
  }

  private grow(): void {
    const old = this.cells
    this.cells = new Int32Array(old.length * 2)
    for (let at = 0; at < old.length; at += 2) if (old[at] !== EMPTY) this.store(old[at]!, old[at + 1]!)
  }
}
