// The rules. The game spawns its own objects, and otherwise just mutates them.
import { createHistory, createInterest, type Link, type Server } from 'bitloom/replication'
import { ahead } from './geometry.js'
import { between, moveOrbs, newOrb } from './orbs.js'
import { FULL_AMMO, HEIGHT, SIGHT, TICKS_A_SECOND, WIDTH } from './protocol.js'
import type { Arena, Settings, Ship } from './protocol.js'
import { flight, hasFired, trace, withinTopSpeed } from './ship.js'

const ORBS = 300
const KICK = 6

type ArenaLink = Link<typeof Arena>

interface Pilot {
  readonly id: number
  readonly ship: Ship
  settings: Settings
}

/** Gives the function to call before each of the server's ticks. */
export function createGame(server: Server<typeof Arena>): () => void {
  const orbs = new Map(Array.from({ length: ORBS }, newOrb).map((orb) => [server.spawn('orb', orb), orb]))
  const pilots = new Map<ArenaLink, Pilot>()
  let joined = 0

  // Two seconds cover the sliders' worst latency. A real game allows less, to be fair to those who are shot at.
  const history = createHistory(server, { ticks: 2 * TICKS_A_SECOND })
  const interest = createInterest(server, {
    position: { orb: (orb) => orb.position },
    view(link) {
      const pilot = pilots.get(link)
      return pilot && { ...pilot.ship.position, radius: pilot.settings.interest ? SIGHT : Infinity }
    },
  })

  server.onConnect((link) => {
    const ship = newShip(++joined)
    const id = server.spawn('ship', ship, { owner: link.name, alwaysVisible: true })
    pilots.set(link, { id, ship, settings: { rewind: true, interest: false } })
  })
  server.onDisconnect((link) => {
    const pilot = pilots.get(link)
    if (pilot) server.despawn(pilot.id)
    pilots.delete(link)
  })
  server.onMessage('settings', (settings, link) => {
    pilots.get(link)!.settings = settings
  })

  /** Lag compensation: tests a shot against the world as it was at a tick, and pushes what it hits in the present. */
  function shoot(link: ArenaLink, { id: shooter, ship }: Pilot, tick: number): void {
    const seen = [...history.allAt(tick)].map(([id, state]) => ({ id, state }))
    const others = seen.filter(({ id }) => id !== shooter && server.entities.has(id))
    const { from, to, target } = trace(ship, others)
    server.broadcast('beam', { shooter, hue: ship.hue, from, to, target })
    link.send('verdict', { shotNumber: ship.shotNumber, target })
    if (target === null) return

    ship.score++
    const orb = orbs.get(target)
    if (orb) orb.paint = ship.hue
    // No page can predict this, so a ship that is hit gets a correction.
    const body = orb ?? [...pilots.values()].find(({ id }) => id === target)!.ship
    body.velocity = withinTopSpeed(ahead(body.velocity, ship.heading, KICK))
  }

  return () => {
    for (const [link, pilot] of pilots) {
      link.applyInputs(flight, pilot.id, (_, { seenAt }) => {
        if (hasFired(pilot.ship)) shoot(link, pilot, pilot.settings.rewind ? seenAt : server.currentTick)
      })
    }
    const ships = Array.from(pilots.values(), ({ ship }) => ship)
    moveOrbs([...orbs.values()], ships)
    interest.update()
  }
}

function newShip(number: number): Ship {
  return {
    name: `Pilot ${number}`,
    hue: (number * 137 + 260) % 360,
    position: { x: between(0.35, 0.65) * WIDTH, y: between(0.35, 0.65) * HEIGHT },
    heading: 0,
    thrusting: false,
    score: 0,
    velocity: { x: 0, y: 0 },
    ammo: FULL_AMMO,
    idleTicks: 10,
    shotNumber: 0,
  }
}
