import { heapBytesPerCall } from '../../harness/allocation.js'
import type { Suite } from '../../harness/suite.js'
import { compiled, layouts } from './libraries/index.js'
import { prepareTrial } from './trial.js'

const workloadsWithoutStrings = ['snapshot', 'entities'] as const
// `encode` must allocate, so its column shows that the meter works.
const operations = ['encodeInto', 'encode'] as const
const rows = workloadsWithoutStrings.flatMap((workload) => layouts.map((layout) => ({ workload, layout })))

export const garbage: Suite = {
  cases: rows.flatMap((row) =>
    operations.map((operation) => ({
      name: `garbage/${row.workload}/${row.layout}/${operation}`,
      async measure(effort) {
        const { call, inputs } = await prepareTrial({ ...row, operation, library: compiled })
        return { heapBytes: heapBytesPerCall(call, inputs, effort) }
      },
    })),
  ),
  report: (median) => ({
    tables: [
      {
        title: 'Compiled, JavaScript heap bytes a call',
        columns: ['Workload', 'Layout', ...operations],
        rows: rows.map(({ workload, layout }) => [
          workload,
          layout,
          ...operations.map((operation) => median(`garbage/${workload}/${layout}/${operation}`, 'heapBytes')),
        ]),
      },
    ],
    targets: rows.map(({ workload, layout }) => ({
      name: `Compiled, allocated by encodeInto: ${workload}, ${layout}`,
      measured: median(`garbage/${workload}/${layout}/encodeInto`, 'heapBytes'),
      atMost: 0,
      unit: ' B',
    })),
  }),
}
