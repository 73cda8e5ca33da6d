import { describe, expect, it } from 'vitest'
import { Failures, Listeners } from '../../src/replication/connection/listeners.js'
import { itemsWalked } from '../support/items-walked.js'

function setUp() {
  const listeners = new Listeners<number>()
  const heard: string[] = []
  const add = (listener: () => unknown) => listeners.add(listener, 'test')
  const hear = (name: string) => () => heard.push(name)
  const call = () => listeners.call(new Failures(), 0)
  const heardInCall = () => (call(), heard.splice(0).join(''))
  return { listeners, add, hear, call, heardInCall }
}

describe('a list of listeners', () => {
  it('calls a function once for each time that it was added, in order', () => {
    const { listeners, add, hear, heardInCall } = setUp()
    const twice = hear('a')
    const [first, second, third] = [add(twice), add(hear('b')), add(twice)]
    expect(heardInCall()).toBe('aba')
    first()
    first()
    expect(heardInCall()).toBe('ba')
    second()
    expect(listeners.isEmpty).toBe(false)
    third()
    expect(listeners.isEmpty).toBe(true)
    expect(heardInCall()).toBe('')
  })

  it('lets a change during a call affect only later calls', () => {
    const { add, hear, heardInCall } = setUp()
    const stopChanging = add(() => [stopChanging(), stopOld(), add(hear('c'))])
    const stopOld = add(hear('a'))
    add(hear('b'))
    expect([heardInCall(), heardInCall()]).toEqual(['ab', 'bc'])
  })

  it('shows a change to a nested call, but not to the call around it', () => {
    const { add, hear, call, heardInCall } = setUp()
    const stopChanging = add(() => [stopChanging(), stopOld(), add(hear('b')), call()])
    const stopOld = add(hear('a'))
    expect([heardInCall(), heardInCall()]).toEqual(['ba', 'b'])
  })

  it('takes linear work to add listeners, and to have each remove itself', () => {
    const { listeners, add, call } = setUp()
    const walked = itemsWalked(() => {
      for (let count = 0; count < 1000; count++) {
        const stop = add(() => stop())
      }
      call()
    })
    expect(listeners.isEmpty).toBe(true)
    expect(walked).toBeLessThan(5 * 1000)
  })

  it('copies nothing for a call while it stays the same', () => {
    const { add, call } = setUp()
    for (let count = 0; count < 1000; count++) add(() => {})
    call()
    // One walk of the listeners, and one argument for each.
    expect(itemsWalked(call)).toBeLessThanOrEqual(2 * 1000)
  })
})
