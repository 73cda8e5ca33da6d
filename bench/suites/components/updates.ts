import { array, asReceived, BitWriter } from 'bitloom'
import { component, createReceiver, createSender } from 'bitloom/replication'
import assert from 'node:assert/strict'
import { heapBytesPerCall } from '../../harness/allocation.js'
import type { Case, Suite } from '../../harness/suite.js'
import { keptAlive, nanosecondsPerCall } from '../../harness/timing.js'
import { warmBitloom } from '../../harness/warm-bitloom.js'
import { COUNT, fields, twoTicks, Unit } from './units.js'

/** Handles every unit once, and gives the bytes that came of it. */
type Tick = (units: Unit[]) => number

const Replicated = component(fields, { condition: 'onChange' })
const newSenders = () => Array.from({ length: COUNT }, () => createSender(Replicated))

const loads = [
  { name: 'none', period: Infinity },
  { name: '10%', period: 10 },
  { name: 'all', period: 1 },
]

/** Each way of sending, and plain encoding that gives its bytes in the same form. */
const forms = [
  {
    name: 'arrays',
    title: 'An array for each',
    plain: (): Tick => (units) => {
      let size = 0
      for (let index = 0; index < COUNT; index++)
        size += (keptAlive.result = Unit.encode(units[index]!)).length
      return size
    },
    sending(): Tick {
      const senders = newSenders()
      return (units) => {
        let size = 0
        for (let index = 0; index < COUNT; index++)
          size += (keptAlive.result = senders[index]!.update(units[index]!).others)?.length ?? 0
        return size
      }
    },
  },
  {
    name: 'writer',
    title: 'All in one writer',
    plain(): Tick {
      const writer = new BitWriter()
      return (units) => {
        writer.reset()
        for (let index = 0; index < COUNT; index++) writer.write(Unit, units[index]!)
        return writer.byteLength
      }
    },
    sending(): Tick {
      const senders = newSenders()
      const writer = new BitWriter()
      return (units) => {
        writer.reset()
        for (let index = 0; index < COUNT; index++) {
          const sender = senders[index]!
          if (sender.capture(units[index]!)) sender.writeUpdate(writer, 'others')
        }
        return writer.byteLength
      }
    },
  },
]

/** The fastest plain encoding there is: one compiled loop, with no call for each unit. */
function asOneList(): Tick {
  const Units = array(Unit)
  const target = new Uint8Array(COUNT * 32)
  return (units) => Units.encodeInto(units, target)
}

function timed(name: string, period: number, create: () => Tick): Case {
  return {
    name,
    measure(effort) {
      warmBitloom()
      const ticks = twoTicks(period)
      checkArrival(ticks)
      const tick = create()
      const [, bytes] = ticks.map(tick)
      const ns = nanosecondsPerCall(tick, ticks, effort) / COUNT
      return { ns, bytes: bytes!, garbage: heapBytesPerCall(tick, ticks, effort) / COUNT }
    },
  }
}

function checkArrival(ticks: Unit[][]): void {
  const [sender, receiver] = [createSender(Replicated), createReceiver(Replicated)]
  for (const units of ticks) {
    const { others } = sender.update(units.at(-1)!)
    if (others) receiver.apply(others)
    assert.deepEqual(receiver.state, asReceived(Unit)(units.at(-1)!))
  }
}

const rows = forms.flatMap((form) => loads.map((load) => ({ form, load, path: `${form.name}/${load.name}` })))

export const updates: Suite = {
  cases: [
    timed('list/plain', 1, asOneList),
    ...forms.map(({ name, plain }) => timed(`${name}/plain`, 1, plain)),
    ...rows.map(({ form, load, path }) => timed(path, load.period, form.sending)),
  ],
  report(median) {
    const ratio = (path: string, plain: string): number => median(path, 'ns') / median(`${plain}/plain`, 'ns')
    return {
      tables: [
        {
          title: '1,000 components of 8 fields',
          columns: ['Output', 'Changed', 'ns each', '× plain', '× one plain list', 'Bytes', 'Garbage each'],
          rows: rows.map(({ form, load, path }) => [
            form.title,
            load.name,
            median(path, 'ns'),
            ratio(path, form.name),
            ratio(path, 'list'),
            median(path, 'bytes'),
            median(path, 'garbage'),
          ]),
        },
      ],
      targets: [
        ...rows.map(({ form, load, path }) => ({
          name: `Updates against plain encoding: ${form.name}, ${load.name} changed`,
          measured: ratio(path, form.name),
          atMost: 2,
        })),
        ...forms.map(({ name }) => ({
          name: `Garbage of an unchanged component: ${name}`,
          measured: median(`${name}/none`, 'garbage'),
          atMost: 0,
          unit: ' B',
        })),
      ],
    }
  },
}
