import type { Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'
import { operations } from './libraries/index.js'
import { SMALL_MESSAGE_TARGET } from './speed-report.js'
import { checkedTrial } from './trial.js'
import { createNameTags } from './workloads.js'

const loadHandWritten = async () => (await import('./hand-written/index.js')).nameTag
const contenders = [
  { name: 'hand-written', load: loadHandWritten },
  { name: 'compiled', load: async () => (await import('./libraries/bitloom.js')).setUpNameTag() },
]

/** One small message whose size depends on a string in its middle. */
export const shortString: Suite = {
  cases: operations.flatMap((operation) =>
    contenders.map(({ name, load }) => ({
      name: `name-tag/${operation}/${name}`,
      async measure(effort) {
        const { call, inputs } = checkedTrial({
          contender: await load(),
          reference: await loadHandWritten(),
          messages: createNameTags(),
          // The layout that must come back exactly.
          layout: 'float32',
          operation,
        })
        return { ns: nanosecondsPerCall(call, inputs, effort) }
      },
    })),
  ),
  report(median) {
    const time = (operation: string, name: string): number => median(`name-tag/${operation}/${name}`, 'ns')
    return {
      tables: [
        {
          title: 'A name tag, which holds a short string, ns a message',
          columns: ['Code', ...operations],
          rows: contenders.map(({ name }) => [name, ...operations.map((operation) => time(operation, name))]),
        },
      ],
      targets: operations.map((operation) => ({
        name: `Compiled, time against hand-written: name tag, ${operation}`,
        measured: time(operation, 'compiled') / time(operation, 'hand-written'),
        atMost: SMALL_MESSAGE_TARGET,
      })),
    }
  },
}
