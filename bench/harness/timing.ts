import { median } from './statistics.js'
import type { Effort } from './suite.js'

// Long enough to include its share of garbage collection, short enough that most escape other processes.
const batchMs = 10

/** Every result is stored here, so that the optimizer cannot skip building it. */
export const keptAlive: { result: unknown } = { result: undefined }

let nextInput = 0

/** Calls `operation` on the inputs in turn, going on from where the last batch stopped. */
export function runBatch<T>(operation: (input: T) => unknown, inputs: readonly T[], calls: number): void {
  let index = nextInput % inputs.length
  for (let call = 0; call < calls; call++) {
    keptAlive.result = operation(inputs[index]!)
    if (++index === inputs.length) index = 0
  }
  nextInput = index
}

/** Warms `operation` up, then gives its time per call in the median batch. Use it once a process. */
export function nanosecondsPerCall<T>(
  operation: (input: T) => unknown,
  inputs: readonly T[],
  effort: Effort,
): number {
  let calls = 1
  const timeBatches = (durationMs: number): number[] => {
    const samples: number[] = []
    const end = performance.now() + durationMs
    while (samples.length < 3 || performance.now() < end) {
      const start = performance.now()
      runBatch(operation, inputs, calls)
      const elapsedMs = performance.now() - start
      samples.push((elapsedMs * 1e6) / calls)
      if (elapsedMs < batchMs / 2) calls *= 2
    }
    return samples
  }
  timeBatches(effort.warmUpMs)
  return median(timeBatches(effort.measureMs))
}
