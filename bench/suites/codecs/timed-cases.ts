import type { Case } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'
import { layouts, operations, type Library } from './libraries/index.js'
import { prepareTrial, type Subject } from './trial.js'
import type { Workload } from './workloads.js'

export const workloads: readonly Workload[] = ['snapshot', 'entities', 'events']

export function timedCase(name: string, subject: Subject): Case {
  return {
    name,
    async measure(effort) {
      const { call, inputs, meanBytes } = await prepareTrial(subject)
      return { ns: nanosecondsPerCall(call, inputs, effort), bytes: meanBytes }
    },
  }
}

/** Named `workload/layout/operation/library`, and ordered so that rivals run back to back. */
export function timedCases(libraries: readonly Library[]): Case[] {
  return workloads.flatMap((workload) =>
    layouts.flatMap((layout) =>
      operations.flatMap((operation) =>
        libraries
          .filter((library) => library.layouts.includes(layout) && library.operations.includes(operation))
          .map((library) =>
            timedCase(`${workload}/${layout}/${operation}/${library.name}`, {
              library,
              workload,
              layout,
              operation,
            }),
          ),
      ),
    ),
  )
}
