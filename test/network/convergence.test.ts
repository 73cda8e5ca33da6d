import {
  angle,
  array,
  f32,
  mapOf,
  optional,
  quantized,
  quatSmallest3,
  string,
  struct,
  tagged,
  u8,
  vec3,
} from 'bitloom'
import {
  component,
  entityId,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  protocol,
} from 'bitloom/replication'
import { checkConvergence } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'

const Player = component({
  name: initialOnly(string()),
  position: onChange(vec3(quantized({ min: -512, max: 512, step: 0.01 }))),
  heading: angle({ bits: 8 }),
  ammo: ownerOnly(onChange(u8)),
  disguise: nonOwner(onChange(optional(u8))),
  target: onChange(optional(entityId)),
})
const Chest = component(
  {
    rotation: quatSmallest3(),
    loot: mapOf(u8, array(f32)),
    lock: tagged('kind', { open: struct({}), shut: struct({ code: string() }) }),
  },
  { condition: 'onChange' },
)
const Game = protocol({ components: { player: Player, chest: Chest } })
const Doors = protocol({ components: { door: component({ width: onChange(u8), label: initialOnly(u8) }) } })

describe('checkConvergence', () => {
  it.each([{}, { transport: 'reliable' } as const, { maxPacketBytes: 100, bytesPerTick: 300 }])(
    'passes a random game with the link %o',
    (link) => expect(() => checkConvergence(Game, { link, runs: 4, settlingTicks: 2000 })).not.toThrow(),
  )

  it('plays your game, seeded, with clients that join late', () => {
    const record = (seed: number) => {
      const [rolls, present]: [number[], number[]] = [[], []]
      checkConvergence(Doors, {
        seed,
        runs: 1,
        ticks: 12,
        game(server, random) {
          const door = { width: 0, label: 0 }
          server.spawn('door', door)
          return () => {
            rolls.push((door.width = door.label = Math.floor(random() * 256)))
            present.push(server.links.size)
          }
        },
      })
      return { rolls, present }
    }
    expect(record(5).present).toEqual([1, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3])
    expect(record(5).rolls).toEqual(record(5).rolls)
    expect(record(5).rolls).not.toEqual(record(6).rolls)
  })

  it('catches a game that changes a dormant entity', () => {
    const check = () =>
      checkConvergence(Doors, {
        seed: 9,
        game(server) {
          const door = { width: 1, label: 0 }
          server.spawn('door', door, { dormant: true })
          return (tick) => void (door.width = tick < 50 ? 1 : 2)
        },
      })
    expect(check).toThrow(
      'checkConvergence: client 1 did not converge: width of door 1 is 1, but should be 2\n  tick: 500\n  seed: 9',
    )
  })

  it('catches a value that leaves its range', () => {
    const check = () =>
      checkConvergence(Doors, {
        game(server) {
          const door = { width: 0, label: 0 }
          server.spawn('door', door)
          return () => void (door.width += 100)
        },
      })
    expect(check).toThrow('door 1 does not fit: width: 300 does not fit in 8 bits')
  })

  it('catches clients that need longer than they are given', () => {
    const slow = { network: { delay: 500 }, settlingTicks: 5 }
    expect(() => checkConvergence(Game, slow)).toThrow(
      /client 1 did not converge: it lacks (player|chest) \d+/,
    )
  })

  it('refuses settings that would check nothing', () => {
    expect(() => checkConvergence(Game, { runs: 0 })).toThrow('runs must be an integer of at least 1')
    expect(() => checkConvergence(Player as never)).toThrow('expected a protocol')
  })
})
