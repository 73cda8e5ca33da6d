import { demand, demandInteger } from '../../../bits/fault.js'

/** The highest id that a spawn may ask for, which leaves room to count on from it. */
export const MAX_CHOSEN_ID = 2 ** 52

/** Allocates entity ids. None is used twice, so an old reference never points at a new entity. */
export class Ids {
  /** The used ids, as ascending ranges: the first of a range, then the one after its last. */
  private readonly used: number[] = []
  /** No id below this is given out unless it is asked for. */
  private least = 1

  get next(): number {
    return Math.max(this.used.at(-1) ?? 0, this.least)
  }

  /** Counts on from `next`. Lower ids that are unused can still be asked for. */
  skipTo(next: number): void {
    this.least = Math.max(this.least, next)
  }

  /** For a world that was saved. The save does not say which lower ids had been used, so all count as used. */
  retireBelow(next: number): void {
    const end = Math.max(this.next, next)
    if (end > 1) this.used.splice(0, Infinity, 1, end)
  }

  /** Gives the id that a spawn is to have. */
  choose(wanted: number | undefined): number {
    if (wanted === undefined) return this.next
    demandInteger('spawn', 'id', wanted, 1, MAX_CHOSEN_ID)
    demand(this.placeOf(wanted) % 2 === 0, 'spawn', `the id ${wanted} has been used, and none is used twice`)
    return wanted
  }

  use(id: number): void {
    const { used } = this
    const at = this.placeOf(id)
    const joinsBefore = used[at - 1] === id
    const joinsAfter = used[at] === id + 1
    if (joinsBefore && joinsAfter) used.splice(at - 1, 2)
    else if (joinsBefore) used[at - 1] = id + 1
    else if (joinsAfter) used[at] = id
    else used.splice(at, 0, id, id + 1)
  }

  /** How many of the bounds are at or below an id. It is odd for one that has been used. */
  private placeOf(id: number): number {
    const { used } = this
    let low = 0
    for (let high = used.length; low < high;) {
      const middle = (low + high) >>> 1
      if (used[middle]! <= id) low = middle + 1
      else high = middle
    }
    return low
  }
}
