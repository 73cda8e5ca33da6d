import { Ambient, READING, WRITING } from '../../bits/ambient.js'
import { fail, toFault, type Fault } from '../../bits/fault.js'
import { MAX_EMPTY_ITEMS, MAX_VALUE_BYTES } from './limits.js'

// The limits and version under which a world's messages and fields are coded. Both ends have the same definitions, so
// they use the newest version.

export const VALUE_READING = /* @__PURE__ */ new Ambient(READING, {
  version: Infinity,
  maxEmptyItems: MAX_EMPTY_ITEMS,
})

export const VALUE_WRITING = /* @__PURE__ */ new Ambient(WRITING, {
  maxEmptyItems: MAX_EMPTY_ITEMS,
  maxBytes: MAX_VALUE_BYTES,
  references: { idOf: () => fail('invalid_value', 'in a world, use entityId instead of reference()') },
})

/**
 * Rewords a limit's error. A codec's message names the option that raises the limit, and a world has no such option.
 */
export function asWorldFault(thrown: unknown): Fault {
  const fault = toFault(thrown)
  if (fault.code !== 'limit_exceeded') return fault
  const option = (['maxBytes', 'maxEmptyItems', 'maxDepth', 'maxItems'] as const).find(
    (name) => fault.reason.endsWith(` (${name})`) && fault.reason.includes(` ${VALUE_WRITING[name]} `),
  )
  const reason = option && fault.reason.replace(` (${option})`, ", which is a world's limit for one value")
  return reason ? Object.assign(fault, { reason }) : fault
}
