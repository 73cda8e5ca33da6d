import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, CloseCode, type Room } from '@colyseus/sdk'
import { play, type Player } from '../player.ts'
import { HEIGHT, WIDTH } from '../protocol.ts'
import { startRedis, startServer, stopAll } from './processes.ts'

const limit = { timeout: 60_000 }
const rooms: Room[] = []

async function cleanUp() {
  for (const room of rooms.splice(0)) room.reconnection.enabled = false
  await stopAll()
}

const sdk = (address: string) => new Client(`http://${address}`)
const hostOf = ({ room }: Player) => new URL(room.connection.url!).host

async function enter(joining: Promise<Room>, lateByMs = 0) {
  const room = await joining
  rooms.push(room)
  if (lateByMs) await sleep(lateByMs)
  const player = play(room)
  await eventually(() => own(player))
  return player
}

const join = (address: string) => enter(sdk(address).joinOrCreate('coins'))

async function eventually(check: () => unknown) {
  for (const deadline = Date.now() + 10_000; ; await sleep(20)) {
    try {
      return check()
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
  }
}

function own({ world }: Player) {
  const owned = [...world.entities.values()].filter((entity) => entity.owned)
  assert.equal(owned.length, 1)
  assert(owned[0]?.type === 'player')
  return { id: owned[0].id, ...owned[0].state }
}

/** All that every client may see. */
const shared = ({ world }: Player) =>
  new Map([...world.entities].map(([id, { type, state }]) => [id, { type, ...state, steps: undefined }]))

/** Moves each player of a room, and waits until all see each other where those moves lead. */
async function walkAndConverge(players: Player[], cells = 3) {
  const goals = players.map((player) => {
    const { id, x, y, steps } = own(player)
    for (let cell = 0; cell < cells; cell++) {
      assert(player.world.send('move', 'right') && player.world.send('move', 'down'))
    }
    return { id, x: (x + cells) % WIDTH, y: (y + cells) % HEIGHT, steps: steps! + 2 * cells }
  })
  await eventually(() =>
    players.forEach((player, index) => {
      const { id, x, y, steps } = own(player)
      assert.deepEqual({ id, x, y, steps }, goals[index])
      assert.equal(player.world.entities.size, players.length + 1)
      assert.deepEqual(shared(player), shared(players[0]!))
    }),
  )
}

/** Closes the socket without leaving, and waits for the SDK to reconnect. */
async function dropAndReturn(player: Player, rival: Player) {
  const before = own(player)
  const removals: string[] = []
  const seenByRival: string[] = []
  player.world.onRemove('player', (_, reason) => removals.push(reason))
  rival.world.onRemove('player', (_, reason) => seenByRival.push(reason))
  player.room.connection.close()
  await eventually(() => assert.deepEqual(removals, ['reconnected', 'reconnected']))
  await eventually(() => assert.deepEqual(own(player), before))
  await walkAndConverge([player, rival])
  assert.deepEqual(seenByRival, [])
}

test('one process, with no Redis', limit, async (t) => {
  t.after(cleanUp)
  const address = await startServer()
  const [alice, bob] = [await join(address), await join(address)]

  await t.test('two players converge', () => walkAndConverge([alice, bob]))
  await t.test('a message larger than maxPayload arrives', async () => {
    const speech = 'Good game. '.repeat(2000)
    const heard: string[] = []
    bob.world.onMessage('said', (text) => heard.push(text))
    alice.world.send('say', speech)
    await eventually(() => assert(heard.join() === speech))
  })
  await t.test('a dropped player keeps its entity', () => dropAndReturn(alice, bob))
  await t.test('a bad packet ends that player alone', async () => {
    bob.room.sendBytes(127, new Uint8Array(0))
    assert.equal((await bob.ended).code, CloseCode.WITH_ERROR)
    await walkAndConverge([alice])
  })
  await t.test('a client that attaches late catches up, and goes when it leaves', async () => {
    const carol = await enter(sdk(address).joinById(alice.room.roomId), 300)
    await walkAndConverge([alice, carol])
    await carol.room.leave()
    await walkAndConverge([alice])
  })
})

test('two processes that share a Redis', limit, async (t) => {
  t.after(cleanUp)
  const REDIS_URL = await startRedis()
  const addresses = [await startServer({ REDIS_URL }), await startServer({ REDIS_URL })]
  const pairs: [Player, Player][] = []
  const pairsOn = (address: string) => pairs.filter(([first]) => hostOf(first) === address)

  await t.test('rooms fill on both, whichever process a player asks', async () => {
    // Colyseus places a room by counts that may be a second old, so the split need not be even.
    while (addresses.some((address) => pairsOn(address).length < 2)) {
      assert(pairs.length < 20, 'one process gets no rooms')
      const turn = pairs.length % 2
      const [first, second] = [await join(addresses[turn]!), await join(addresses[1 - turn]!)]
      assert.equal(first.room.roomId, second.room.roomId)
      pairs.push([first, second])
    }
    assert.equal(new Set(pairs.map(([first]) => first.room.roomId)).size, pairs.length)
  })
  await t.test('every world converges', async () => {
    await Promise.all(pairs.map((pair, index) => walkAndConverge(pair, index + 1)))
  })
  await t.test('a dropped player keeps its entity, on either process', async () => {
    for (const address of addresses) await dropAndReturn(...pairsOn(address)[0]!)
  })
  await t.test('a restarted client gets its entity back by asking the other process', async () => {
    const [player, rival] = pairsOn(addresses[0]!)[1]!
    const before = own(player)
    player.room.reconnection.enabled = false
    await player.room.leave(false)
    const returned = await enter(sdk(addresses[1]!).reconnect(player.room.reconnectionToken))
    assert.equal(hostOf(returned), addresses[0])
    assert.deepEqual(own(returned), before)
    await walkAndConverge([returned, rival])
  })
})
