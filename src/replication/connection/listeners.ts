import { demand, show } from '../../bits/fault.js'

/** Keeps one listener's exception from costing the others their calls. */
export class Failures {
  private readonly thrown: unknown[] = []

  add(thrown: unknown): void {
    this.thrown.push(thrown)
  }

  forEach(visit: (thrown: unknown) => void): void {
    for (const thrown of this.thrown) visit(thrown)
  }

  rethrowFirst(): void {
    if (this.thrown.length > 0) throw this.thrown[0]
  }
}

/** Calls the listeners for one packet. */
export type Announcement = (failures: Failures) => void

/** Keeps packets in order for their listeners, even if one of those has another packet received. */
export class Announcer {
  private readonly pending: Announcement[] = []

  /** Throws the first exception of any listener, once all have run. */
  run(announcement: Announcement): void {
    const { pending } = this
    if (pending.push(announcement) > 1) return
    const failures = new Failures()
    try {
      for (const each of pending) each(failures)
    } finally {
      pending.length = 0
    }
    failures.rethrowFirst()
  }
}

/** One for each `add`, since the same function may be added twice. */
interface Entry<A, B> {
  readonly listener: (a: A, b: B) => void
}

export class Listeners<A, B = undefined> {
  private readonly entries = new Set<Entry<A, B>>()
  /** What calls go through, so that a listener may add or remove one. The first call after a change makes it. */
  private snapshot: readonly Entry<A, B>[] | undefined

  get isEmpty(): boolean {
    return this.entries.size === 0
  }

  add(listener: (a: never, b: never) => void, caller: string): () => void {
    demand(typeof listener === 'function', caller, `the listener must be a function, got ${show(listener)}`)
    const entry = { listener: listener as (a: A, b: B) => void }
    this.entries.add(entry)
    this.snapshot = undefined
    return () => {
      if (this.entries.delete(entry)) this.snapshot = undefined
    }
  }

  /** Passes exactly the arguments given, so that `console.log` or `push` can be a listener. */
  call(failures: Failures, ...given: [] | [A] | [A, B]): void {
    for (const { listener } of (this.snapshot ??= [...this.entries])) {
      try {
        listener(...(given as [A, B]))
      } catch (thrown) {
        failures.add(thrown)
      }
    }
  }
}
