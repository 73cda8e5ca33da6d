import { demand, show } from '../../bits/fault.js'
import type { AnyBlend } from './blend.js'
import { interpolator } from './interpolator.js'
import type { Protocol } from '../world/api/protocol.js'

/** Each type's blend: the one that is given, or its component's own. */
export function blendsOf({ components }: Protocol, given: object, caller: string): Map<string, AnyBlend> {
  const blends = new Map(
    Object.entries(components).map(([type, each]) => [type, interpolator(each) as AnyBlend]),
  )
  for (const [type, blend] of Object.entries(given) as [string, AnyBlend][]) {
    demand(blends.has(type), caller, `there is no type of entity ${show(type)}`)
    demand(typeof blend === 'function', caller, `the blend for ${type} must be a function`)
    blends.set(type, blend)
  }
  return blends
}
