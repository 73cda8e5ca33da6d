import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { exact, orThrow, type Definition, type Definitions } from '../definition.js'

/** A recording: the initial sync of the first value, then an update for each later one. */
function recording<C extends r.AnyComponent>(
  component: C,
  recipient: r.Recipient,
  [first, ...later]: r.ComponentValue<NoInfer<C>>[],
  options: b.CodecOptions = {},
): Definition {
  return {
    subject: component,
    write() {
      const sender = r.createSender(component, options)
      sender.update(first!)
      return [
        sender.initialSync(first!, recipient),
        ...later.map((value) => sender.update(value)[recipient]!),
      ]
    },
    read(payloads) {
      const receiver = r.createReceiver(component, options)
      return payloads.map((bytes) => {
        const { state, update } = orThrow(receiver.apply(bytes))
        return { state, update }
      })
    },
  }
}

const rider = {
  name: r.initialOnly(b.string()),
  speed: r.priority(200, r.onChange(b.quantized({ min: 0, max: 30, step: 0.5 }))),
  coins: r.ownerOnly(r.onChange(b.u16)),
  rumour: r.nonOwner(r.always(b.bits(3))),
  mount: r.replicated(b.optional(b.u8), { condition: 'onChange' }),
}
const rides = [
  { name: 'Io', speed: 4.5, coins: 300, rumour: 5, mount: 9 },
  { name: 'Io', speed: 4.5, coins: 299, rumour: 6, mount: 9 },
  { name: 'Io', speed: 12, coins: 299, rumour: 6 },
]

const switches = <T>(valueAt: (index: number) => T, length = 35) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`s${index}`, valueAt(index)]))

const Lamp = r.component({ fuel: r.since(2, b.u8, { default: 50 }), lit: b.bool }, { condition: 'onChange' })
const lamps = [
  { fuel: 50, lit: true },
  { fuel: 50, lit: false },
]

const anvil = { name: 'anvil' }
const references = r.referenceTable<typeof anvil>()
references.add(300, anvil)

const Scout = r.component({ at: b.u8, health: r.teamOnly(b.u8) })
const scouts = [{ at: 3, health: 90 }]

export const components: Definitions = {
  "a team's field, for the owner": recording(Scout, 'owner', scouts),
  "a team's field, for the others": recording(Scout, 'others', scouts),
  'count header': recording(r.component({ on: b.bool, mark: b.magic('!'), level: b.u16 }), 'others', [
    { on: true, level: 700 },
    { on: false, level: 701 },
  ]),
  'mask header, to the owner': recording(r.component(rider), 'owner', rides),
  'mask header, to others': recording(r.component(rider), 'others', rides),
  'mask header of two words': recording(
    r.component(
      switches(() => b.bool),
      { condition: 'onChange' },
    ),
    'others',
    [switches(() => false), switches((index) => index % 33 === 1)],
  ),
  'compact mask, to the owner': recording(r.component(rider, { compact: true }), 'owner', rides),
  'compact mask, to others': recording(r.component(rider, { compact: true }), 'others', rides),
  'align within a field': recording(
    r.component({ on: b.bool, part: b.struct({ a: b.bits(2), gap: b.align(), c: b.u8 }) }),
    'others',
    [{ on: true, part: { a: 3, c: 129 } }],
  ),
  'before a field was added': recording(Lamp, 'others', lamps, { version: 1 }),
  'after a field was added': recording(Lamp, 'others', lamps, { version: 2 }),
  'as a plain struct': exact(r.component(rider).codec, rides),

  reference: exact(b.array(r.reference<typeof anvil>()), [[anvil, new r.Unresolved(5)]], { references }),
  'reference with an id codec': exact(b.optional(r.reference<typeof anvil>(b.bits(10))), [anvil, undefined], {
    references,
  }),
  'reference in a component': recording(
    r.component({ tool: r.onChange(r.reference<typeof anvil>()) }),
    'others',
    [{ tool: anvil }, { tool: new r.Unresolved(6) }],
    { references },
  ),
  entityId: exact(r.entityId, [1, 5000]),
  'mask header for more fields than a count holds': recording(
    r.component(switches(() => b.bool, 256)),
    'others',
    [switches((index) => index % 7 === 0, 256)],
  ),
}
