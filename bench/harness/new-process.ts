import { fork } from 'node:child_process'
import { once } from 'node:events'
import type { Effort, Metrics } from './suite.js'

/** Measures a case in a new Node process, so that no case inherits another's type feedback or garbage. */
export async function measureInNewProcess(suite: string, caseName: string, effort: Effort): Promise<Metrics> {
  const child = fork(
    new URL('./case-process.js', import.meta.url),
    [suite, caseName, ...(effort.quick ? ['--quick'] : [])],
    { execArgv: ['--expose-gc'], serialization: 'advanced', stdio: ['ignore', 2, 2, 'ipc'] },
  )
  let metrics: Metrics | undefined
  child.on('message', (message) => (metrics = message as Metrics))
  const [code, signal] = await once(child, 'close')
  if (metrics === undefined) throw new Error(`The process ended with ${signal ?? code} and no result`)
  return metrics
}
