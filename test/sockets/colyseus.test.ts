import { attachColyseusClient, attachColyseusRoom, createClient, protocol } from 'bitloom/replication'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { Game, startGame, statesOf } from './game.js'

const [JOINING, JOINED, RECONNECTED, LEAVING] = [0, 1, 3, 4]
const reliable = { transport: 'reliable' } as const
const tooLarge = new Uint8Array(70_000)
const fail = () => {
  throw new Error('oops')
}

afterEach(() => void vi.restoreAllMocks())

/** A room of the SDK. `emit` fires its signals, and its message handlers by type. */
function sdkRoom() {
  const listeners = new Map()
  const on = (name) => (listener) => listeners.set(name, listener)
  return {
    connection: { isOpen: true, transport: { ws: { readyState: 1, bufferedAmount: 0 } } },
    reconnection: { isReconnecting: false },
    sendBytes: vi.fn(),
    leave: vi.fn(),
    onMessage: (type, listener) => on(type)(listener),
    onDrop: on('drop'),
    onReconnect: on('reconnect'),
    onLeave: on('leave'),
    emit: (name, ...values) => listeners.get(name)(...values),
  }
}

function startRoom(options = {}) {
  const game = startGame()
  const [closures, errors, players] = [[], [], []]
  const handlers = new Map()
  const links = attachColyseusRoom(
    { onMessageBytes: (type, listener) => handlers.set(type, listener) },
    { onClose: (closure) => closures.push(closure), onError: (error) => errors.push(error), ...options },
  )

  function seatFor(sessionId, room) {
    const seat = {
      sessionId,
      state: JOINED,
      ref: { bufferedAmount: 0 },
      sendBytes: vi.fn((type, bytes) => room.emit(type, bytes)),
      leave: vi.fn(),
    }
    room.sendBytes.mockImplementation((type, bytes) => handlers.get(type)(seat, bytes))
    const link = game.server.connect(sessionId, reliable)
    return { seat, link, served: links.attach(link, seat) }
  }

  function join(name, definition = Game) {
    const [room, client, ended] = [sdkRoom(), createClient(definition, reliable), []]
    const connection = attachColyseusClient(client, room, {
      onClose: (closure) => ended.push(closure),
      onError: (error) => errors.push(error),
      ...options,
    })
    players.push(connection)
    return { room, client, ended, connection, ...seatFor(name, room) }
  }

  function play(ticks = 3) {
    for (let tick = 0; tick < ticks; tick++) {
      game.walk()
      game.server.tick()
      links.flush()
      for (const connection of players) connection.flush()
    }
  }
  const expectInStep = ({ client, seat }) => expect(statesOf(client)).toEqual(game.viewOf(seat.sessionId))
  return { ...game, links, closures, errors, seatFor, join, play, expectInStep }
}

describe('both sides', () => {
  it.each([
    [undefined, 127],
    ['world', 'world'],
  ])('carry entities and messages with messageType %s', (messageType, sent) => {
    const { server, join, play, expectInStep, errors } = startRoom({ messageType })
    const [alice, bob] = [join('alice'), join('bob')]
    const counts = []
    server.onMessage('count', (count, link) => counts.push([link.name, count]))
    bob.client.send('count', 7)
    play()
    for (const player of [alice, bob]) expectInStep(player)
    expect([counts, errors]).toEqual([[['bob', 7]], []])
    expect([bob.seat.sendBytes.mock.calls[0][0], bob.room.sendBytes.mock.calls[0][0]]).toEqual([sent, sent])
  })

  it('report a listener that throws, and go on', () => {
    const { server, join, play, expectInStep, errors } = startRoom()
    const alice = join('alice')
    server.onMessage('count', fail)
    alice.client.onMessage('note', fail)
    play()
    alice.client.send('count', 1)
    alice.link.send('note', 'hello')
    play()
    expect(errors).toEqual([new Error('oops'), new Error('oops')])
    expectInStep(alice)
  })

  it.each([undefined, fail])('log an onClose that throws, where onError is %s', (onError) => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {})
    const alice = startRoom({ onClose: fail, onError }).join('alice')
    alice.served.close()
    alice.connection.close()
    expect(log).toHaveBeenCalledTimes(onError ? 4 : 2)
  })

  it('give up on a room that stays silent, while nothing can be sent', () => {
    const [room, causes, closures] = [sdkRoom(), [], []]
    const client = createClient(Game, { ...reliable, timeoutTicks: 10 })
    const connection = attachColyseusClient(client, room, { onClose: ({ reason }) => closures.push(reason) })
    client.onDisconnect((cause) => causes.push(cause))
    room.connection.transport.ws.bufferedAmount = 20_000
    for (let tick = 0; tick < 20; tick++) connection.flush()
    expect([causes, closures]).toEqual([['timeout'], ['the peer was silent for too long']])
  })

  it('send a packet again if sendBytes throws', () => {
    const { server, join, play, errors } = startRoom()
    const alice = join('alice')
    const heard = []
    server.onMessage('count', (count) => heard.push(count))
    alice.client.onMessage('note', (note) => heard.push(note))
    play()
    for (const end of [alice.seat, alice.room]) end.sendBytes.mockImplementationOnce(fail)
    alice.link.send('note', 'hello')
    alice.client.send('count', 1)
    play()
    expect([heard, errors.length]).toEqual([['hello', 1], 2])
  })

  it('refuse wrong arguments', () => {
    const { links, join } = startRoom()
    const { client, room, link, seat } = join('alice')
    expect(() => attachColyseusRoom(room)).toThrow('expected a room of a server')
    expect(() => attachColyseusClient(client, Promise.resolve(room))).toThrow('expected a room of the SDK')
    expect(() => attachColyseusClient(link, room)).toThrow('expected a bitloom client')
    expect(() => attachColyseusClient(client, room)).toThrow('already attached')
    expect(() => links.attach(seat, link)).toThrow('expected a link')
    expect(() => links.attach(link, room)).toThrow('expected a client of a room')
    expect(() => links.attach(link, seat)).toThrow('a link serves one connection')
    expect(() => startRoom({ messageType: '*' })).toThrow('messageType')
    expect(() => startRoom({ messageType: 0.5 })).toThrow('messageType')
    expect(() => startRoom({ maxBufferedBytes: -1 })).toThrow('maxBufferedBytes')
    expect(() => startRoom({ messagetype: 1 })).toThrow('did you mean')
  })
})

describe("the room's side", () => {
  it.each([
    ['joining', (seat, held) => (seat.state = held ? JOINING : JOINED)],
    ['congested', (seat, held) => (seat.ref = held ? { bufferedAmount: 16_385 } : {})],
  ])('sends nothing to a client that is %s, and then one packet', (_, hold) => {
    const { join, play, expectInStep } = startRoom()
    const alice = join('alice')
    hold(alice.seat, true)
    play(50)
    expect(alice.seat.sendBytes).not.toHaveBeenCalled()
    hold(alice.seat, false)
    play(1)
    expect(alice.seat.sendBytes).toHaveBeenCalledOnce()
    expectInStep(alice)
  })

  it('ends only the client that sent a bad packet', () => {
    const { server, join, play, expectInStep, closures, errors } = startRoom()
    const [alice, bob] = [join('alice'), join('bob')]
    play()
    bob.room.sendBytes(127, tooLarge)
    bob.room.sendBytes(127, tooLarge)
    play()
    expect(bob.seat.leave.mock.calls).toEqual([[4002, expect.any(String)]])
    expect(closures).toMatchObject([
      { cause: 'refused', code: 4002, sessionId: 'bob', issue: expect.any(Object) },
    ])
    expect([[...server.links.keys()], errors]).toEqual([['alice'], []])
    expectInStep(alice)
  })

  it.each([LEAVING, RECONNECTED])('closes the link of a client in state %i, but not its socket', (state) => {
    const { join, play, closures } = startRoom()
    const { seat, link } = join('alice')
    seat.state = state
    play()
    expect([link.closed, seat.leave.mock.calls]).toEqual([true, []])
    expect(closures).toEqual([{ cause: 'lost', reason: 'the client has left', sessionId: 'alice' }])
  })

  it('ends the seat of a closed link, and cuts a long reason', () => {
    const { join, play } = startRoom()
    const [alice, bob] = [join('alice'), join('bob')]
    alice.link.close()
    bob.served.close('é'.repeat(100))
    play()
    expect(alice.seat.leave.mock.calls).toEqual([[4000, 'the link was closed']])
    expect(bob.seat.leave.mock.calls).toEqual([[4000, 'é'.repeat(61)]])
  })

  it('keeps the seat of a client that is given a new link', () => {
    const { server, links, join, play, expectInStep } = startRoom()
    const alice = join('alice')
    play()
    links.attach(server.connect('alice', reliable), alice.seat)
    play()
    expect([alice.served.closed, alice.seat.leave.mock.calls]).toEqual([true, []])
    expectInStep(alice)
  })
})

describe("the SDK's side", () => {
  it('holds messages while it reconnects, and then follows the new link', () => {
    const { server, seatFor, join, play, expectInStep } = startRoom()
    const alice = join('alice')
    const counts = []
    server.onMessage('count', (count) => counts.push(count))
    play()
    alice.seat.state = RECONNECTED
    alice.room.emit('drop')
    alice.room.reconnection.isReconnecting = true
    alice.room.sendBytes.mockClear()
    alice.client.send('count', 9)
    play()
    expect(alice.room.sendBytes).not.toHaveBeenCalled()

    seatFor('alice', alice.room)
    alice.room.reconnection.isReconnecting = false
    alice.room.emit('reconnect')
    play()
    expectInStep(alice)
    expect([counts, alice.ended, alice.room.leave.mock.calls]).toEqual([[9], [], []])
  })

  it.each([
    ['congested', (room) => (room.connection.transport.ws.bufferedAmount = 16_385)],
    ['not open', (room) => (room.connection.isOpen = false)],
  ])('sends nothing while the socket is %s', (_, hold) => {
    const { join, play } = startRoom()
    const { room, client } = join('alice')
    play()
    hold(room)
    room.sendBytes.mockClear()
    client.send('count', 1)
    play()
    expect(room.sendBytes).not.toHaveBeenCalled()
  })

  it('leaves a room with another protocol', () => {
    const { join, play } = startRoom()
    const { room, ended } = join('alice', protocol({ components: Game.components }))
    play()
    expect(ended).toMatchObject([{ code: 4002, issue: { code: 'protocol_mismatch' } }])
    expect(room.leave).toHaveBeenCalledOnce()
  })

  it('reports the end once, also of a room that had ended before', () => {
    const { join, play } = startRoom()
    const [alice, bob] = [join('alice'), join('bob')]
    play()
    alice.room.emit('leave', 4001)
    alice.connection.close()
    bob.room.connection = { isOpen: false, transport: { ws: { readyState: 3 } } }
    play()
    expect([alice.ended, alice.client.connected]).toEqual([
      [{ cause: 'lost', code: 4001, reason: '' }],
      false,
    ])
    expect(bob.ended).toEqual([{ cause: 'lost', reason: 'the room was already left' }])
  })

  it('leaves after the reconnection, if it was closed during one', () => {
    const { room, connection } = startRoom().join('alice')
    room.reconnection.isReconnecting = true
    connection.close()
    expect(room.leave).not.toHaveBeenCalled()
    room.emit('reconnect')
    expect(room.leave).toHaveBeenCalledOnce()
  })

  it('leaves the old room for a new one, and ignores how the old one ends', () => {
    const { seatFor, join, play } = startRoom()
    const { client, room } = join('alice')
    const next = sdkRoom()
    const connection = attachColyseusClient(client, next)
    seatFor('alice', next)
    play()
    connection.flush()
    room.emit('drop')
    room.emit('leave', 4000)
    expect([room.leave.mock.calls.length, client.connected]).toEqual([1, true])
  })
})
