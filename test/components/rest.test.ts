import { bind, bool, bytes, custom, extend, struct, u8, type Codec } from 'bitloom'
import { component, createReceiver, createSender, nonOwner, ownerOnly } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { valueOf } from '../support/bytes.js'

const rest = bytes({ length: 'rest' })
const data = Uint8Array.of(1, 2)
const byHand = (bits?: number) =>
  custom<Uint8Array>({
    minBits: bits,
    maxBits: bits,
    write: (writer, value) => writer.write(rest, value),
    read: (reader) => reader.read(rest),
  })
const bound = struct({ kind: u8 }).pipe(bind('data', ({ kind }) => (kind === 0 ? rest : bytes())))
const refusal = expect.objectContaining({ code: 'invalid_value', path: ['body'] })

describe.each([
  ['bind', bound, { kind: 0, data }],
  ['custom', byHand(), data],
  ['a custom codec of fixed size', byHand(16), data],
] as [string, Codec<unknown>, unknown][])("a 'rest' chosen by %s", (_, codec, body) => {
  test('is refused before another field', () => {
    const sender = createSender(component({ body: codec, after: u8 }))
    expect(() => sender.update({ body, after: 3 })).toThrow(refusal)
    expect(() => sender.initialSync({ body, after: 3 }, 'owner')).toThrow(refusal)
  })

  test('arrives if it is the last that its recipient gets', () => {
    const Packet = component({ first: bool, body: ownerOnly(codec), after: nonOwner(u8) })
    const [sender, receiver] = [createSender(Packet), createReceiver(Packet)]
    for (const first of [true, false]) {
      const { owner } = sender.update({ first, body, after: 3 })
      expect(valueOf(receiver.apply(owner!)).state).toEqual({ first, body })
    }
  })
})

test("a bit after a 'rest' in the last field is refused, since padding makes it a byte", () => {
  const sender = createSender(component({ body: bound.pipe(extend({ flag: bool })) }))
  expect(() => sender.update({ body: { kind: 0, data, flag: true } })).toThrow(refusal)
})

test("a bind that chooses no 'rest' may stand anywhere", () => {
  const Packet = component({ body: bound, after: u8 })
  const value = { body: { kind: 1, data }, after: 3 }
  expect(valueOf(createReceiver(Packet).apply(createSender(Packet).update(value).owner!)).state).toEqual(
    value,
  )
})
