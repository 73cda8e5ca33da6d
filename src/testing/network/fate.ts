import type { Conditions } from './conditions.js'

const LONGEST_HOLD = 4

/** The seeded random source that decides what happens to packets. Each `stream` of a seed is independent. */
export class Fate {
  private state: number
  private lostLast = false

  constructor(seed: number, stream: number) {
    this.state = scramble(scramble(seed) + stream)
  }

  /**
   * Whether the next packet is lost. A two-state Markov chain keeps the overall rate at `loss` for any burst length.
   */
  loses({ loss, burst }: Conditions): boolean {
    if (loss === 0 || loss === 1) return (this.lostLast = loss === 1)
    const afterLoss = Math.max(loss, 1 - 1 / burst)
    const afterArrival = (loss * (1 - afterLoss)) / (1 - loss)
    return (this.lostLast = this.happens(this.lostLast ? afterLoss : afterArrival))
  }

  travelTicks({ delay, jitter, reordering }: Conditions): number {
    const held = this.happens(reordering) ? 1 + this.below(LONGEST_HOLD) : 0
    return delay + this.below(jitter + 1) + held
  }

  happens(chance: number): boolean {
    return this.next() < chance
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit)
  }

  next(): number {
    this.state = (this.state + 0x9e3779b9) | 0
    return (scramble(this.state) >>> 0) / 2 ** 32
  }
}

function scramble(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x21f0aaad)
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97)
  return mixed ^ (mixed >>> 15)
}
