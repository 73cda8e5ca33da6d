import { TICKS_A_SECOND } from './protocol.js'

const TICK = 1000 / TICKS_A_SECOND

export interface Ticker {
  /** Runs the ticks that are due, and gives the fraction of a tick that has passed since the last. */
  catchUp(): number
  stop(): void
}

/** A fixed timestep that catches up, by a second at most, when timers drift or are slowed in a hidden tab. */
export function everyTick(tick: () => void): Ticker {
  let last = performance.now()
  function catchUp(): number {
    const now = performance.now()
    for (last = Math.max(last, now - 1000); last + TICK <= now; last += TICK) tick()
    return (now - last) / TICK
  }
  const timer = setInterval(catchUp, TICK / 4)
  return { catchUp, stop: () => clearInterval(timer) }
}
