// A user's test, which jest.test.mjs runs under each setup of Jest. There, Node's own values are from another realm.
import { readFileSync } from 'node:fs'
import { inflateSync } from 'node:zlib'
import { expect, test } from '@jest/globals'
import { activeBackend, bytes, CodecError, imap, string, struct, u16, u8 } from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { formatTrace, trace } from 'bitloom/inspect'
import { fromJson, toJson } from 'bitloom/json'
import { component, createClient, createServer, onChange, protocol } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { simulatedNetwork } from 'bitloom/testing/network'

const Chat = struct({ id: u16, text: string() })

test('long text goes there and back, compiled', () => {
  const chat = { id: 258, text: 'é😀'.repeat(50) }
  expect(Chat.decodeOrThrow(Chat.encode(chat))).toStrictEqual(chat)
  expect(() => Chat.encode({ ...chat, id: -1 })).toThrow(CodecError)
  expect(activeBackend()).toBe('compiler')
})

test("Node's buffers and errors are understood", () => {
  const file = readFileSync('package.json')
  expect([...bytes().decodeOrThrow(bytes().encode(file))]).toEqual([...file])
  const inflated = bytes().pipe(
    imap(
      (stored) => inflateSync(stored),
      (plain) => plain,
    ),
  )
  expect(inflated.decode(Buffer.from([2, 7, 7]))).toMatchObject({
    left: { message: 'incorrect header check' },
  })
  expect(gvas({ maps: { Doors: { key: 'Guid' } } }).decode(file)._tag).toBe('Left')
})

test("Node's buffers are traced, and go through JSON", () => {
  expect(formatTrace(trace(Chat, Buffer.from([2, 1, 2, 104, 105])))).toContain('"hi"')
  const json = toJson(bytes(), Buffer.from([1, 2]))
  expect(fromJson(bytes(), json)).toEqual({ _tag: 'Right', right: Uint8Array.of(1, 2) })
})

test('the laws hold', () => checkLaws(Chat, { runs: 20, seed: 1 }))

test('a world crosses a simulated network', () => {
  const Game = protocol({ components: { player: component({ health: onChange(u8) }) } })
  const server = createServer(Game)
  const id = server.spawn('player', { health: 7 })
  const link = server.connect('ann', { transport: 'unreliable' })
  const client = createClient(Game, { transport: 'unreliable' })
  const channel = simulatedNetwork().channel()
  server.tick()
  for (let packet; (packet = link.nextPacket());) channel.send(Buffer.from(packet))
  for (const packet of channel.receive()) client.receive(packet)
  expect(client.entities.get(id)?.state).toEqual({ health: 7 })
})
