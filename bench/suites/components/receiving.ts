import { component, createReceiver, createSender } from 'bitloom/replication'
import assert from 'node:assert/strict'
import type { Suite } from '../../harness/suite.js'
import { keptAlive, nanosecondsPerCall } from '../../harness/timing.js'
import { warmBitloom } from '../../harness/warm-bitloom.js'
import { COUNT, fields, twoTicks, Unit } from './units.js'

/** For each of two ticks a message about every unit, and what to do with one. */
interface Arrivals {
  readonly ticks: Uint8Array[][]
  readonly handle: (bytes: Uint8Array, index: number) => { readonly _tag: string }
}

function plain(): Arrivals {
  return {
    ticks: twoTicks(1).map((units) => units.map((unit) => Unit.encode(unit))),
    handle: (bytes) => Unit.decode(bytes),
  }
}

function applying(inPlace: boolean): Arrivals {
  const Replicated = component(fields, { condition: 'onChange' })
  const [first, second] = twoTicks(1)
  const ends = second.map((unit) => {
    const sender = createSender(Replicated)
    const receiver = createReceiver(Replicated, { into: inPlace ? unit : undefined })
    receiver.apply(sender.update(unit).others!)
    return { sender, receiver }
  })
  return {
    ticks: [first, second].map((units) => units.map((unit, at) => ends[at]!.sender.update(unit).others!)),
    handle: (bytes, index) => ends[index]!.receiver.apply(bytes),
  }
}

const receivers = [
  { name: 'receive/new', title: 'To a new object', create: () => applying(false) },
  { name: 'receive/into', title: 'In place', create: () => applying(true) },
]
const forms = [{ name: 'receive/plain', title: 'Plain decoding', create: plain }, ...receivers]

export const receiving: Suite = {
  cases: forms.map(({ name, create }) => ({
    name,
    measure(effort) {
      warmBitloom()
      const { ticks, handle } = create()
      for (const messages of ticks) assert(messages.map(handle).every(({ _tag }) => _tag === 'Right'))
      const tick = (messages: Uint8Array[]): void => {
        for (let index = 0; index < COUNT; index++) keptAlive.result = handle(messages[index]!, index)
      }
      return { ns: nanosecondsPerCall(tick, ticks, effort) / COUNT }
    },
  })),
  report: (median) => ({
    tables: [
      {
        title: 'Receiving 1,000 changed components',
        columns: ['Applied', 'ns each', '× plain'],
        rows: forms.map(({ name, title }) => [
          title,
          median(name, 'ns'),
          median(name, 'ns') / median('receive/plain', 'ns'),
        ]),
      },
    ],
    targets: receivers.map(({ name, title }) => ({
      name: `A receiver against plain decoding: ${title.toLowerCase()}`,
      measured: median(name, 'ns') / median('receive/plain', 'ns'),
      atMost: 3,
    })),
  }),
}
