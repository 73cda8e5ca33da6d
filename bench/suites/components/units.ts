import { angle, bits, bool, half, quantized, quatSmallest3, struct, u16, u8, vec3, type Infer } from 'bitloom'
import { seededRandom } from '../../harness/random.js'

export const COUNT = 1000

export const fields = {
  id: u16,
  position: vec3(quantized({ min: -512, max: 512, step: 0.01 })),
  velocity: vec3(half),
  rotation: quatSmallest3(),
  yaw: angle({ bits: 8 }),
  health: u8,
  stance: bits(2),
  sprinting: bool,
}
export const Unit = struct(fields)
export type Unit = Infer<typeof Unit>

/** Two ticks to go back and forth between. Of every `period` units one differs, in all but its id. */
export function twoTicks(period: number): [Unit[], Unit[]] {
  const tickOf = (phase: number): Unit[] => {
    const random = seededRandom(4)
    return Array.from({ length: COUNT }, (_, id) =>
      unitOf(id, random, id % period === period - 1 ? phase : 0),
    )
  }
  return [tickOf(0), tickOf(1)]
}

function unitOf(id: number, random: () => number, step: number): Unit {
  const near = (range: number): number => (random() - 0.5) * range + step / 8
  const turn = random() * 3 + step / 50
  return {
    id,
    position: { x: near(1000), y: near(1000), z: near(1000) },
    velocity: { x: near(20), y: near(20), z: near(20) },
    rotation: { x: 0, y: Math.sin(turn), z: 0, w: Math.cos(turn) },
    yaw: random() * 360 + step * 3,
    health: Math.floor(random() * 200) + step,
    stance: (id + step) % 4,
    sprinting: (id + step) % 2 === 0,
  }
}
