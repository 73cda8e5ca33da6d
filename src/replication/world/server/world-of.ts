import { demand, show } from '../../../bits/fault.js'
import type { World } from './world.js'

export const WORLD = /* @__PURE__ */ Symbol('world')

/** The world inside a server, for the parts that are kept out of its bundle. Refuses anything else, naming the function. */
export function worldOf(server: unknown, caller: string): World {
  const world = (server as { [WORLD]?: World } | undefined)?.[WORLD]
  if (!world) demand(false, caller, `expected a server, got ${show(server)}`)
  return world
}
