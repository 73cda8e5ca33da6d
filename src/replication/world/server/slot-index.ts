const EMPTY = 0

/** Finds a link's number for a slot. A hash table with linear probing, at a fraction of the memory of a `Map`. */
export class SlotIndex {
  /** Numbers plus one, in 16 bits for as long as they fit. */
  private cells: Uint16Array | Int32Array = new Uint16Array(8)
  private count = 0

  /** `slotOf` gives the slot of each number that is in the index. */
  constructor(private readonly numbering: { slotOf(number: number): number }) {}

  /** −1 if there is none. */
  get(slot: number): number {
    return this.cells[this.find(slot)]! - 1
  }

  /** Its slot must not have a number yet. */
  add(number: number): void {
    if (number >= 0xffff && this.cells instanceof Uint16Array) this.cells = Int32Array.from(this.cells)
    if (++this.count * 3 > this.cells.length * 2) this.grow()
    this.store(number + 1)
  }

  /** The slot must have a number. */
  delete(slot: number): void {
    const { cells } = this
    let at = this.find(slot)
    cells[at] = EMPTY
    this.count--
    // Those that follow may have been pushed past the gap.
    for (let cell; (cell = cells[(at = (at + 1) & (cells.length - 1))]!) !== EMPTY;) {
      cells[at] = EMPTY
      this.store(cell)
    }
  }

  private store(cell: number): void {
    this.cells[this.find(this.numbering.slotOf(cell - 1))] = cell
  }

  /** The place of a slot's number, or the empty one where it belongs. */
  private find(slot: number): number {
    const { cells, numbering } = this
    let at = Math.imul(slot, 0x9e3779b1) >>> (Math.clz32(cells.length) + 1)
    while (cells[at] !== EMPTY && numbering.slotOf(cells[at]! - 1) !== slot)
      at = (at + 1) & (cells.length - 1)
    return at
  }

  private grow(): void {
    const old = this.cells
    this.cells = new (old instanceof Uint16Array ? Uint16Array : Int32Array)(old.length * 2)
    for (const cell of old) if (cell !== EMPTY) this.store(cell)
  }
}
