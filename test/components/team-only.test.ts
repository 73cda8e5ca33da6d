import { u8 } from 'bitloom'
import {
  component,
  createReceiver,
  createSender,
  onChange,
  ownerOnly,
  replicated,
  teamOnly,
  type ComponentState,
} from 'bitloom/replication'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { valueOf } from '../support/bytes.js'

describe('teamOnly', () => {
  const Unit = component({ x: u8, health: teamOnly(onChange(u8)) })

  it('is a target like the others', () => {
    expect(teamOnly(u8)).toEqual(replicated(u8, { target: 'teamOnly' }))
    expect(() => teamOnly(ownerOnly(u8))).toThrow('teamOnly')
    expect(Unit.restricted).toEqual(['health'])
    expectTypeOf<ComponentState<typeof Unit>['health']>().toEqualTypeOf<number | undefined>()
  })

  it('goes to the owner alone from a sender, which knows of no teams', () => {
    const { owner, others } = createSender(Unit).update({ x: 1, health: 9 })
    expect([owner, others]).toEqual([Uint8Array.of(3, 0, 0, 0, 1, 9), Uint8Array.of(1, 0, 0, 0, 1)])
    const receiver = createReceiver(Unit)
    expect(valueOf(receiver.apply(owner!)).state).toEqual({ x: 1, health: 9 })
    expect(receiver.setRecipient('others')).toEqual(['health'])
  })
})
