import { optional, padding, string, u8, type OptionalCodec } from 'bitloom'
import {
  component,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  replicated,
  type ComponentState,
  type ComponentUpdate,
  type ComponentValue,
} from 'bitloom/replication'
import { expect, expectTypeOf, test } from 'vitest'

const Player = component({
  name: initialOnly(string()),
  ammo: priority(9, onChange(ownerOnly(u8))),
  pose: replicated(u8, { target: 'nonOwner' }),
  aim: replicated(nonOwner(u8), { priority: 3 }),
  health: replicated(u8, { condition: 'onChange' }),
  target: onChange(optional(u8)),
  gap: padding(2),
  heading: u8,
})

test('the value has every field', () => {
  expectTypeOf<ComponentValue<typeof Player>>().toEqualTypeOf<{
    name: string
    ammo: number
    pose: number
    aim: number
    health: number
    target?: number
    heading: number
  }>()
  expectTypeOf(onChange(optional(u8)).codec).toEqualTypeOf<OptionalCodec<number>>()
})

test('a state may lack the fields that have a target', () => {
  expectTypeOf<ComponentState<typeof Player>>().toEqualTypeOf<{
    name: string
    ammo?: number
    pose?: number
    aim?: number
    health: number
    target?: number
    heading: number
  }>()
  expect(Player.restricted).toEqual(['ammo', 'pose', 'aim'])
})

test('an update may lack any field, and may clear an optional one', () => {
  expectTypeOf<ComponentUpdate<typeof Player>>().toEqualTypeOf<{
    name?: string
    ammo?: number
    pose?: number
    aim?: number
    health?: number
    target?: number | undefined
    heading?: number
  }>()
})
