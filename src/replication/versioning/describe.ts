import { demand, show, toIssue } from '../../bits/fault.js'
import { CodecError } from '../../bits/issue.js'
import { knownOptions } from '../../codecs/options.js'
import type { AnyCodec } from '../../core/codec.js'
import { nodeOf } from '../../core/make.js'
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
  const { version } = knownOptions(options, caller, ['version'])
  const node = nodeOf(codec, caller)
  const isNumber = typeof version === 'number' && !Number.isNaN(version)
  demand(version === undefined || isNumber, caller, `version must be a number, got ${show(version)}`)
  try {
    return describeNode(node, version)
  } catch (thrown) {
    throw new CodecError(toIssue(thrown))
  }
}
