import type { Client } from 'bitloom/replication'
import type { Arena } from '../protocol.js'

/** Of the shots that were on target on this screen, how many the server gave the same target. */
export interface Tally {
  aimed: number
  hit: number
  expect(shotNumber: number, target: number | null): void
  reset(): void
}

export function createTally(client: Client<typeof Arena>): Tally {
  const expected = new Map<number, number | null>()
  const tally: Tally = {
    aimed: 0,
    hit: 0,
    expect: (shotNumber, target) => expected.set(shotNumber, target),
    reset() {
      tally.aimed = tally.hit = 0
      expected.clear()
    },
  }
  client.onMessage('verdict', ({ shotNumber, target }) => {
    if (!expected.get(shotNumber)) return
    tally.aimed++
    if (expected.get(shotNumber) === target) tally.hit++
    expected.delete(shotNumber)
  })
  return tally
}
