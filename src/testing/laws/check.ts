import fc from 'fast-check'
import { demandInteger, demandOptions, toIssue } from '../../bits/fault.js'
import type { Codec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { withoutEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { arbitrary, type ArbitraryOptions } from '../arbitrary/arbitrary.js'
import { damages } from './damage.js'
import { checkValue } from './laws.js'
import { printed, Violation } from './violation.js'

/** Settings for {@link checkLaws}. */
export interface LawOptions<T> extends ArbitraryOptions {
  /** How many values to try. Default: fast-check's, 100. */
  readonly runs?: number | undefined
  /** Repeats the run that a failure names. Default: fast-check's, which differs each time. */
  readonly seed?: number | undefined
  /** The values to try, all of which must encode. Default: `arbitrary(codec)`. */
  readonly values?: fc.Arbitrary<T> | undefined
  /**
   * `false` is for a format whose values drift each time they are saved. It waives stable re-encoding, and leaves
   * the round trip of `custom` and `imap` parts to `same`. Default: `true`.
   */
  readonly stable?: boolean | undefined
  /** Judges the round trip, where your own functions round. Default: each part is within its stated error. */
  readonly same?: ((sent: T, received: T) => boolean) | undefined
}

/**
 * Checks a codec against the laws: round trip, stable re-encoding, size bounds, agreement of the back ends, a trip
 * through JSON, and a `Left` or a valid value for damaged bytes. Throws an `Error` with the smallest failing value that
 * it finds, so it works in any test runner.
 *
 * @example test('Snapshot is lawful', () => checkLaws(Snapshot))
 */
export function checkLaws<T>(codec: Codec<T>, options: LawOptions<NoInfer<T>> = {}): void {
  nodeOf(codec, 'checkLaws')
  const {
    runs,
    seed,
    values,
    stable = true,
    same,
    overrides,
    ...codecOptions
  } = checkCallSpelling(
    demandOptions(options, 'checkLaws'),
    'checkLaws',
    'runs',
    'seed',
    'values',
    'stable',
    'same',
    'overrides',
  )
  if (runs !== undefined) demandInteger('checkLaws', 'runs', runs, 1)
  const subject = { codec, options: withoutEndian(codecOptions), stable, same }
  const result = fc.check(
    fc.property(values ?? arbitrary(codec, { ...codecOptions, overrides }), damages(), (value, damage) =>
      checkValue(subject, value, damage),
    ),
    { ...(runs !== undefined && { numRuns: runs }), ...(seed !== undefined && { seed }) },
  )
  if (!result.failed) return
  const { errorInstance: failure, counterexample } = result
  // fast-check's global settings can end a run without a failing value.
  if (!counterexample) throw new Error(`checkLaws: ${fc.defaultReportMessage(result)}`)
  const isLaw = failure instanceof Violation
  const headline = isLaw ? `"${failure.law}" does not hold: ${failure.problem}` : toIssue(failure).message
  const facts = { value: printed(counterexample[0]), ...(isLaw && failure.facts), seed: result.seed }
  const lines = Object.entries(facts).map(([name, fact]) => `  ${name}: ${fact}`)
  throw new Error([`checkLaws: ${headline}`, ...lines].join('\n'), isLaw ? {} : { cause: failure })
}
