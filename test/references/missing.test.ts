import { custom, ranged, struct, u8 } from 'bitloom'
import {
  component,
  createReceiver,
  decodeWithReferences,
  reference,
  referenceTable,
} from 'bitloom/replication'
import { expect, test } from 'vitest'
import { fromHex, issueOf, valueOf } from '../support/bytes.js'

const target = reference(u8)
const Aimed = struct({ target, range: ranged(0, 200) })

/** Tries an `Aimed`, and otherwise takes its two bytes as a number. */
const lenient = custom<unknown>({
  write: (writer) => writer.writeBits(0, 16),
  read(reader) {
    const tried = reader.tryRead(Aimed)
    return tried._tag === 'Right' ? tried.right : reader.readBits(16)
  },
})

test('the ids that a failed tryRead met are not missing', () => {
  const shape = { first: target, second: lenient, third: lenient }
  const wire = '01 02 ff 03 00'
  expect(valueOf(decodeWithReferences(struct(shape), fromHex(wire))).missing).toEqual([1, 3])
  const receiver = createReceiver(component(shape))
  for (let times = 0; times < 2; times++)
    expect(valueOf(receiver.apply(fromHex(`03 ${wire}`))).missing).toEqual([1, 3])
})

test('nor are those of a refused update', () => {
  const references = referenceTable()
  references.add(1, {})
  const receiver = createReceiver(component({ aimed: Aimed }), { references })
  for (let times = 0; times < 2; times++) {
    expect(issueOf(receiver.apply(fromHex('01 02 ff'))).path).toEqual(['aimed', 'range'])
    expect(valueOf(receiver.apply(fromHex('01 01 00'))).missing).toEqual([])
  }
})

test('a resolver built in by with is watched, as the root or as a part', () => {
  const references = referenceTable()
  const own = target.with({ references })
  const root = valueOf(decodeWithReferences(own, fromHex('07')))
  const part = valueOf(decodeWithReferences(struct({ own }), fromHex('07')))
  const receiver = createReceiver(component({ own }))
  const applied = valueOf(receiver.apply(fromHex('01 07')))
  expect([root.missing, part.missing, applied.missing]).toEqual([[7], [7], [7]])

  const orc = { name: 'orc' }
  references.add(7, orc)
  expect(valueOf(root.retry()).value).toBe(orc)
  expect(valueOf(part.retry()).value.own).toBe(orc)
  expect(valueOf(receiver.resolve())).toMatchObject({ state: { own: orc }, changed: ['own'], missing: [] })
})
