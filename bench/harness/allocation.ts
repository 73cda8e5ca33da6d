import { GCProfiler, getHeapStatistics } from 'node:v8'
import { median } from './statistics.js'
import type { Effort } from './suite.js'
import { nanosecondsPerCall, runBatch } from './timing.js'

const windows = 5
const fewestCalls = 500

/** Bytes that `operation` takes from the JavaScript heap per call, once it is optimized. Node only. */
export function heapBytesPerCall<T>(
  operation: (input: T) => unknown,
  inputs: readonly T[],
  effort: Effort,
): number {
  const windowNs = (effort.measureMs * 1e6) / windows
  const calls = Math.max(fewestCalls, Math.ceil(windowNs / nanosecondsPerCall(operation, inputs, effort)))
  const allocatedBy = (count: number): number =>
    median(Array.from({ length: windows }, () => heapBytesDuring(() => runBatch(operation, inputs, count))))
  // Reading the heap's size allocates too.
  const overhead = allocatedBy(0)
  return Math.max(0, Math.round((allocatedBy(calls) - overhead) / calls))
}

function heapBytesDuring(work: () => void): number {
  const profiler = new GCProfiler()
  profiler.start()
  const before = getHeapStatistics().used_heap_size
  work()
  let allocated = getHeapStatistics().used_heap_size - before
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    allocated += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize
  }
  return allocated
}
