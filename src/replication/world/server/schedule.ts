import { bySlot } from './entity.js'
import type { View } from './view.js'

/** However low the game rates an entity, it gains some urgency. */
const MIN_FACTOR = 0.001

/** The order in which a link's waiting views are sent: by slot, or when not all will fit, by urgency. */
export class Schedule {
  isRanked = false
  /** By slot from `next` on, or a heap with the most urgent first. */
  private due: View[] = []
  private next = 0
  private isOrdered = true
  /** Those that cannot be sent before the next tick. */
  private held: View[] = []

  constructor(private readonly priority: ((id: number) => number) | undefined) {}

  get dueCount(): number {
    return this.due.length - this.next
  }

  get count(): number {
    return this.dueCount + this.held.length
  }

  /** Starts a tick with what is left from the last, and with `waiting`, which it empties. */
  begin(waiting: View[], isRanked: boolean): void {
    const { due, held } = this
    let kept = 0
    if (held.length > 0) this.held = []
    const admit = (view: View): void => {
      if (view.isDropped) return
      if (view.isFrozen) this.held.push(view)
      else due[kept++] = view
    }
    for (let at = this.next, end = due.length; at < end; at++) admit(due[at]!)
    if (held.length > 0) held.forEach(admit)
    waiting.forEach(admit)
    due.length = kept
    waiting.length = this.next = 0
    this.isRanked = isRanked
    this.isOrdered = false
  }

  /** Call before `peek`. A link that sends nothing in a tick never pays for it. */
  order(): void {
    if (this.isOrdered) return
    const { due } = this
    if (this.isRanked) {
      for (const view of due) view.urgency += (view.weight + 1) * this.factorOf(view)
      for (let at = (due.length >> 1) - 1; at >= 0; at--) sink(due, at, due[at]!)
    } else if (due.length > 1) due.sort(bySlot)
    this.isOrdered = true
  }

  peek(): View | undefined {
    return this.dueCount > 0 ? this.due[this.next] : undefined
  }

  take(): void {
    const { due } = this
    if (!this.isRanked) return void this.next++
    const last = due.pop()!
    if (due.length > 0) sink(due, 0, last)
  }

  /** Puts the next view off until the next tick. */
  postpone(): void {
    this.held.push(this.peek()!)
    this.take()
  }

  private factorOf({ entity, isWanted }: View): number {
    const { priority } = this
    if (!priority || !isWanted || !entity.isAlive) return 1
    const factor = priority(entity.id)
    return factor >= MIN_FACTOR ? factor : MIN_FACTOR
  }
}

/** Slots break ties, so the order never depends on how the views were found. */
function precedes(a: View, b: View): boolean {
  return a.urgency > b.urgency || (a.urgency === b.urgency && a.slot < b.slot)
}

function sink(heap: View[], from: number, view: View): void {
  let at = from
  for (let child = 2 * at + 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && precedes(heap[child + 1]!, heap[child]!)) child++
    if (!precedes(heap[child]!, view)) break
    heap[at] = heap[child]!
    at = child
  }
  heap[at] = view
}
