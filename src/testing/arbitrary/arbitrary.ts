import type fc from 'fast-check'
import { demand, demandOptions } from '../../bits/fault.js'
import type { CodecOptions } from '../../bits/options.js'
import type { AnyCodec, Codec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { callOf } from '../../schema/frames.js'
import { fitting } from './accepted.js'
import { Scope } from './scope.js'
import { valuesOf } from './walk.js'

/** A generator that stands in for one part of a codec. Made by {@link override}. */
export interface Override {
  readonly codec: AnyCodec
  readonly values: fc.Arbitrary<unknown>
}

/** Settings for {@link arbitrary}. Values encode with these same options: the newest `version` by default. */
export interface ArbitraryOptions extends CodecOptions {
  /** Generators for parts whose valid values are too rare to find by chance, such as refinements. */
  readonly overrides?: readonly Override[] | undefined
}

/**
 * A fast-check generator of values that the codec can encode. It shrinks, and favours boundaries and values
 * that the codec has to round. Where a part refuses nearly every candidate, sampling throws and names that part.
 *
 * @example fc.assert(fc.property(arbitrary(Snapshot), (value) => Snapshot.encode(value).length <= 1200))
 */
export function arbitrary<T>(codec: Codec<T>, options: ArbitraryOptions = {}): fc.Arbitrary<T> {
  const { overrides = [], ...given } = checkCallSpelling(
    demandOptions(options, 'arbitrary'),
    'arbitrary',
    'overrides',
  )
  const { root: node, options: codecOptions } = callOf(nodeOf(codec, 'arbitrary'), given)
  demand(Array.isArray(overrides), 'arbitrary', 'overrides must be an array')
  const byNode = new Map(
    overrides.map((each) => [nodeOf(each?.codec, 'arbitrary', "an override's codec"), each.values]),
  )
  const root = Scope.root(valuesOf, byNode, codecOptions)
  // The call's limits can be checked only on the whole value.
  return fitting(node, root, (scope) => scope.valuesOf(node)) as fc.Arbitrary<T>
}

/**
 * Has `values` stand in for `codec` wherever that very codec is used. Values that it refuses are left out.
 *
 * @example arbitrary(Account, { overrides: [override(Email, fc.emailAddress())] })
 */
export function override<T>(codec: Codec<T>, values: fc.Arbitrary<NoInfer<T>>): Override {
  nodeOf(codec, 'override')
  demand(typeof values?.generate === 'function', 'override', 'give a fast-check arbitrary')
  return { codec, values }
}
