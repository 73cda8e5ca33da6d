import { array, half, imap, optional, struct, u16, u8, type Infer } from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  decodeWithReferences,
  delta,
  reference,
  referenceTable,
  resolveReferences,
  Unresolved,
} from 'bitloom/replication'
import { describe, expect, expectTypeOf, test } from 'vitest'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

interface Actor {
  name: string
}

const [orc, elf] = [{ name: 'orc' }, { name: 'elf' }]
const actor = reference<Actor>()
const Party = struct({ leader: reference<Actor>(u16), members: array(actor) })
const wire = '07 00 03 ac 02 07 ac 02'
const party = { leader: orc, members: [elf, orc, elf] }

function knowing(...known: Actor[]) {
  const references = referenceTable<Actor>()
  for (const each of known) references.add(each === orc ? 7 : 300, each)
  return { references }
}

test('an object travels as its id', () => {
  expect(toHex(Party.encode(party, knowing(orc, elf)))).toBe(wire)
  expect(Party.decodeOrThrow(fromHex(wire), knowing(orc, elf)).leader).toBe(orc)
  expectTypeOf<Infer<typeof actor>>().toEqualTypeOf<Actor | Unresolved>()
})

test('what has no id cannot be written', () => {
  expect(issueOf(Party.tryEncode(party, knowing(orc)))).toMatchObject({
    code: 'invalid_value',
    message: 'members[0]: the resolver has no id for this object',
  })
  expect(issueOf(Party.tryEncode(party)).message).toMatch('leader: writing a reference needs the option')
  expect(issueOf(actor.tryEncode(null as never, knowing())).code).toBe('wrong_type')
  expect(() => reference(half)).toThrow('reference: ids cannot be rounded')
})

test('an unknown id is kept, and is written back as it came', () => {
  const value = Party.decodeOrThrow(fromHex(wire))
  expect(value.leader).toStrictEqual(new Unresolved(7))
  expect(toHex(Party.encode(value))).toBe(wire)
})

test('decoding says which ids are missing, and is completed later', () => {
  const options = knowing()
  const bytes = Buffer.from(fromHex(wire))
  const first = valueOf(decodeWithReferences(Party, bytes, options))
  expect(first).toMatchObject({ complete: false, missing: [7, 300] })
  bytes.fill(0)
  options.references.add(300, elf)
  const second = valueOf(first.retry())
  expect(second).toMatchObject({ complete: false, missing: [7], value: { members: [elf, { id: 7 }, elf] } })
  options.references.add(7, orc)
  const third = valueOf(second.retry())
  expect(third).toMatchObject({ complete: true, missing: [], value: party })
  expect(valueOf(third.retry())).toBe(third)
})

test('bad bytes, and a resolver that throws, are a Left', () => {
  expect(issueOf(decodeWithReferences(Party, fromHex('07'))).code).toBe('truncated')
  const references = { resolve: () => expect.fail('no level is loaded') }
  expect(issueOf(decodeWithReferences(Party, fromHex(wire), { references })).message).toBe(
    'leader: no level is loaded',
  )
})

test('a table refuses an id that is in use, and a deleted object arrives unresolved', () => {
  const options = knowing(orc)
  expect(() => options.references.add(7, elf)).toThrow('add: the id 7 is in use')
  expect(options.references.delete(7)).toBe(true)
  expect(actor.decodeOrThrow(actor.encode(orc, options), options)).toStrictEqual(new Unresolved(7))
})

describe('in a delta', () => {
  test('an unresolved baseline will do, and the result can be completed', () => {
    const same = <T>(value: T) => value
    for (const codec of [Party, Party.pipe(imap(same, same))]) {
      const { diff, patch } = delta(codec)
      const client = knowing(orc)
      const bytes = diff(party, { ...party, leader: elf }, knowing(orc, elf))
      const patched = valueOf(patch(codec.decodeOrThrow(fromHex(wire), client), bytes, client))
      expect(valueOf(resolveReferences(codec, patched, client)).missing).toEqual([300])
      client.references.add(300, elf)
      expect(valueOf(resolveReferences(codec, patched, client)).value).toEqual({ ...party, leader: elf })
    }
  })

  test('a baseline may point to an object that has lost its id', () => {
    const { diff, patch } = delta(actor)
    expect(valueOf(patch(orc, diff(orc, elf, knowing(elf)), knowing(elf)))).toBe(elf)
  })
})

describe('in a component', () => {
  const Hunter = component(
    { health: u8, prey: optional(actor), pack: array(actor) },
    { condition: 'onChange' },
  )

  function connected() {
    const client = knowing()
    const sender = createSender(Hunter, knowing(orc, elf))
    const receiver = createReceiver(Hunter, client)
    const send = (value: Infer<typeof Hunter.codec>) => valueOf(receiver.apply(sender.update(value).others!))
    return { ...client, receiver, send }
  }

  test('a reference resolves with no further update', () => {
    const { references, receiver, send } = connected()
    expect(send({ health: 1, prey: orc, pack: [orc, elf] }).missing).toEqual([7, 300])
    expect(send({ health: 2, prey: orc, pack: [orc, elf] }).missing).toEqual([7, 300])
    expect(valueOf(receiver.resolve())).toBeUndefined()
    references.add(300, elf)
    expect(valueOf(receiver.resolve())).toMatchObject({ changed: ['pack'], missing: [7] })
    references.add(7, orc)
    expect(valueOf(receiver.resolve())).toMatchObject({ changed: ['prey', 'pack'], missing: [] })
    expect(receiver.state).toEqual({ health: 2, prey: orc, pack: [orc, elf] })
  })

  test('a reference that was replaced meanwhile does not come back', () => {
    const { references, receiver, send } = connected()
    send({ health: 1, prey: orc, pack: [] })
    expect(send({ health: 1, pack: [] }).missing).toEqual([])
    references.add(7, orc)
    expect(valueOf(receiver.resolve())).toBeUndefined()
  })

  test('two objects that point to each other resolve', () => {
    const references = referenceTable()
    const Pal = component({ friend: reference(u8) })
    const [a, b] = [{}, {}].map((into) => createReceiver(Pal, { into: into as never, references }))
    valueOf(a!.apply(fromHex('01 02')))
    references.add(1, a!.state!)
    valueOf(b!.apply(fromHex('01 01')))
    references.add(2, b!.state!)
    valueOf(a!.resolve())
    expect(a!.state!.friend).toBe(b!.state)
    expect(b!.state!.friend).toBe(a!.state)
  })
})

test('a deleted object does not pass for the next one with its id', () => {
  const { references } = knowing(orc)
  references.delete(7)
  expect(toHex(actor.encode(orc, { references }))).toBe('07')
  references.add(7, elf)
  expect(issueOf(actor.tryEncode(orc, { references })).message).toBe('the resolver has no id for this object')
})

test('options that are no object are refused', () => {
  expect(() => resolveReferences(u8, 1, undefined as never)).toThrow('resolveReferences: expected an object')
  expect(() => decodeWithReferences(u8, fromHex('01'), null as never)).toThrow(
    'decodeWithReferences: expected',
  )
})
