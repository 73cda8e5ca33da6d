import { f32, i8, u8 } from 'bitloom'
import { component, inputs, nonOwner, predicted, protocol } from 'bitloom/replication'
import { checkDeterminism } from 'bitloom/testing'
import { describe, expect, it } from 'vitest'
import { movement } from './game.js'

const Game = protocol({
  components: { walker: component({ x: f32, fuel: u8, disguise: nonOwner(u8) }) },
  toServer: { walk: inputs(i8) },
})
type Walker = { x: number; fuel: number; disguise: number; mass?: number }
const check = (step: (state: Walker, by: number) => unknown) => () =>
  checkDeterminism(predicted(Game, { type: 'walker', input: 'walk', fields: ['x'], step }))

describe('checkDeterminism', () => {
  it('passes a step that depends on its arguments alone, and puts the clocks back', () => {
    const clocks = [Date.now, performance.now]
    checkDeterminism(movement)
    expect(check((state, by) => (state.x += state.fuel > 0 ? by : 0))).not.toThrow()
    expect([Date.now, performance.now]).toEqual(clocks)
  })

  let calls = 0
  let last = 0
  it.each<[string, (state: Walker, by: number) => unknown, string]>([
    ['chance', (state) => (state.x = Math.random()), 'is not deterministic: x was'],
    ['the date', (state) => (state.x = Date.now()), 'is not deterministic'],
    ['a timer', (state) => (state.x = performance.now() > 1e6 ? 1 : 0), 'is not deterministic'],
    ['a count of calls', (state) => (state.x = calls++), 'is not deterministic'],
    ['the input before', (state, by) => ([state.x, last] = [last, by]), 'is not deterministic'],
    ["a property of the server's own", (state) => (state.x = state.mass ?? 1), 'reads mass'],
    ['a field that the owner lacks', (state) => (state.x = state.disguise), 'reads disguise'],
    ['a field that is not listed', (state) => state.fuel++, 'changes fuel, which is not in its fields'],
    ['nothing but an exception', () => expect.fail('broken'), 'always throws'],
  ])('catches %s', (_, step, problem) => {
    expect(check(step)).toThrow(`checkDeterminism: step ${problem}`)
  })
})
