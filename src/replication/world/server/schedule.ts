import { bySlot } from './entity.js'
import { Ranking } from './ranking.js'
import type { View } from './view.js'

/** However the game rates them, every entity gains some urgency, and none gains it all. */
const MIN_FACTOR = 0.001
const MAX_FACTOR = 1000

/** The order in which a link's waiting views are sent: by slot, or when not all will fit, by urgency. */
export class Schedule {
  isRanked = false
  dueCount = 0
  /** A view that is taken leaves a gap. */
  private due: (View | undefined)[] = []
  private ranking: Ranking | undefined = undefined
  private isOrdered = true
  /** Those that cannot be sent before the next tick. */
  private held: View[] = []

  constructor(private readonly priority: ((id: number) => number) | undefined) {}

  get count(): number {
    return this.dueCount + this.held.length
  }

  /** Starts a tick with what is left from the last, and with the views that have started to wait. */
  begin(waiting: readonly View[], isRanked: boolean): void {
    this.isRanked = isRanked
    if (this.count === 0 && waiting.length === 0) return
    const { due, held, dueCount } = this
    this.due = []
    this.held = []
    if (dueCount > 0) this.admit(due)
    this.admit(held)
    this.admit(waiting)
    this.dueCount = this.due.length
    this.isOrdered = false
  }

  /** Call before `peek`. A link that sends nothing in a tick never pays for it. */
  order(): void {
    if (this.isOrdered) return
    const due = this.due as View[]
    if (this.isRanked) this.rank(due, (this.ranking ??= new Ranking()))
    else if (!isSorted(due)) due.sort(bySlot)
    this.isOrdered = true
  }

  peek(): View | undefined {
    return this.dueCount > 0 ? this.due[this.nextIndex] : undefined
  }

  take(): void {
    this.due[this.nextIndex] = undefined
    this.dueCount--
    if (this.isRanked) this.ranking!.pop()
  }

  /** Puts the next view off until the next tick. */
  postpone(): void {
    this.held.push(this.peek()!)
    this.take()
  }

  private get nextIndex(): number {
    return this.isRanked ? this.ranking!.top : this.due.length - this.dueCount
  }

  private admit(views: readonly (View | undefined)[]): void {
    const { due, held } = this
    for (let at = 0; at < views.length; at++) {
      const view = views[at]
      if (view === undefined || view.isDropped) continue
      if (view.isFrozen) held.push(view)
      else due.push(view)
    }
  }

  private rank(due: readonly View[], ranking: Ranking): void {
    const { priority } = this
    ranking.reset(due.length)
    for (let at = 0; at < due.length; at++) {
      const view = due[at]!
      const factor = priority && view.isWanted && view.entity.isAlive ? priority(view.entity.id) : 1
      view.urgency += (view.weight + 1) * (factor >= MIN_FACTOR ? Math.min(factor, MAX_FACTOR) : MIN_FACTOR)
      ranking.set(at, view.urgency, view.slot)
    }
    ranking.arrange()
  }
}

/** They usually are, and sorting a short list costs more than this test. */
function isSorted(views: readonly View[]): boolean {
  for (let at = 1; at < views.length; at++) if (views[at - 1]!.slot > views[at]!.slot) return false
  return true
}
