import type { Suite } from '../../harness/suite.js'
import { compiled, handWritten, layouts, operations } from './libraries/index.js'
import { timedCase } from './timed-cases.js'

const rows = layouts.flatMap((layout) => operations.map((operation) => ({ layout, operation })))
// The hand-written rows show how much of the growth comes from caches and the garbage collector.
const libraries = [handWritten, compiled]

/** 10,000 entities, against the 1,000 of the `entities/…` cases. */
export const scaling: Suite = {
  cases: rows.flatMap((row) =>
    libraries.map((library) =>
      timedCase(`entities-tenfold/${row.layout}/${row.operation}/${library.name}`, {
        ...row,
        library,
        workload: 'entities',
        count: 10_000,
      }),
    ),
  ),
  report(median) {
    const growth = (path: string): number =>
      median(`entities-tenfold/${path}`, 'ns') / median(`entities/${path}`, 'ns')
    return {
      tables: [
        {
          title: 'Ten times the entities, as a multiple of the time',
          columns: ['Layout', 'Operation', ...libraries.map(({ name }) => name)],
          rows: rows.map(({ layout, operation }) => [
            layout,
            operation,
            ...libraries.map(({ name }) => growth(`${layout}/${operation}/${name}`)),
          ]),
        },
      ],
      targets: rows.map(({ layout, operation }) => ({
        name: `Compiled, time for ten times the entities: ${layout}, ${operation}`,
        measured: growth(`${layout}/${operation}/compiled`),
        atMost: 12,
      })),
    }
  },
}
