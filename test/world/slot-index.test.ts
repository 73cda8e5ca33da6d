import { expect, it } from 'vitest'
import { SlotIndex } from '../../src/replication/world/server/slot-index.js'

it('finds each number by its slot, past 16 bits and after others are deleted', () => {
  const numbers = Array.from({ length: 70_000 }, (_, number) => number)
  const slotOf = (number: number) => (number * 7919) % 1_000_003
  const index = new SlotIndex({ slotOf })
  for (const number of numbers) index.add(number)
  for (const number of numbers) if (number % 3 === 0) index.delete(slotOf(number))
  expect(numbers.filter((number) => index.get(slotOf(number)) !== (number % 3 === 0 ? -1 : number))).toEqual(
    [],
  )
})
