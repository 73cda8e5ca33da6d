import type { Case, Suite } from '../../harness/suite.js'
import type { Setup, Wire } from './bitloom.js'
import { crowd, type CrowdOptions } from './crowd.js'
import { cubes } from './cubes.js'
import { countCubeBytes, timeAndWeigh, timeTicks } from './measure.js'
import { withRoundedRotations } from './precision.js'
import { report } from './report.js'
import type { Scene } from './scene.js'
import type { Session } from './session.js'

/** Loads a library, and gives the scene as that library gets it, with a way to start a session on it. */
type Contender = (scene: Scene) => Promise<{ scene: Scene; open: () => Session }>

const colyseusUnrounded: Contender = async (scene) => {
  const library = await import('./colyseus.js')
  return { scene, open: () => library.colyseus(scene) }
}
const colyseus: Contender = (scene) => colyseusUnrounded(withRoundedRotations(scene))

function bitloom(setup: Setup = {}): Contender {
  return async (scene) => {
    const library = await import('./bitloom.js')
    return { scene, open: () => library.bitloom(scene, setup) }
  }
}

/** A round trip of 6 ticks. */
const CUBE_WIRE: Wire = { delays: [3], loss: 0.05 }
/** Round trips of 2 to 16 ticks. */
const LOSSY: Wire = { delays: [1, 2, 3, 4, 5, 6, 7, 8], loss: 0.05 }
/** One packet a client and tick. */
const BUDGETED: Wire = { ...LOSSY, bytesPerTick: 1200 }

const CROWD: CrowdOptions = { entities: 1000, clients: 64, moving: 1 }
const SCALE: CrowdOptions = { entities: 10_000, clients: 256, seen: 500, moving: 0.1 }

function cubeCase(name: string, contender: Contender): Case {
  return {
    name: `cubes/${name}`,
    deterministic: true,
    async measure() {
      const { scene, open } = await contender(await cubes())
      return countCubeBytes(scene, open())
    },
  }
}

function crowdCase(name: string, contender: Contender, options: Partial<CrowdOptions> = {}): Case {
  return {
    name: `crowd/${name}`,
    async measure(effort) {
      const { scene, open } = await contender(crowd({ ...CROWD, ...options }))
      return timeTicks(scene, open(), effort)
    },
  }
}

function scaleCase(name: string, contender: Contender, options: Partial<CrowdOptions> = {}): Case {
  return {
    name: `scale/${name}`,
    async measure(effort) {
      const { scene, open } = await contender(crowd({ ...SCALE, ...options }))
      return timeAndWeigh(scene, open, effort)
    },
  }
}

/** For a case whose clients take many times longer than the server that is being timed. */
function alwaysQuick({ name, measure }: Case): Case {
  return { name, measure: (effort) => measure({ ...effort, quick: true }) }
}

const wrappedCases = (['plain', 'optional', 'since'] as const).map((wrapper): Case => ({
  name: `wrapped/${wrapper}`,
  deterministic: true,
  measure: async () => (await import('./wrapped.js')).countWrappedBytes(wrapper),
}))

function interestCase(name: string, moving: number, hasFilter = false): Case {
  return {
    name: `interest/${name}`,
    measure: async (effort) => (await import('./interest.js')).timeInterest(moving, hasFilter, effort),
  }
}

export const suite: Suite = {
  cases: [
    cubeCase('smallest3/colyseus', colyseus),
    cubeCase('smallest3/reliable', bitloom()),
    cubeCase('smallest3/unreliable', bitloom({ wire: CUBE_WIRE })),
    cubeCase('16-bit/colyseus', colyseusUnrounded),
    cubeCase('16-bit/reliable', bitloom({ hasFineRotations: true })),
    cubeCase('16-bit/unreliable', bitloom({ hasFineRotations: true, wire: CUBE_WIRE })),
    ...wrappedCases,
    crowdCase('10%/colyseus', colyseus, { moving: 0.1 }),
    crowdCase('10%/reliable', bitloom(), { moving: 0.1 }),
    crowdCase('10%/lossy', bitloom({ wire: BUDGETED }), { moving: 0.1 }),
    crowdCase('100%/colyseus', colyseus),
    crowdCase('100%/reliable', bitloom()),
    crowdCase('100%/hidden', bitloom(), { hidesOne: true }),
    crowdCase('100%/lossless', bitloom({ wire: { ...BUDGETED, loss: 0 } })),
    crowdCase('100%/lossy', bitloom({ wire: BUDGETED })),
    alwaysQuick(crowdCase('100%/unbudgeted', bitloom({ wire: LOSSY }))),
    scaleCase('full/colyseus', colyseus),
    scaleCase('full/reliable', bitloom()),
    scaleCase('full/lossy', bitloom({ wire: LOSSY })),
    scaleCase('fewer-entities/reliable', bitloom(), { entities: 2500 }),
    scaleCase('fewer-seen/reliable', bitloom(), { seen: 125 }),
    interestCase('10%', 0.1),
    interestCase('100%', 1),
    interestCase('10%/filter', 0.1, true),
  ],
  report,
}
