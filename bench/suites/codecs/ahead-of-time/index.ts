import type { Case, Suite } from '../../../harness/suite.js'
import { nanosecondsPerCall } from '../../../harness/timing.js'
import { compiled, operations, type Library } from '../libraries/index.js'
import { timedCase, workloads } from '../timed-cases.js'

const sides = ['compiler', 'ahead'] as const
type Side = (typeof sides)[number]

const load = async (side: Side) => (await import('./load.js')).loadDefinitions(side === 'ahead')

const libraryOf = (side: Side): Library => ({
  ...compiled,
  async load() {
    const [{ codecs }, { contenderOf }] = [await load(side), await import('../libraries/bitloom.js')]
    return (workload) => contenderOf(codecs[workload])
  },
})

const worldCase = (side: Side): Case => ({
  name: `ahead-of-time/world/tick/${side}`,
  async measure(effort) {
    const { startWorld } = await import('./world.js')
    return { ns: nanosecondsPerCall(startWorld(await load(side)), [undefined], effort) }
  },
})

const calls = workloads.flatMap((workload) => operations.map((operation) => ({ workload, operation })))

/** The output of `bitloom compile` against the compiler, on the packed layouts and on a tick of a world. */
export const aheadOfTime: Suite = {
  cases: [
    ...calls.flatMap((call) =>
      sides.map((side) =>
        timedCase(`ahead-of-time/${call.workload}/${call.operation}/${side}`, {
          ...call,
          layout: 'packed',
          library: libraryOf(side),
        }),
      ),
    ),
    ...sides.map(worldCase),
  ],
  report(median) {
    const rows = [...calls, { workload: 'world', operation: 'tick' }].map(({ workload, operation }) => {
      const time = (side: Side): number => median(`ahead-of-time/${workload}/${operation}/${side}`, 'ns')
      return {
        labels: [workload, operation],
        times: sides.map(time),
        ratio: time('ahead') / time('compiler'),
      }
    })
    return {
      tables: [
        {
          title: 'Compiled ahead of time, ns',
          columns: ['Work', 'Operation', 'The compiler', 'Ahead of time'],
          rows: rows.map(({ labels, times }) => [...labels, ...times]),
        },
      ],
      targets: rows.map(({ labels, ratio }) => ({
        name: `Compiled ahead of time, time against the compiler: ${labels.join(', ')}`,
        measured: ratio,
        atMost: 1.2,
      })),
    }
  },
}
