// What the server and the pages agree on.
import { angle, bool, quantized, ranged, string, struct, varuint, vec2, type Infer } from 'bitloom'
import { component, initialOnly, ownerOnly, protocol, unreliable } from 'bitloom/replication'

export const TICKS_A_SECOND = 30
export const WIDTH = 1400
export const HEIGHT = 1000
export const SHIP_RADIUS = 22
export const FULL_AMMO = 20

// A WebSocket is 'reliable', and that is what to choose for one. This demo drops packets on purpose.
export const transport = 'unreliable'

const position = vec2(quantized({ min: 0, max: WIDTH, step: 0.25 }))
const heading = angle({ bits: 8, unit: 'radians' })
const hue = initialOnly(ranged(0, 359))
const changesOnly = { condition: 'onChange' } as const

export const Orb = component({ position, radius: initialOnly(ranged(5, 20)) }, changesOnly)
export const Bolt = component({ position, heading: initialOnly(heading), hue }, changesOnly)
export const Ship = component(
  {
    name: initialOnly(string({ maxLength: 24 })),
    hue,
    position,
    heading,
    thrusting: bool,
    score: varuint,
    ammo: ownerOnly(ranged(0, FULL_AMMO)),
  },
  changesOnly,
)

export const Input = struct({ left: bool, right: bool, thrust: bool, fire: bool })
export type Input = Infer<typeof Input>

export const Arena = protocol({
  components: { orb: Orb, bolt: Bolt, ship: Ship },
  // The keys are sent in every tick, so a lost message is soon replaced.
  toServer: { input: unreliable(Input) },
})
