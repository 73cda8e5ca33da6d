import { demandOneOf } from '../../bits/fault.js'
import type { Recipient } from './definition.js'
import type { Target } from './policy.js'

/**
 * A client's relation to an entity, which decides the fields that it is sent. It is a set of the flags `OWNER` and
 * `TEAMMATE`.
 */
export type Audience = number

export const STRANGER = 0
export const OWNER = 1
export const TEAMMATE = 2
export const AUDIENCE_COUNT = 4
export const AUDIENCES: readonly Audience[] = [0, 1, 2, 3]

export function isVisible({ target }: { readonly target: Target }, audience: Audience): boolean {
  switch (target) {
    case 'all':
      return true
    case 'ownerOnly':
      return (audience & OWNER) !== 0
    case 'nonOwner':
      return (audience & OWNER) === 0
    case 'teamOnly':
      return (audience & TEAMMATE) !== 0
  }
}

/** A sender knows of no teams, so an entity's owner is its whole team. */
export function audienceOf(recipient: Recipient, caller: string): Audience {
  if (recipient === 'owner') return OWNER | TEAMMATE
  if (recipient !== 'others') demandOneOf(caller, 'the recipient', recipient, ['owner', 'others'])
  return STRANGER
}
