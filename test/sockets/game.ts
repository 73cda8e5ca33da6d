import { bytes, quantized, string, u16, u8, vec2 } from 'bitloom'
import { component, createServer, ownerOnly, protocol, type Client } from 'bitloom/replication'

const Unit = component(
  { at: vec2(quantized({ min: 0, max: 1000, step: 0.5 })), skin: bytes(), ammo: ownerOnly(u8) },
  { condition: 'onChange' },
)
export const Game = protocol({
  components: { unit: Unit },
  toServer: { count: u16 },
  toClient: { note: string() },
})
export type Game = typeof Game

/** Forty units that walk, of which alice owns the first. Every value is exact on its grid. */
export function startGame(skinBytes = 0) {
  const server = createServer(Game)
  const units = Array.from({ length: 40 }, (_, index) => ({
    at: { x: index, y: 0 },
    skin: new Uint8Array(index === 0 ? skinBytes : 0).map((_, at) => at * 7),
    ammo: 200,
  }))
  const ids = units.map((unit, index) =>
    server.spawn('unit', unit, { owner: index === 0 ? 'alice' : undefined }),
  )
  return {
    server,
    units,
    walk() {
      for (const unit of units) unit.at.y = (unit.at.y + 1.5) % 999
      units[0]!.ammo = (units[0]!.ammo + 1) % 256
    },
    viewOf: (name: string) =>
      new Map(
        units.map(({ ammo, ...open }, index) => [
          ids[index]!,
          index === 0 && name === 'alice' ? { ...open, ammo } : open,
        ]),
      ),
  }
}

export const statesOf = (client: Client<Game>) =>
  new Map([...client.entities].map(([id, { state }]) => [id, state]))

/** Runs `tick` with a turn of the event loop in between, until `isDone`. */
export async function tickUntil(isDone: () => boolean, tick: () => void = () => {}) {
  for (let ticks = 0; !isDone(); ticks++) {
    if (ticks === 5000) throw new Error('The condition never came to hold')
    tick()
    await new Promise((resolve) => setTimeout(resolve, 1))
  }
}
