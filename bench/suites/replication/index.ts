import type { Case, Suite } from '../../harness/suite.js'
import type { Wire } from './bitloom.js'
import { crowd, type CrowdSize } from './crowd.js'
import { cubes } from './cubes.js'
import { countCubeBytes, timeAndWeigh, timeTicks } from './measure.js'
import { report } from './report.js'
import type { Scene } from './scene.js'
import type { Session } from './session.js'

type Contender = 'colyseus' | 'reliable' | 'unreliable'

/** One 1,200-byte packet a client and tick, with round trips of 2 to 16 ticks. */
const MIXED: Wire = { delays: [1, 2, 3, 4, 5, 6, 7, 8], loss: 0, bytesPerTick: 1200 }
/** A round trip of 6 ticks. */
const LOSSY: Wire = { delays: [3], loss: 0.05 }

async function load(contender: Contender, wire: Wire): Promise<(scene: Scene) => Session> {
  if (contender === 'colyseus') return (await import('./colyseus.js')).colyseus
  const { bitloom } = await import('./bitloom.js')
  return (scene) => bitloom(scene, contender === 'unreliable' ? wire : undefined)
}

const contenders: Contender[] = ['colyseus', 'reliable', 'unreliable']

const cubeCases = contenders.map((contender): Case => ({
  name: `cubes/${contender}`,
  deterministic: true,
  async measure() {
    const scene = await cubes()
    return countCubeBytes(scene, (await load(contender, LOSSY))(scene))
  },
}))

const crowdCases = [10, 100].flatMap((percent) =>
  contenders.map((contender): Case => ({
    name: `crowd/${percent}%/${contender}`,
    async measure(effort) {
      const scene = crowd({ entities: 1000, clients: 64, moving: percent / 100 })
      return timeTicks(scene, (await load(contender, MIXED))(scene), effort)
    },
  })),
)

const FULL: CrowdSize = { entities: 10_000, clients: 256, seen: 500, moving: 0.1 }

function scaleCase(name: string, contender: Contender, size: Partial<CrowdSize>): Case {
  return {
    name: `scale/${name}/${contender}`,
    async measure(effort) {
      const scene = crowd({ ...FULL, ...size })
      const open = await load(contender, MIXED)
      return timeAndWeigh(scene, () => open(scene), effort)
    },
  }
}

export const suite: Suite = {
  cases: [
    ...cubeCases,
    ...crowdCases,
    scaleCase('full', 'colyseus', {}),
    scaleCase('full', 'reliable', {}),
    scaleCase('fewer-entities', 'reliable', { entities: 2500 }),
    scaleCase('fewer-seen', 'reliable', { seen: 125 }),
  ],
  report,
}
