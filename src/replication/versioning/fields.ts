import type { BitCursor } from '../../bits/cursor.js'
import { demand, demandOneOf, fail, show } from '../../bits/fault.js'
import { literalNode } from '../../codecs/tables.js'
import type { AnyCodec, Codec, FillerCodec, Infer, Wrapped } from '../../runtime/codec.js'
import { defaultOf } from '../../runtime/definition.js'
import { mapNode, selectNode } from '../../runtime/kinds.js'
import { fillerCodec, nodeOf, presenceOf, wrapCodec } from '../../runtime/make.js'
import { knownOptions, noOptions } from '../../runtime/options.js'
import type { Default, MapNode, Node } from '../../schema/node.js'
import { existsAt } from '../../schema/versions.js'
import { checkVersion, pinnedNode } from './scope.js'

const SAME_IN_EVERY_VERSION: readonly Node['kind'][] = ['int', 'varint', 'float', 'half', 'grid', 'table']

/** Settings for a field that some versions do not have. */
export interface VersionedFieldOptions<T> {
  /** What the field reads as in a version that does not have it. */
  readonly default: T
  /**
   * What writing such a version does with a value other than the default: `'fail'` as `invalid_value`, or
   * `'drop'` it. Default: `'fail'` for `since`, and `'drop'` for `until`, so that an old save can be saved anew.
   */
  readonly onLoss?: 'fail' | 'drop' | undefined
}

/** An optional field or a filler. */
type CodecThatNeedsNoDefault = AnyCodec & { readonly presence: string }

/**
 * A field that was added at `version`. Before that it takes no bits and reads as its default, and writing any
 * other value is `invalid_value`.
 *
 * @example const Hero = struct({ health: u8, mana: since(2, u8, { default: 100 }) })
 */
export function since<C extends AnyCodec>(
  version: number,
  codec: C,
  options: VersionedFieldOptions<NoInfer<Infer<C>>>,
): Wrapped<C>
/** An optional field or a filler needs no default. */
export function since<C extends CodecThatNeedsNoDefault>(
  version: number,
  codec: C,
  options?: Partial<VersionedFieldOptions<NoInfer<Infer<C>>>>,
): Wrapped<C>
export function since(
  version: number,
  codec: AnyCodec,
  options?: Partial<VersionedFieldOptions<unknown>>,
): AnyCodec {
  checkVersion(version, 'since')
  const node = nodeOf(codec, 'since')
  const byDefault = defaultAt(existsAt(node, Infinity) ? Infinity : version, codec, options, 'since')
  const gap = absentNode(byDefault, options?.onLoss ?? 'fail', `was added in version ${version}`, 'since')
  return wrapCodec(codec, selectNode([version], [gap, node]))
}

/**
 * A field that is gone from `version` on, but stays in the value. From then it takes no bits, reads as its
 * default, and is not written. To take it out of the value too, use {@link removed}.
 *
 * @example const Hero = struct({ health: u8, luck: until(3, u8, { default: 0 }) })
 */
export function until<C extends AnyCodec>(
  version: number,
  codec: C,
  options: VersionedFieldOptions<NoInfer<Infer<C>>>,
): Wrapped<C>
/** An optional field or a filler needs no default. */
export function until<C extends CodecThatNeedsNoDefault>(
  version: number,
  codec: C,
  options?: Partial<VersionedFieldOptions<NoInfer<Infer<C>>>>,
): Wrapped<C>
export function until(
  version: number,
  codec: AnyCodec,
  options?: Partial<VersionedFieldOptions<unknown>>,
): AnyCodec {
  checkVersion(version, 'until')
  const node = nodeOf(codec, 'until')
  const byDefault = defaultAt(version - 1, codec, options, 'until')
  const gap = absentNode(byDefault, options?.onLoss ?? 'drop', `is gone from version ${version} on`, 'until')
  return wrapCodec(codec, selectNode([version], [node, gap]))
}

/**
 * A field that is gone from `version` on, and is no part of the value. In an older version it is read and
 * passed over, and written as its default.
 *
 * @example const Hero = struct({ health: u8, luck: removed(3, u8, { default: 0 }) }) // { health: number }
 */
export function removed<C extends AnyCodec>(
  version: number,
  codec: C,
  options: { readonly default: NoInfer<Infer<C>> },
): FillerCodec
/** An optional field or a filler needs no default. */
export function removed<C extends CodecThatNeedsNoDefault>(
  version: number,
  codec: C,
  options?: Partial<{ readonly default: NoInfer<Infer<C>> }>,
): FillerCodec
export function removed(
  version: number,
  codec: AnyCodec,
  options?: Partial<VersionedFieldOptions<unknown>>,
): AnyCodec {
  checkVersion(version, 'removed')
  const child = nodeOf(codec, 'removed')
  const { create } = defaultAt(version - 1, codec, options, 'removed')
  const passedOver = mapNode('removed', child, { decode: nothing, encode: (_, cursor) => create(cursor) })
  return fillerCodec(selectNode([version], [passedOver, gapNode(nothing, nothing)]))
}

/**
 * One value that has had several layouts: the `oldest`, then each later one under the version that brought it.
 * It costs the bits of the layout in force. Reading without a version is `unknown_version`.
 *
 * @example const gold = byVersion(u8, { 2: u16, 5: varuint })
 */
export function byVersion<C extends AnyCodec>(
  oldest: C,
  changes: { readonly [version: number]: NoInfer<Wrapped<C>> },
): Wrapped<C>
/**
 * Later layouts may hold more values than the oldest, as when an enumeration or a union gains a case. Writing
 * such a value in a version that lacks it fails.
 *
 * @example const mode = byVersion(enumeration(['easy', 'hard']), { 2: enumeration(['easy', 'hard', 'brutal']) })
 */
export function byVersion<
  Old,
  Changes extends { readonly [version: number]: AnyCodec & { readonly encode: (value: Old) => unknown } },
>(oldest: Codec<Old>, changes: Changes): Codec<Infer<Extract<Changes[keyof Changes], AnyCodec>>>
export function byVersion(oldest: AnyCodec, changes: { readonly [version: number]: AnyCodec }): AnyCodec {
  noOptions('byVersion', arguments[2])
  const first = nodeOf(oldest, 'byVersion', 'the oldest layout')
  const later = Object.entries<AnyCodec>(changes ?? {}).map(([key, codec]) => {
    demand(/^(0|[1-9]\d*)$/.test(key), 'byVersion', `${show(key)} is not a version`)
    const node = nodeOf(codec, 'byVersion', `the layout of version ${key}`)
    const presence = presenceOf(codec)
    const problem = `the layout of version ${key} is ${presence}, but the oldest is ${presenceOf(oldest)}`
    demand(presence === presenceOf(oldest), 'byVersion', problem)
    return { version: checkVersion(Number(key), 'byVersion'), node }
  })
  demand(later.length > 0, 'byVersion', 'give at least one later layout')
  later.sort((a, b) => a.version - b.version)
  const versions = later.map(({ version }) => version)
  return wrapCodec(oldest, selectNode(versions, [first, ...later.map(({ node }) => node)]))
}

/** A default is needed just where its field is missing, so it is checked and copied at a version that has it. */
function defaultAt(
  version: number,
  codec: AnyCodec,
  options: Partial<VersionedFieldOptions<unknown>> | undefined,
  caller: string,
): Default {
  const isGiven = 'default' in Object(options)
  demand(isGiven || presenceOf(codec) !== 'required', caller, 'give a default, as { default }')
  if (options !== undefined)
    knownOptions(options, caller, caller === 'removed' ? ['default'] : ['default', 'onLoss'])
  const node = nodeOf(codec, caller)
  // A pinned node compares values by encoding both, which would slow every write of an old version.
  const pinned = SAME_IN_EVERY_VERSION.includes(node.kind) ? node : pinnedNode(node, version, true)
  return defaultOf(pinned, options?.default, caller, 'the default')
}

function absentNode({ create, matches }: Default, onLoss: string, why: string, caller: string): MapNode {
  demandOneOf(caller, 'onLoss', onLoss, ['fail', 'drop'])
  const refuseLoss = (value: unknown, cursor: BitCursor): undefined => {
    if (matches(value, cursor)) return undefined
    return fail(
      'invalid_value',
      `${show(value)} would be lost: the field ${why}, and this is not its default`,
    )
  }
  return gapNode((_, cursor) => create(cursor), onLoss === 'fail' ? refuseLoss : nothing)
}

function gapNode(decode: MapNode['decode'], encode: MapNode['encode']): MapNode {
  return mapNode('absent', literalNode(undefined), { decode, encode })
}

function nothing(): undefined {
  return undefined
}
