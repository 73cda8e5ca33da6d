import type { RemovalReason } from '../world/api/client.js'
import type { Track } from './track.js'

/** The events of one tick, in the order in which listeners get them. */
export interface TickEvents {
  readonly tick: number
  readonly removals: (readonly [Track, RemovalReason])[]
  readonly spawns: Track[]
  readonly messages: (readonly [index: number, value: unknown])[]
}

/** The spawns, removals and messages that wait for their tick to be shown. */
export class Timeline {
  private readonly waiting = new Map<number, TickEvents>()
  private overdue: TickEvents[] = []

  get hasOverdue(): boolean {
    return this.overdue.length > 0
  }

  at(tick: number): TickEvents {
    let events = this.waiting.get(tick)
    if (!events) this.waiting.set(tick, (events = { tick, removals: [], spawns: [], messages: [] }))
    return events
  }

  /** Makes every waiting event due at once, because the server's ticks have restarted. */
  expire(): void {
    this.overdue = this.take(Infinity)
  }

  /** Takes out what is due by a tick, oldest first. */
  take(tick: number): TickEvents[] {
    const due: TickEvents[] = []
    for (const events of this.waiting.values()) if (events.tick <= tick) due.push(events)
    for (const events of due) this.waiting.delete(events.tick)
    return [...this.overdue.splice(0), ...due.sort((a, b) => a.tick - b.tick)]
  }
}
