import type { Suite } from '../../harness/suite.js'
import type { Passing, Setting } from './libraries/bitloom-options.js'
import { compiled, layouts, operations, type Library } from './libraries/index.js'
import { timedCase } from './timed-cases.js'

const settings: readonly Setting[] = ['limits', 'version']
const passings: readonly Passing[] = ['with', 'per-call']

const variants: readonly Library[] = [
  { ...compiled, name: 'none' },
  ...settings.flatMap((setting) =>
    passings.map((passing) => ({
      ...compiled,
      name: `${setting}/${passing}`,
      load: async () => (await import('./libraries/bitloom-options.js')).setUpSnapshot(setting, passing),
    })),
  ),
]
const calls = layouts.flatMap((layout) => operations.map((operation) => ({ layout, operation })))

/** What options cost one small message. A version is held against the same layout with no versioned fields. */
export const options: Suite = {
  cases: calls.flatMap((call) =>
    variants.map((library) =>
      timedCase(`options/${call.layout}/${call.operation}/${library.name}`, {
        ...call,
        library,
        workload: 'snapshot',
      }),
    ),
  ),
  report(median) {
    const rows = settings.flatMap((setting) =>
      calls.map(({ layout, operation }) => {
        const time = (variant: string): number => median(`options/${layout}/${operation}/${variant}`, 'ns')
        const ratio = (passing: Passing): number => time(`${setting}/${passing}`) / time('none')
        return { labels: [setting, layout, operation], without: time('none'), ratio }
      }),
    )
    return {
      tables: [
        {
          title: 'A snapshot with options, as a multiple of the time without',
          columns: ['Options', 'Layout', 'Operation', 'Without, ns', 'Through codec.with', 'On each call'],
          rows: rows.map(({ labels, without, ratio }) => [...labels, without, ...passings.map(ratio)]),
        },
      ],
      targets: rows.map(({ labels, ratio }) => ({
        name: `Through codec.with, time against no options: ${labels.join(', ')}`,
        measured: ratio('with'),
        atMost: 1.2,
      })),
    }
  },
}
