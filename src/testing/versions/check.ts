import fc from 'fast-check'
import { demand, demandInteger, demandOptions, toIssue } from '../../bits/fault.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import type { Codec } from '../../runtime/codec.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { withoutEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { callOf } from '../../schema/frames.js'
import type { ArbitraryOptions } from '../arbitrary/arbitrary.js'
import { printed } from '../laws/violation.js'
import { headedParts, versionsOf } from './listed.js'
import { arbitraryPayload } from './payloads.js'

/** Settings for {@link checkVersions}. */
export interface VersionCheckOptions<T> extends Omit<ArbitraryOptions, 'version'> {
  /** Default: those that `versioned` lists, or else one for each distinct layout. */
  readonly versions?: readonly number[] | undefined
  /** How many payloads to try for each version. Default: fast-check's, 100. */
  readonly runs?: number | undefined
  /** Repeats the run that a failure names. Default: fast-check's, which differs each time. */
  readonly seed?: number | undefined
  /** A further test of each value. It fails by giving `false` or by throwing, as `expect` does. */
  readonly valid?: ((value: T, version: number) => unknown) | undefined
  /** Passes over payloads that a migration refuses on purpose. Default: every payload must decode. */
  readonly allow?: ((issue: CodecIssue, version: number) => boolean) | undefined
}

/**
 * Generates payloads of every version, and checks that each decodes to a value that the newest version can
 * write and read again. Throws an `Error` with the smallest failing payload that it finds.
 *
 * @example test('every old save opens', () => checkVersions(Save))
 */
export function checkVersions<T>(codec: Codec<T>, options: VersionCheckOptions<NoInfer<T>> = {}): void {
  const { root: node } = callOf(nodeOf(codec, 'checkVersions'))
  const { versions = versionsOf(node), ...settings } = withoutEndian(
    checkCallSpelling(
      demandOptions(options, 'checkVersions'),
      'checkVersions',
      'versions',
      'runs',
      'seed',
      'valid',
      'allow',
      'overrides',
    ),
  )
  if (options.runs !== undefined) demandInteger('checkVersions', 'runs', options.runs, 1)
  const parts = headedParts(node).filter((part) => part !== node)
  demand(versions.length + parts.length > 0, 'checkVersions', 'found no versions: give them as { versions }')
  for (const version of versions) checkVersion(codec, version, settings, `version ${version}`)
  for (const part of parts) {
    for (const version of part.versions)
      checkVersion(
        makeCodec(part),
        version,
        { ...settings, valid: undefined },
        `version ${version} of a part`,
      )
  }
}

function checkVersion<T>(
  codec: Codec<T>,
  version: number,
  options: VersionCheckOptions<T>,
  name: string,
): void {
  const { runs, seed, valid, allow, overrides, ...limits } = options
  const property = fc.property(arbitraryPayload(codec, { ...limits, version, overrides }), (payload) => {
    const read = codec.decode(payload, { ...limits, version })
    if (read._tag === 'Left') {
      fc.pre(!allow?.(read.left, version))
      throw new Error(`it does not decode: ${read.left.message}`)
    }
    checkCurrent(codec, read.right, limits)
    if (valid?.(read.right, version) === false) throw new Error(`${printed(read.right)} is not valid`)
  })
  const result = fc.check(property, {
    ...(runs !== undefined && { numRuns: runs }),
    ...(seed !== undefined && { seed }),
  })
  if (!result.failed) return
  const { counterexample, errorInstance: cause } = result
  if (!counterexample) throw new Error(`checkVersions: ${name}: nearly every payload is refused`)
  const lines = [toIssue(cause).message, `payload: ${printed(counterexample[0])}`, `seed: ${result.seed}`]
  throw new Error(`checkVersions: ${name}: ${lines.join('\n  ')}`, { cause })
}

function checkCurrent<T>(codec: Codec<T>, value: T, limits: CodecOptions): void {
  const newest = { ...limits, version: Infinity }
  try {
    codec.decodeOrThrow(codec.encode(value, newest), newest)
  } catch (cause) {
    throw new Error(`its value does not fit the newest version: ${toIssue(cause).message}`, { cause })
  }
}
