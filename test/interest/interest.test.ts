import { createClient, createInterest, createServer, type InterestOptions } from 'bitloom/replication'
import { expect, test } from 'vitest'
import { Game, position, thing } from './game.js'

function rig(options: Partial<InterestOptions<typeof Game>> = {}) {
  const server = createServer(Game)
  const camera = { x: 0, y: 0, radius: 100 }
  const interest = createInterest(server, { position, view: () => camera, ...options })
  const link = server.connect('alice', { transport: 'reliable', visible: 'none' })
  const seen = () => [...server.entities.keys()].filter((id) => link.sees(id))
  return { server, camera, interest, link, seen }
}

test('an entity that dithers on either border does not flicker', () => {
  const { server, interest, link } = rig()
  const state = thing(0)
  const id = server.spawn('ship', state)
  const seenAt = (x: number) => ((state.x = x), interest.update(), +link.sees(id))
  expect([101, 100, 101, 99, 110, 111, 109, 111, 101].map(seenAt).join('')).toBe('011110000')
})

test('a new entity in a reused slot inherits neither the margin nor the position', () => {
  const { server, interest, seen } = rig()
  const ids = [0, 0, 0].map((x) => server.spawn('ship', thing(x)))
  interest.update()
  ids.forEach(server.despawn)
  for (let tick = 0; tick < 40; tick++) server.tick()
  server.spawn('ship', thing(105))
  server.spawn('ship', thing(NaN))
  server.spawn('ship', thing(5))
  expect(interest.update).toThrow('ship 5')
  expect(seen()).toEqual([6])
})

test('an entity at the radius is found though the edge of the search rounds into the next cell', () => {
  const { server, camera, interest, seen } = rig({ margin: 0 })
  Object.assign(camera, { x: 3, radius: 3 })
  for (let count = 0; count < 300; count++) server.spawn('rock', thing(1000))
  const id = server.spawn('ship', thing(-1e-20))
  interest.update()
  expect(seen()).toEqual([id])
})

test.each([NaN, Infinity, undefined, '1'])(
  'a coordinate of %o keeps the last one, and the rest goes on',
  (bad) => {
    const { server, interest, seen } = rig()
    const state = thing(1)
    server.spawn('ship', state)
    interest.update()
    state.y = bad as number
    server.spawn('rock', thing(2))
    expect(interest.update).toThrow(
      'update: the position of ship 1 must have a finite x and y, got x: 1, y: ',
    )
    expect(seen()).toEqual([1, 2])
    state.y = 500
    interest.update()
    expect(seen()).toEqual([2])
  },
)

test.each([{ x: NaN }, { y: -Infinity }, { radius: -1 }, { radius: NaN }, { radius: '5' }])(
  'a view with %o keeps the last one',
  (bad) => {
    const { server, camera, interest, seen } = rig()
    interest.update()
    Object.assign(camera, bad)
    server.spawn('ship', thing(50))
    expect(interest.update).toThrow('update: the view of "alice" must have a finite x and y, and a radius')
    expect(seen()).toEqual([1])
  },
)

test('null is no position and no view', () => {
  expect(rig({ view: () => null as never }).interest.update).toThrow(/the view of "alice".*got null/)
  const { server, interest } = rig({ position: { ship: () => null as never } })
  server.spawn('ship', thing(0))
  expect(interest.update).toThrow(/the position of ship 1.*got null/)
})

test('the update after a filter has thrown catches up', () => {
  let isBroken = false
  const { server, interest, seen } = rig({ filter: () => (isBroken && interest.update(), true) })
  const open = server.connect('bob', { transport: 'reliable' })
  interest.update()
  const state = thing(0)
  server.spawn('ship', state)
  isBroken = true
  expect(interest.update).toThrow('update: position, view and filter must not call it')
  isBroken = false
  state.x = 500
  interest.update()
  expect([seen(), open.sees(1)]).toEqual([[], false])
})

test('the filter is asked once about each entity in range that the link does not own', () => {
  const asked: unknown[] = []
  const { server, camera, interest } = rig({
    view: () => [camera, camera],
    filter: (entity) => asked.push(entity) > 0,
  })
  server.spawn('ship', thing(0), { owner: 'alice' })
  server.spawn('ship', thing(500))
  const id = server.spawn('ship', thing(5))
  interest.update()
  expect(asked).toEqual([server.entities.get(id)])
})

test('a filter may despawn entities and close links', () => {
  const { server, interest, seen } = rig({
    filter: () => (server.despawn(2), server.links.get('bob')?.close(), true),
  })
  server.connect('bob', { transport: 'reliable' })
  for (const x of [1, 2, 3]) server.spawn('ship', thing(x))
  interest.update()
  expect(seen()).toEqual([1, 3])
})

test('priority is the radius over the distance, within 1 to 8', () => {
  const { server, interest } = rig()
  const ids = [0, 25, 50, 105].map((x) => server.spawn('ship', thing(x)))
  ids.push(server.spawn('ship', thing(900), { owner: 'alice' }), server.spawn('note', thing(0)), 99)
  interest.update()
  expect(ids.map(interest.priority('alice'))).toEqual([8, 4, 2, 1, 8, 1, 1])
  expect(interest.priority('nobody')(ids[0]!)).toBe(1)
})

test('under a budget, near entities are sent more often, and far ones still are', () => {
  const { server, interest } = rig()
  const link = server.connect('bob', {
    transport: 'reliable',
    visible: 'none',
    bytesPerTick: 100,
    priority: interest.priority('bob'),
  })
  const client = createClient(Game, { transport: 'reliable' })
  const states = Array.from({ length: 100 }, (_, index) => thing(index % 2 ? 90 : 10))
  for (const state of states) server.spawn('ship', state)
  const changes = { near: 0, far: 0 }
  client.onChange('ship', ({ state }) => changes[state.x < 50 ? 'near' : 'far']++)
  for (let tick = 0; tick < 300; tick++) {
    for (const state of states) state.y = Math.sin(tick)
    interest.update()
    server.tick()
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
  }
  expect(changes.far).toBeGreaterThan(50)
  expect(changes.near).toBeGreaterThan(4 * changes.far)
})

test.each([
  [{ position: undefined }, 'position must have a function for each type'],
  [{ position: { shp: () => undefined } }, '"shp"'],
  [{ position: { ship: 'position' } }, 'position.ship must be a function'],
  [{ view: undefined }, 'view must be a function'],
  [{ filter: true }, 'filter must be a function'],
  [{ margin: -1 }, 'margin must be a finite number of at least 0, got -1'],
  [{ margin: NaN }, 'got NaN'],
  [{ radius: 5 }, 'not "radius"'],
])('refuses the options %o', (options, message) => {
  expect(() => rig(options as never)).toThrow(message)
})

test('refuses what is no server, and no name', () => {
  expect(() => createInterest({} as never, { position: {}, view: () => [] })).toThrow('expected a server')
  const { interest, link } = rig()
  expect(() => interest.priority(link as never)).toThrow("priority: expected a link's name")
})
