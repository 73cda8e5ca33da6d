import { asReceived } from 'bitloom'
import { delta, keyedList } from 'bitloom/replication'
import assert from 'node:assert/strict'
import type { Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'
import { warmBitloom } from '../../harness/warm-bitloom.js'
import { COUNT, twoTicks, Unit } from './units.js'

const loads = [
  { name: 'one', period: COUNT },
  { name: '10%', period: 10 },
  { name: 'all', period: 1 },
]

/** The two lists share no objects, so every item is compared. */
export const deltas: Suite = {
  cases: loads.map(({ name, period }) => ({
    name: `delta/${name}`,
    measure(effort) {
      warmBitloom()
      const Units = keyedList(Unit, 'id')
      const { diff, patch } = delta(Units)
      const [baseline, target] = twoTicks(period)
      const held = asReceived(Units)(baseline)
      const bytes = diff(baseline, target)
      assert.deepEqual(patch(held, bytes), Units.decode(Units.encode(target)))
      return {
        bytes: bytes.length,
        whole: Units.encode(target).length,
        diff: nanosecondsPerCall((units) => diff(baseline, units), [target], effort) / 1000,
        patch: nanosecondsPerCall((input) => patch(held, input), [bytes], effort) / 1000,
      }
    },
  })),
  report: (median) => ({
    tables: [
      {
        title: 'Deltas of a keyed list of 1,000',
        columns: ['Changed', 'Bytes', 'Bytes of the list', 'diff, µs', 'patch, µs'],
        rows: loads.map(({ name }) => [
          name,
          ...['bytes', 'whole', 'diff', 'patch'].map((metric) => median(`delta/${name}`, metric)),
        ]),
      },
    ],
    targets: [],
  }),
}
