import { addComponent, addEntity, observe, onAdd, query, removeComponent, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { connected, recipes } from './page.js'

function worlds() {
  const game = connected()
  const [simulated, shown] = [recipes.createGameWorld(), recipes.createGameWorld()]
  const source = recipes.replicateWorld(simulated, game.server)
  const mirror = recipes.mirrorWorld(shown, game.client)
  function add(x: number, health: number) {
    const eid = addEntity(simulated)
    addComponent(simulated, eid, simulated.Position)
    addComponent(simulated, eid, simulated.Health)
    simulated.Position.x[eid] = x
    simulated.Position.y[eid] = -x
    simulated.Health[eid] = health
    return eid
  }
  function step() {
    source.publish()
    game.step()
    const { Position, Health } = shown
    return Array.from(query(shown, [Position, Health]), (eid) => [
      Position.x[eid],
      Position.y[eid],
      Health[eid],
    ]).sort()
  }
  return { ...game, simulated, shown, source, mirror, add, step }
}

test('spawns, changes and removals reach the other world', () => {
  const { simulated, shown, add, step } = worlds()
  const added: number[] = []
  observe(shown, onAdd(shown.Position, shown.Health), (eid) => added.push(shown.Health[eid]))
  const [first, second] = [add(1, 10), add(2, 20)]
  expect(step()).toEqual([
    [1, -1, 10],
    [2, -2, 20],
  ])
  expect(added.sort()).toEqual([10, 20])
  simulated.Position.x[second] = 2.3
  removeEntity(simulated, first)
  expect(step()).toEqual([[2.25, -2, 20]])
  removeComponent(simulated, second, simulated.Health)
  expect(step()).toEqual([])
})

test('an eid that is reused within a tick is a new entity, with no owner', () => {
  const { client, simulated, source, mirror, add, step } = worlds()
  const eid = add(1, 10)
  step()
  const id = source.idOf(eid)
  addComponent(simulated, eid, simulated.Owner)
  simulated.Owner[eid] = 'alice'
  step()
  expect(client.entities.get(id)?.owned).toBe(true)
  removeEntity(simulated, eid)
  removeEntity(simulated, add(9, 90))
  expect(add(2, 20)).toBe(eid)
  expect(step()).toEqual([[2, -2, 20]])
  expect([...client.entities.values()].map(({ id, owned }) => [id, owned])).toEqual([[id + 1, false]])
  expect(mirror.eidOf(id)).toBeUndefined()
  removeEntity(simulated, eid)
  expect(step()).toEqual([])
})

test('hiding and reconnecting leave no strays, and a stopped mirror stays as it is', () => {
  const { server, connect, source, mirror, add, step } = worlds()
  const [eid] = [add(1, 10), add(2, 20)]
  step()
  server.links.get('alice')!.hide(source.idOf(eid))
  expect(step()).toEqual([[2, -2, 20]])
  connect()
  expect(step()).toHaveLength(2)
  mirror.stop()
  add(3, 30)
  expect(step()).toHaveLength(2)
})
