import { demand, demandOptions, show } from '../../bits/fault.js'
import type { AnyCodec, Codec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { checkSpelling } from '../../runtime/spelling.js'
import { isDependent, type Node } from '../../schema/node.js'
import type { AnyComponent, ComponentState } from '../components/definition.js'
import { Blends, type AnyBlend, type Blend } from './blend.js'
import { withoutExtrapolation, step } from './leaves.js'

/** Settings for {@link interpolator}. */
export interface InterpolationOptions<T> {
  /**
   * Other rules for some fields of a struct or component: `'step'`, `'linear'` to blend the field's integers
   * too, or a function, such as another interpolator.
   */
  readonly fields?: { readonly [K in keyof T]?: 'step' | 'linear' | Blend<Required<T>[K]> } | undefined
  /** Where this holds, the whole value steps, so that a respawn does not sweep across the map. */
  readonly teleports?: ((from: T, to: T) => boolean) | undefined
}

/** For each interpolator, the same blend without the clamp at a share of 0. */
const extrapolatingBlends = /* @__PURE__ */ new WeakMap<AnyBlend, AnyBlend>()

/**
 * @internal The version of a blend that extrapolates beyond `from` for a negative share. A user's blend is returned as
 * it is.
 */
export function extrapolating(blend: AnyBlend): AnyBlend {
  return extrapolatingBlends.get(blend) ?? withoutExtrapolation(blend)
}

/**
 * Derives how to blend two values from their codec or component: linearly for floats and `quantized`, the short
 * way round for `angle`, along the arc for quaternions and unit vectors, and with a step for the rest, integers
 * included. A step holds `from` until the share reaches 1. A share outside 0 to 1 gives the nearer end.
 *
 * @example
 * const blend = interpolator(struct({ x: f32, yaw: angle({ bits: 8 }), ammo: u8 }))
 * blend({ x: 0, yaw: 350, ammo: 9 }, { x: 4, yaw: 30, ammo: 8 }, 0.5) // { x: 2, yaw: 10, ammo: 9 }
 */
export function interpolator<T>(codec: Codec<T>, options?: InterpolationOptions<NoInfer<T>>): Blend<T>
export function interpolator<C extends AnyComponent>(
  component: C,
  options?: InterpolationOptions<NoInfer<ComponentState<C>>>,
): Blend<ComponentState<C>>
export function interpolator(source: AnyCodec | AnyComponent, options: object = {}): unknown {
  checkSpelling(demandOptions(options, 'interpolator'), 'interpolator', ['fields', 'teleports'])
  const { fields, teleports } = options as InterpolationOptions<unknown>
  const node = nodeOf((source as AnyComponent | undefined)?.codec ?? (source as AnyCodec), 'interpolator')
  demand(!teleports || typeof teleports === 'function', 'interpolator', 'teleports must be a function')
  const blend = fields ? withRules(node, fields) : new Blends(false).of(node)
  const inward: AnyBlend = (from, to, share) => {
    if (share >= 1) return to
    return share > 0 && !teleports?.(from, to) ? blend(from, to, share) : from
  }
  extrapolatingBlends.set(inward, (from, to, share) => {
    if (share >= 0) return inward(from, to, share)
    // Here `to` is the earlier value.
    return teleports?.(to, from) ? from : blend(from, to, share)
  })
  return inward
}

function withRules(node: Node, rules: object): AnyBlend {
  demand(node.kind === 'struct', 'interpolator', 'only a struct or a component has fields')
  const chosen = new Map<unknown, AnyBlend>()
  for (const [name, rule] of Object.entries(rules) as [string, unknown][]) {
    const field = node.fields.find(({ key }) => String(key) === name)
    demand(field, 'interpolator', `there is no field ${show(name)}`)
    if (rule === 'linear') {
      demand(!isDependent(field), 'interpolator', `${name} has no fixed codec, so give it a function`)
      chosen.set(field.key, new Blends(true).of(field.node))
    } else {
      const problem = `the rule for ${name} is 'step', 'linear' or a function, not ${show(rule)}`
      demand(rule === 'step' || typeof rule === 'function', 'interpolator', problem)
      chosen.set(field.key, rule === 'step' ? step : extrapolating(rule as AnyBlend))
    }
  }
  return new Blends(false).struct(node, chosen)
}
