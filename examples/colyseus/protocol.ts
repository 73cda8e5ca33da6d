import { enumeration, ranged, string, varuint } from 'bitloom'
import { component, onChange, ownerOnly, protocol } from 'bitloom/replication'

export const WIDTH = 24
export const HEIGHT = 12
export const TICK_MS = 50

const cell = { x: ranged(0, WIDTH - 1), y: ranged(0, HEIGHT - 1) }

export const Game = protocol({
  components: {
    player: component(
      { ...cell, score: varuint, steps: ownerOnly(onChange(varuint)) },
      { condition: 'onChange' },
    ),
    coin: component(cell, { condition: 'onChange' }),
  },
  toServer: { move: enumeration(['left', 'right', 'up', 'down']), say: string() },
  toClient: { said: string() },
})
