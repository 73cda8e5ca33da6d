import { asReceived } from 'bitloom'
import { delta, keyedList } from 'bitloom/replication'
import assert from 'node:assert/strict'
import type { Case, Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'
import { warmBitloom } from '../../harness/warm-bitloom.js'
import { COUNT, twoTicks, Unit } from './units.js'

const loads = [
  { name: 'one', period: COUNT },
  { name: '10%', period: 10 },
  { name: 'all', period: 1 },
]

const encoding: Case = {
  name: 'delta/plain',
  measure(effort) {
    warmBitloom()
    const Units = keyedList(Unit, 'id')
    return { encode: nanosecondsPerCall((units) => Units.encode(units), twoTicks(COUNT), effort) / 1000 }
  },
}

/** The two lists share no objects, so every item is compared. */
const changes: Case[] = loads.map(({ name, period }) => ({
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
}))

export const deltas: Suite = {
  cases: [encoding, ...changes],
  report: (median) => ({
    tables: [
      {
        title: 'Deltas of a keyed list of 1,000',
        columns: ['Changed', 'Bytes', 'Bytes of the list', 'diff, µs', 'patch, µs', 'Encoding the list, µs'],
        rows: loads.map(({ name }) => [
          name,
          ...['bytes', 'whole', 'diff', 'patch'].map((metric) => median(`delta/${name}`, metric)),
          median('delta/plain', 'encode'),
        ]),
      },
    ],
    targets: ['diff', 'patch'].map((operation) => ({
      name: `One change in a keyed list of 1,000, against encoding the list: ${operation}`,
      measured: median('delta/one', operation) / median('delta/plain', 'encode'),
      atMost: 3,
    })),
  }),
}
