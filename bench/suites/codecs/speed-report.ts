import type { Median, Report, Table, Target } from '../../harness/suite.js'
import { layouts, operations, type Library, type Operation } from './libraries/index.js'
import { workloads } from './timed-cases.js'
import type { Workload } from './workloads.js'

/** The most time that compiled code may take, as a multiple of hand-written code's. */
const LIST_TARGET = 1.5
export const SMALL_MESSAGE_TARGET = 2

const generalPurposePeers = ['avsc', 'protobufjs', 'msgpackr']

export function speedReport(libraries: readonly Library[], median: Median): Report {
  return {
    tables: workloads.map((workload) => timesTable(workload, libraries, median)),
    targets: speedTargets(libraries, median),
  }
}

function timesTable(workload: Workload, libraries: readonly Library[], median: Median): Table {
  const [unit, nsPerUnit] = workload === 'snapshot' ? ['ns', 1] : ['µs', 1000]
  const rows = layouts.flatMap((layout) =>
    libraries
      .filter((library) => library.layouts.includes(layout))
      .map(({ name, operations: supported }) => {
        const read = (operation: Operation, metric: string): number =>
          supported.includes(operation) ? median(`${workload}/${layout}/${operation}/${name}`, metric) : NaN
        const bytes = operations.map((operation) => read(operation, 'bytes')).find(Number.isFinite) ?? NaN
        return [layout, name, ...operations.map((operation) => read(operation, 'ns') / nsPerUnit), bytes]
      }),
  )
  return {
    title: `${workload}, ${unit} a message`,
    columns: ['Layout', 'Code', ...operations, 'Bytes'],
    rows,
  }
}

// The peers have no packed layout, so they meet bitloom's float32 one.
function speedTargets(libraries: readonly Library[], median: Median): Target[] {
  const present = generalPurposePeers.filter((peer) => libraries.some(({ name }) => name === peer))
  const rows = (layout: string, chosen = operations) =>
    workloads.flatMap((workload) =>
      chosen.map((operation) => ({
        workload,
        label: `${workload}, ${layout}, ${operation}`,
        time: (library: string) => median(`${workload}/${layout}/${operation}/${library}`, 'ns'),
      })),
    )
  return [
    ...layouts
      .flatMap((layout) => rows(layout))
      .map(({ workload, label, time }) => ({
        name: `Compiled, time against hand-written: ${label}`,
        measured: time('compiled') / time('hand-written'),
        atMost: workload === 'snapshot' ? SMALL_MESSAGE_TARGET : LIST_TARGET,
      })),
    ...rows('float32').map(({ workload, label, time }) => ({
      name: `Compiled, speed against the fastest of ${present.join(', ')}: ${label}`,
      measured: Math.min(...present.map(time)) / time('compiled'),
      atLeast: workload === 'snapshot' ? 2 : 3,
    })),
    ...rows('float32').map(({ label, time }) => ({
      name: `Compiled, speed against packcat: ${label}`,
      measured: time('packcat') / time('compiled'),
      atLeast: 1,
    })),
    ...rows('float32', ['encode', 'decode']).map(({ label, time }) => ({
      name: `Interpreted, speed against micro-packed: ${label}`,
      measured: time('micro-packed') / time('interpreted'),
      atLeast: 3,
    })),
  ]
}
