import { demand, show, toError } from '../../bits/fault.js'
import type { AnyCodec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { knownOptions } from '../../runtime/options.js'
import { callOf } from '../../schema/frames.js'
import type { Layout } from './layout-leaves.js'
import { describeNode, fingerprintOf } from './layout.js'

/** Settings for {@link describeLayout} and {@link fingerprint}. */
export interface LayoutOptions {
  /** Describe this version alone, which adding later ones then leaves as it is. Default: all versions. */
  readonly version?: number | undefined
}

/**
 * A codec's layout as plain JSON: its names, order, widths, ranges, codes and byte order. It is the same across
 * runs, minifiers, back ends and releases. Functions cannot be seen into, so conversions do not show, and of a
 * `bind` field or a `custom` codec only the name does. Throws `CodecError` for an unknown version.
 *
 * @example expect(describeLayout(Save, { version: 2 })).toMatchSnapshot()
 */
export function describeLayout(codec: AnyCodec, options: LayoutOptions = {}): Layout {
  return layoutOf(codec, options, 'describeLayout')
}

/**
 * A hash of {@link describeLayout}'s result, as 16 hex digits. It catches accidents, not forgeries.
 *
 * @example const cacheKey = `level-${fingerprint(Level)}`
 */
export function fingerprint(codec: AnyCodec, options: LayoutOptions = {}): string {
  return fingerprintOf(layoutOf(codec, options, 'fingerprint'))
}

function layoutOf(codec: AnyCodec, options: LayoutOptions, caller: string): Layout {
  const call = callOf(nodeOf(codec, caller), knownOptions(options, caller, ['version']))
  const { version } = call.options
  const isNumber = typeof version === 'number' && !Number.isNaN(version)
  demand(version === undefined || isNumber, caller, `version must be a number, got ${show(version)}`)
  try {
    return describeNode(call.root, version)
  } catch (thrown) {
    throw toError(thrown)
  }
}
