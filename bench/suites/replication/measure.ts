import { median } from '../../harness/statistics.js'
import type { Effort, Metrics } from '../../harness/suite.js'
import { keptAlive } from '../../harness/timing.js'
import { CUBE_TICKS, UNCOUNTED_TICKS } from './cubes.js'
import type { Scene } from './scene.js'
import type { Session } from './session.js'
import { millisecondsOf } from './stopwatch.js'

/** Enough ticks to include their share of garbage collection. */
const BATCH = 5
/** Enough ticks to fill a server's history again, after `check` has let the world come to rest. */
const REFILL_TICKS = 64

interface Times {
  readonly serverMs: number
  readonly clientMs: number
}

/** Runs some ticks, and gives the mean times of one. */
function play(scene: Scene, session: Session, ticks: number): Times {
  let [serverMs, clientMs] = [0, 0]
  for (let tick = 0; tick < ticks; tick++) {
    const changes = scene.step()
    serverMs += millisecondsOf(() => session.serve(changes))
    session.carry()
    clientMs += millisecondsOf(session.receive)
    session.finish()
  }
  return { serverMs: serverMs / ticks, clientMs: clientMs / ticks }
}

/** The times of a tick in the median batch, and the bytes for one client in one tick. */
export function timeTicks(scene: Scene, session: Session, { quick }: Effort): Metrics {
  const batches = quick ? 16 : 40
  play(scene, session, quick ? 100 : 200)
  const before = session.bytes
  const times = Array.from({ length: batches }, () => play(scene, session, BATCH))
  const bytes = (session.bytes - before) / (batches * BATCH * scene.clients)
  session.check()
  return {
    serverMs: median(times.map(({ serverMs }) => serverMs)),
    clientMs: median(times.map(({ clientMs }) => clientMs)),
    bytes,
  }
}

/** The mean bytes of a tick, over the recorded motion. */
export function countCubeBytes(scene: Scene, session: Session): Metrics {
  play(scene, session, UNCOUNTED_TICKS)
  const before = session.bytes
  play(scene, session, CUBE_TICKS - UNCOUNTED_TICKS)
  const bytes = (session.bytes - before) / (CUBE_TICKS - UNCOUNTED_TICKS)
  session.check()
  return { bytes }
}

/** As `timeTicks`, and the memory that the server holds by then, the game's own objects included. */
export function timeAndWeigh(scene: Scene, open: () => Session, effort: Effort): Metrics {
  const before = bytesInUse()
  const session = open()
  const times = timeTicks(scene, session, effort)
  play(scene, session, REFILL_TICKS)
  session.dropClients()
  const megabytes = (bytesInUse() - before) / 1e6
  keptAlive.result = session
  return { ...times, megabytes }
}

function bytesInUse(): number {
  // Array buffers are released by the collection after the one that finds them dead.
  gc!()
  gc!()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}
