import { angle, enumeration, flags, mapOf, struct, tagged, u8, varuint } from 'bitloom'
import { Update } from './realistic.js'

export const Message = tagged('type', {
  update: Update,
  input: struct({
    aim: angle({ bits: 10 }),
    stance: enumeration(['stand', 'crouch', 'prone']),
    buttons: flags(['jump', 'fire', 'use']),
  }),
  inventory: struct({ counts: mapOf(u8, varuint) }),
})
