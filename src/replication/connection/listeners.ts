import { demand, show } from '../../bits/fault.js'

/** Collects the exceptions of listeners, so that one that throws does not stop the others. */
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
export type ListenerCalls = (failures: Failures) => void

/**
 * Runs the listeners of each packet in turn. If a listener calls `receive()`, that packet is applied at once, and its
 * listeners run after the current ones finish.
 */
export class ListenerQueue {
  private readonly pending: ListenerCalls[] = []

  /** Throws the first exception of any listener, once all have run. */
  run(listenerCalls: ListenerCalls): void {
    const { pending } = this
    if (pending.push(listenerCalls) > 1) return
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
  /** A copy of the entries to iterate over, so that a listener may add or remove one. It is rebuilt after a change. */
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
