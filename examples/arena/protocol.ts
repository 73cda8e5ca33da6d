// What the server and the pages agree on.
import {
  angle,
  bool,
  nullable,
  optional,
  quantized,
  ranged,
  string,
  struct,
  u8,
  varuint,
  vec2,
  type Infer,
} from 'bitloom'
import {
  component,
  entityId,
  initialOnly,
  inputs,
  ownerOnly,
  protocol,
  unreliable,
} from 'bitloom/replication'
import type { ComponentValue } from 'bitloom/replication'

export const TICKS_A_SECOND = 30
export const WIDTH = 1400
export const HEIGHT = 1000
export const SHIP_RADIUS = 22
export const TOP_SPEED = 16
export const FULL_AMMO = 20
/** A gun that has been idle for so many ticks gains a round. */
export const RELOAD_TICKS = 16
/** How far a pilot sees with interest management on. It is more than a beam's range. */
export const SIGHT = 380

// A WebSocket is 'reliable', and that is what to choose for one. This demo drops packets on purpose.
export const transport = 'unreliable'

const position = vec2(quantized({ min: 0, max: WIDTH, step: 0.25 }))
const hue = ranged(0, 359)
const changesOnly = { condition: 'onChange' } as const

/** `paint` is the hue of the last pilot to hit it. */
export const Orb = component(
  { position, radius: initialOnly(ranged(5, 20)), paint: optional(hue) },
  changesOnly,
)
export type Orb = ComponentValue<typeof Orb>

export const Ship = component(
  {
    name: initialOnly(string({ maxLength: 24 })),
    hue: initialOnly(hue),
    position,
    heading: angle({ bits: 10, unit: 'radians' }),
    thrusting: bool,
    score: varuint,
    // The owner needs these to predict its ship. Nobody else is sent them.
    velocity: ownerOnly(vec2(quantized({ min: -TOP_SPEED, max: TOP_SPEED, step: 1 / 64 }))),
    ammo: ownerOnly(ranged(0, FULL_AMMO)),
    idleTicks: ownerOnly(ranged(0, RELOAD_TICKS)),
    shotNumber: ownerOnly(u8),
  },
  changesOnly,
)
export type Ship = ComponentValue<typeof Ship>

export const Controls = struct({ left: bool, right: bool, thrust: bool, fire: bool })
export type Controls = Infer<typeof Controls>

/** The page's switches that the server must know. */
export const Settings = struct({ rewind: bool, interest: bool })
export type Settings = Infer<typeof Settings>

const Beam = struct({ shooter: entityId, hue, from: position, to: position, target: nullable(entityId) })

export const Arena = protocol({
  components: { orb: Orb, ship: Ship },
  toServer: { controls: inputs(Controls), settings: Settings },
  toClient: {
    // A visual effect, which is dropped if it is late.
    beam: unreliable(Beam, { maxAge: 10 }),
    // What a shot hit, for its shooter's tally.
    verdict: struct({ shotNumber: u8, target: nullable(entityId) }),
  },
})
