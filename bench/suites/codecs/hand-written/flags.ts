import type { Entity } from '../workloads.js'

/** Comparing with `true` compiles to no branch, and these flags are unpredictable. */
export function flagsOf(entity: Entity): number {
  return +(entity.alive === true) | (+(entity.visible === true) << 1) | (+(entity.grounded === true) << 2)
}
