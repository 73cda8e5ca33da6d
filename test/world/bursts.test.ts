import { createPlayback } from 'bitloom/replication'
import { simulatedNetwork } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'
import { itemsWalked } from '../support/items-walked.js'
import { deliver, pair, unit } from './pair.js'

describe('a burst takes linear work', () => {
  it('of packets into a channel with jitter, which keeps the order of those that arrive together', () => {
    const network = simulatedNetwork({ jitter: 3 })
    const channel = network.channel()
    const ticks: number[][] = []
    const walked = itemsWalked(() => {
      for (let index = 0; index < 250; index++) channel.send(Uint8Array.of(index))
      for (; ticks.length < 4; network.tick()) ticks.push(channel.receive().map((packet) => packet[0]!))
    })
    expect(ticks.flat()).toHaveLength(250)
    for (const arrived of ticks) {
      expect(arrived.length).toBeGreaterThan(30)
      expect(arrived).toEqual(arrived.toSorted((a, b) => a - b))
    }
    expect(walked).toBeLessThan(20 * 250)
  })

  it('of removals for a playback, however many packets bring them', () => {
    function walkedForEach(count: number): number {
      const { server, client, run, intercept } = pair({ transport: 'reliable', maxPacketBytes: 64 })
      const playback = createPlayback(client)
      const ids = Array.from({ length: count }, () => server.spawn('unit', unit()))
      run(4)
      playback.advance(2)
      for (const id of ids) server.despawn(id)
      const packets = intercept()
      expect(packets.length).toBeGreaterThan(count / 200)
      const walked = itemsWalked(() => deliver(packets, client))
      expect([client.entities.size, playback.entities.size]).toEqual([0, count])
      playback.advance(10)
      expect(playback.entities.size).toBe(0)
      return walked / count
    }
    expect(walkedForEach(8000)).toBeLessThan(walkedForEach(500) * 1.2)
  })
})
