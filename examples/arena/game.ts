// The rules. The game spawns and despawns its own objects, and otherwise just mutates them.
import type { Server } from 'bitloom/replication'
import { bounce, cruise, move, newOrb, newShip, steer, touch } from './bodies.js'
import type { BoltBody, OrbBody, ShipBody } from './bodies.js'
import type { Arena } from './protocol.js'

const ORBS = 300

export interface Game {
  /** Gives a client a ship, and the function that takes it away. */
  join(client: string): () => void
  step(): void
}

export function createGame(server: Server<typeof Arena>): Game {
  const orbs = new Map<OrbBody, number>()
  const bolts = new Map<BoltBody, number>()
  const ships = new Map<string, ShipBody>()
  let pilots = 0

  function despawn<Body>(ids: Map<Body, number>, body: Body): void {
    server.despawn(ids.get(body)!)
    ids.delete(body)
  }

  server.onMessage('input', (input, link) => {
    ships.get(link.name)!.input = input
  })

  return {
    join(client) {
      const ship = newShip(++pilots)
      const id = server.spawn('ship', ship, { owner: client })
      ships.set(client, ship)
      return () => {
        ships.delete(client)
        server.despawn(id)
      }
    },

    step() {
      while (orbs.size < ORBS) {
        const orb = newOrb()
        orbs.set(orb, server.spawn('orb', orb))
      }
      for (const ship of ships.values()) {
        const bolt = steer(ship)
        if (bolt) bolts.set(bolt, server.spawn('bolt', bolt))
      }

      const bodies = [...orbs.keys(), ...ships.values()]
      for (const orb of orbs.keys()) cruise(orb)
      bodies.forEach((body, index) => {
        move(body)
        for (const other of bodies.slice(0, index)) if (touch(body, other)) bounce(body, other)
      })

      for (const bolt of bolts.keys()) {
        const hitWall = move(bolt)
        const target = [...orbs.keys()].find((orb) => touch(bolt, orb))
        if (target || hitWall) despawn(bolts, bolt)
        if (!target) continue
        despawn(orbs, target)
        bolt.shooter.score++
      }
    },
  }
}
