import { Window } from 'happy-dom'
import { act, createElement, StrictMode } from 'react'
import { afterAll, afterEach, expect, test, vi } from 'vitest'
import { connected, recipes } from './page.js'

const window = new Window()
vi.stubGlobal('window', window)
vi.stubGlobal('document', window.document)
vi.stubGlobal('navigator', window.navigator)
vi.stubGlobal('IS_REACT_ACT_ENVIRONMENT', true)
const { createRoot } = await import('react-dom/client')
// React warns of a snapshot that is not stable.
const warnings = vi.spyOn(console, 'error')
afterEach(() => expect(warnings).not.toHaveBeenCalled())
afterAll(() => window.happyDOM.close())

function mounted() {
  const game = connected()
  const states = [10, 20].map((health) => ({ x: 0, y: 0, health }))
  for (const state of states) game.server.spawn('unit', state)
  game.step()
  const store = recipes.createEntityStore(game.client, 'unit')
  const subscribed: unknown[] = []
  const heard: unknown[] = []
  const units = {
    ...store,
    subscribe(key: unknown, listener: () => void) {
      const stop = store.subscribe(key, () => (heard.push(key), listener()))
      subscribed.push(key)
      return () => (subscribed.splice(subscribed.indexOf(key), 1), stop())
    },
  }
  const container = window.document.createElement('div')
  const root = createRoot(container as unknown as Element)
  const rows = () => [...container.querySelectorAll('li')].map((row) => row.textContent)
  return { ...game, states, units, subscribed, heard, root, rows, step: () => act(game.step) }
}

test('the list follows changes, spawns, removals and a reconnect, in strict mode', () => {
  const { server, connect, states, units, root, rows, step } = mounted()
  act(() => root.render(createElement(StrictMode, null, createElement(recipes.UnitList, { units }))))
  expect(rows()).toEqual(['1: 10', '2: 20'])
  states[0]!.health = 11
  server.despawn(2)
  server.spawn('unit', { x: 0, y: 0, health: 30 })
  step()
  expect(rows()).toEqual(['1: 11', '3: 30'])
  const ids = units.getIds()
  connect()
  states[0]!.health = 12
  step()
  expect(rows()).toEqual(['1: 12', '3: 30'])
  expect(units.getIds()).toBe(ids)
})

test('a component renders only when its entity or the list changes', () => {
  const { server, states, units, root, step } = mounted()
  const renders: unknown[] = []
  const Row = ({ id }: { id: number }) => (recipes.useEntity(units, id), renders.push(id), null)
  const Count = () => (recipes.useEntityIds(units), renders.push('ids'), null)
  act(() =>
    root.render([
      createElement(Count, { key: 0 }),
      ...[1, 2, 3].map((id) => createElement(Row, { key: id, id })),
    ]),
  )
  const rendersOf = (change: () => unknown) => {
    renders.length = 0
    change()
    step()
    return renders
  }
  expect(rendersOf(() => {})).toEqual([])
  expect(rendersOf(() => states[1]!.health++)).toEqual([2])
  expect(rendersOf(() => server.setOwner(1, 'alice'))).toEqual([1])
  expect(rendersOf(() => server.spawn('unit', { x: 0, y: 0, health: 1 }))).toEqual(['ids', 3])
  expect(rendersOf(() => server.links.get('alice')!.hide(1))).toEqual(['ids', 1])
})

test('a snapshot is stable, and an old one keeps its values', () => {
  const { states, units, step } = mounted()
  const [first, second] = [units.get(1), units.get(2)]
  states[0]!.health = 11
  step()
  expect([first.state.health, units.get(1).state.health]).toEqual([10, 11])
  expect(units.get(2)).toBe(second)
})

test('components unsubscribe, and a disposed store stops listening', () => {
  const { server, states, units, subscribed, heard, root, step } = mounted()
  act(() => root.render(createElement(recipes.UnitList, { units })))
  expect(subscribed.toSorted()).toEqual([1, 2, 'ids'])
  server.despawn(2)
  step()
  expect(subscribed.toSorted()).toEqual([1, 'ids'])
  act(() => root.unmount())
  heard.length = 0
  states[0]!.health = 11
  step()
  expect([subscribed, heard]).toEqual([[], []])
  units.dispose()
  states[0]!.health = 12
  step()
  expect(units.get(1).state.health).toBe(11)
})
