import { expect, test, vi } from 'vitest'
import { fromHex, toHex, valueOf } from '../support/bytes.js'

test("another installed copy's components, cursors and Unresolved work", async () => {
  vi.resetModules()
  const [theirs, theirReplication] = [await import('bitloom'), await import('bitloom/replication')]
  vi.resetModules()
  const ours = await import('bitloom/replication')
  const Turret = theirReplication.component({
    range: theirs.half,
    target: theirReplication.reference(theirs.u8),
  })
  const value = { range: 1, target: new ours.Unresolved(7) }
  const [sender, receiver] = [ours.createSender(Turret), ours.createReceiver(Turret)]
  const writer = new theirs.BitWriter()
  sender.writeInitialSync(writer, value, 'owner')
  expect(toHex(writer.toBytes())).toBe('02 00 3c 07')
  for (let times = 0; times < 2; times++) {
    const { state, missing } = valueOf(receiver.read(new theirs.BitReader(writer.toBytes())))
    expect(missing).toEqual([7])
    expect(state.target).toBeInstanceOf(ours.Unresolved)
  }
  expect(valueOf(ours.decodeWithReferences(Turret.codec, fromHex('00 3c 07'))).missing).toEqual([7])
  expect({ id: 7 } instanceof ours.Unresolved).toBe(false)
})
