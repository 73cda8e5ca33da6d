import {
  activeBackend,
  asReceived,
  BitReader,
  BitWriter,
  equals,
  quantized,
  struct,
  type Codec,
} from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  onChange,
  replicated,
  type Component,
  type Condition,
  type Receiver,
  type Recipient,
  type Target,
} from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { deepStrictEqual } from 'node:assert'
import { expect, test } from 'vitest'
import type { Replica } from '../../src/replication/components/apply-routine.js'
import { interpreting } from '../../src/runtime/choice.js'
import { existsAt, nodeAt } from '../../src/schema/versions.js'
import { valueOf } from '../support/bytes.js'
import { confined, runs, schemas } from '../support/schemas.js'

type Value = Record<string, unknown>

const RECIPIENTS = ['owner', 'others'] as const
const TICKS = 6

const field = (depth: number) =>
  fc.record({
    term: schemas(depth)
      .map(confined)
      .filter(({ value }) => !('presence' in value && value.presence === 'filler')),
    condition: fc.constantFrom<Condition>('always', 'onChange', 'onChange', 'initialOnly'),
    target: fc.constantFrom<Target>('all', 'all', 'ownerOnly', 'nonOwner'),
    /** Which of the field's three values it has at each tick, so that values stay, change and come back. */
    picks: fc.array(fc.nat(2), { minLength: TICKS, maxLength: TICKS }),
  })

const scenarios = fc.record({
  fields: fc.oneof(
    { arbitrary: fc.array(field(1), { maxLength: 6 }), weight: 9 },
    fc.array(field(0), { minLength: 31, maxLength: 70 }),
  ),
  compact: fc.boolean(),
  seed: fc.noShrink(fc.nat()),
})

type Scenario = typeof scenarios extends fc.Arbitrary<infer S> ? S : never

function setUp({ fields: given, compact, seed }: Scenario) {
  const fields = given.map(({ term, ...rest }, index) => {
    const key = `f${index}`
    const values = fc.sample(arbitrary(term.value), { seed: seed + index, numRuns: 3 })
    const alone = struct({ [key]: term.value }) as unknown as Codec<Value>
    return { ...rest, key, codec: term.value, values, arrived: asReceived(alone), same: equals(alone) }
  })
  const shape = fields.map(({ key, codec, condition, target }) => [
    key,
    replicated(codec, { condition, target }),
  ])
  const definition = component(Object.fromEntries(shape), { compact }) as unknown as Component<Value, string>
  const valueAt = (tick: number, shifts = (_: Target) => false): Value =>
    Object.fromEntries(
      fields.map(({ key, values, picks, target }) => [
        key,
        values[(picks[tick]! + (shifts(target) ? tick + 1 : 0)) % 3],
      ]),
    )
  return { fields, definition, valueAt }
}

const sees = (recipient: Recipient, target: Target) =>
  target !== (recipient === 'owner' ? 'nonOwner' : 'ownerOnly')

test('each recipient equals its permitted view, whenever it joined', () => {
  const property = fc.property(scenarios, (scenario) => {
    const { fields, definition, valueAt } = setUp(scenario)
    const sender = createSender(definition)
    const clients: { recipient: Recipient; receiver: Receiver<typeof definition>; atJoin: Value }[] = []
    for (let tick = 0; tick < TICKS; tick++) {
      // Joiners see a value from between two ticks, which no update need ever hold.
      const atJoin = valueAt((tick + 2) % TICKS)
      const recipient = RECIPIENTS[tick % 2]!
      const receiver = createReceiver(definition, { version: Infinity })
      valueOf(receiver.apply(sender.initialSync(atJoin, recipient)))
      clients.push({ recipient, receiver, atJoin })

      const value = valueAt(tick)
      const updates = sender.update(value)
      for (const { recipient, receiver, atJoin } of clients) {
        const bytes = updates[recipient]
        if (bytes) valueOf(receiver.apply(bytes))
        const view = fields
          .filter(({ target }) => sees(recipient, target))
          // A field that the version lacks gets its default only if every client has it.
          .filter(({ target, codec }) => target === 'all' || existsAt(nodeAt(codec.node, Infinity), Infinity))
          .map(({ arrived, condition }) => arrived(condition === 'initialOnly' ? atJoin : value))
        deepStrictEqual(receiver.state, Object.assign({}, ...view))
      }
    }
  })
  fc.assert(property, runs(30))
})

test('an update carries what is due and no more, at any bit offset, and names what changed', () => {
  const property = fc.property(scenarios, fc.nat(7), (scenario, offset) => {
    const { fields, definition, valueAt } = setUp(scenario)
    const sender = createSender(definition)
    const receiver = createReceiver(definition, { version: Infinity })
    valueOf(receiver.apply(sender.initialSync(valueAt(0), 'owner')))
    sender.capture(valueAt(0))
    const updated = fields.filter(
      ({ target, condition }) => sees('owner', target) && condition !== 'initialOnly',
    )
    for (let tick = 1; tick < TICKS; tick++) {
      const changed = updated.filter(({ same }) => !same(valueAt(tick - 1), valueAt(tick)))
      const due = updated.filter((each) => each.condition === 'always' || changed.includes(each))
      sender.capture(valueAt(tick))
      expect(sender.hasUpdate('owner')).toBe(due.length > 0)

      const writer = new BitWriter({ initialCapacity: 1 })
      writer.writeBits(2 ** offset - 1, offset)
      sender.writeUpdate(writer, 'owner')
      writer.writeBits(0x1235, 13)
      const reader = new BitReader(writer.toBytes())
      expect(reader.readBits(offset)).toBe(2 ** offset - 1)
      const applied = valueOf(receiver.read(reader, () => reader.readBits(13)))
      expect(applied.extra).toBe(0x1235)
      expect(Object.keys(applied.update)).toEqual(due.map(({ key }) => key))
      expect(applied.changed).toEqual(changed.map(({ key }) => key))
    }
  })
  fc.assert(property, runs(30))
})

test("a hidden value never affects another's bytes", () => {
  const property = fc.property(scenarios, fc.constantFrom(...RECIPIENTS), (scenario, recipient) => {
    const { definition, valueAt } = setUp(scenario)
    const bytesOf = (shifts: (target: Target) => boolean) => {
      const sender = createSender(definition)
      return Array.from({ length: TICKS }, (_, tick) => [
        RECIPIENTS.map((each) => sender.initialSync(valueAt((tick + 1) % TICKS, shifts), each))[
          RECIPIENTS.indexOf(recipient)
        ],
        sender.update(valueAt(tick, shifts))[recipient],
      ])
    }
    expect(bytesOf((target) => !sees(recipient, target))).toEqual(bytesOf(() => false))
  })
  fc.assert(property, runs(25))
})

test('a damaged update is applied whole, or leaves the state as it was', () => {
  const property = fc.property(scenarios, fc.nat(), fc.boolean(), (scenario, place, cuts) => {
    const { definition, valueAt } = setUp(scenario)
    const sender = createSender(definition)
    const into = {}
    const receiver = createReceiver(definition, { into, maxItems: 128, version: Infinity })
    valueOf(receiver.apply(sender.initialSync(valueAt(0), 'owner')))
    const before = { ...into }
    const bytes = sender.initialSync(valueAt(1), 'owner')
    if (!cuts) bytes[(place >> 3) % bytes.length]! ^= 1 << (place & 7)
    const result = receiver.apply(cuts ? bytes.subarray(0, place % (bytes.length || 1)) : bytes)
    expect(into).toEqual({ ...before, ...(result._tag === 'Right' && result.right.update) })
  })
  fc.assert(property, runs(30))
})

test('the generated receiver agrees with the exact one, and takes each good update after the first', () => {
  const isCompiled = activeBackend() === 'compiler'
  const property = fc.property(scenarios, fc.boolean(), fc.nat(), (scenario, inPlace, place) => {
    const { definition, valueAt } = setUp(scenario)
    const sender = createSender(definition)
    const create = () => createReceiver(definition, { into: inPlace ? {} : undefined, version: Infinity })
    const [fast, exact] = [create(), create()]
    let accepted = 0
    const onBoth = (use: (receiver: typeof fast) => unknown) => {
      const result = use(fast)
      deepStrictEqual(
        result,
        interpreting(() => use(exact)),
      )
      deepStrictEqual(fast.state, exact.state)
      if ((result as { _tag?: string })._tag === 'Right') accepted++
    }
    onBoth((receiver) => receiver.apply(sender.initialSync(valueAt(0), 'owner')))
    for (let tick = 0; tick < TICKS; tick++) {
      const recipient = tick < 3 ? 'owner' : 'others'
      if (tick === 3) onBoth((receiver) => receiver.setRecipient(recipient))
      const bytes = sender.update(valueAt(tick))[recipient] ?? sender.initialSync(valueAt(tick), recipient)
      const damaged = bytes.slice()
      damaged[(place >> 3) % bytes.length]! ^= 1 << ((place + tick) & 7)
      for (const input of [bytes.subarray(0, place % (bytes.length || 1)), damaged, bytes, bytes])
        onBoth((receiver) => (tick % 2 ? receiver.apply(input) : receiver.read(new BitReader(input))))
      // The two paths must also understand what the other has held.
      expect(valueOf(interpreting(() => fast.apply(bytes))).changed).toEqual([])
    }
    const commits = [fast, exact].map((receiver) => (receiver as unknown as Replica).commits)
    expect(commits).toEqual([isCompiled ? accepted - 1 : 0, 0])
    expect(accepted).toBeGreaterThan(2 * TICKS)
  })
  fc.assert(property, runs(40))
})

test('a change below the quantization step sends nothing', () => {
  const noise = fc.double({ min: -0.49, max: 0.49, noNaN: true })
  const steps = fc.constantFrom(0.001, 0.01, 0.25, 3)
  const property = fc.property(steps, fc.integer({ min: -99, max: 99 }), noise, noise, (step, code, a, b) => {
    const sender = createSender(component({ x: onChange(quantized({ min: -512, max: 512, step })) }))
    sender.update({ x: (code + a) * step })
    expect(sender.capture({ x: (code + b) * step })).toBe(false)
    expect(sender.capture({ x: (code + 1 + b) * step })).toBe(true)
  })
  fc.assert(property, runs(100))
})
