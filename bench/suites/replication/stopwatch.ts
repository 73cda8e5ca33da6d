function processorMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/** Some systems count processor time in steps longer than a whole tick of these benchmarks. */
function isProcessorClockFine(): boolean {
  const readings = new Set(Array.from({ length: 200 }, processorMs))
  return readings.size > 20
}

const trustsProcessorClock = isProcessorClockFine()

/**
 * How long some work took: the lesser of the time that passed, which counts other processes, and the
 * processor time, which counts V8's background threads.
 */
export function millisecondsOf(work: () => void): number {
  const processorStart = processorMs()
  const start = performance.now()
  work()
  const passed = performance.now() - start
  return trustsProcessorClock ? Math.min(passed, processorMs() - processorStart) : passed
}
