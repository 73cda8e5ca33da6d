import type { RemovalReason } from '../world/api/client.js'
import type { Track } from './track.js'

/** What happens in one tick, in the order in which it is told. */
export interface Cues {
  readonly tick: number
  readonly removals: (readonly [Track, RemovalReason])[]
  readonly spawns: Track[]
  readonly messages: (readonly [index: number, value: unknown])[]
}

/** The spawns, removals and messages that wait for their tick to be shown. */
export class Timeline {
  private readonly waiting = new Map<number, Cues>()
  private overdue: Cues[] = []

  get hasOverdue(): boolean {
    return this.overdue.length > 0
  }

  at(tick: number): Cues {
    let cues = this.waiting.get(tick)
    if (!cues) this.waiting.set(tick, (cues = { tick, removals: [], spawns: [], messages: [] }))
    return cues
  }

  /** Makes all that waits due at once, since the ticks are starting again. */
  expire(): void {
    this.overdue = this.take(Infinity)
  }

  /** Takes out what is due by a tick, oldest first. */
  take(tick: number): Cues[] {
    const due: Cues[] = []
    for (const cues of this.waiting.values()) if (cues.tick <= tick) due.push(cues)
    for (const cues of due) this.waiting.delete(cues.tick)
    return [...this.overdue.splice(0), ...due.sort((a, b) => a.tick - b.tick)]
  }
}
