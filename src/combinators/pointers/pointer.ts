import { demand, demandInteger } from '../../bits/fault.js'
import { prefixOf } from '../../codecs/sizing.js'
import type { AnyCodec, Codec, OptionalCodec, Wrapped } from '../../runtime/codec.js'
import { checkFits } from '../../runtime/definition.js'
import { runBy, type Engine } from '../../runtime/engines.js'
import { nodeOf, optionalCodec, wrapCodec } from '../../runtime/make.js'
import { knownOptions, noOptions } from '../../runtime/options.js'
import { hasFreePointer } from '../../schema/children.js'
import { fixedExtent, sequence } from '../../schema/extent.js'
import type { PointerNode } from '../../schema/frames.js'
import type { Node, NodeBase } from '../../schema/node.js'
import { skipsTrailing } from '../block.js'
import { optional } from '../optional.js'
import { pointerWriter } from './draft.js'
import { pointerReader } from './follow.js'

/** Settings for {@link pointer}. */
export interface PointerOptions {
  /** The codec of the offset, which counts from the start of the enclosing `addressSpace`. */
  readonly offset: Codec<number> | Codec<bigint>
  /** The codec of the target's size, which is stored right after the offset. It makes the target a block. */
  readonly size?: Codec<number> | Codec<bigint> | undefined
  /** How many bytes the offset and the size count in. A block is filled up to whole units. Default: 1. */
  readonly unit?: number | undefined
  /** Writing puts the target at a multiple of this many bytes. Default: `unit`. */
  readonly align?: number | undefined
  /** What to do with whole units of a block that the target leaves unread. Default: `'fail'`. */
  readonly trailing?: 'fail' | 'skip' | undefined
}

/** A pointer that may point at nothing: the offset `absent` stands for `undefined`. */
export function pointer<T>(
  target: Codec<T>,
  options: PointerOptions & { readonly absent: number },
): OptionalCodec<T>
/**
 * A value that is stored elsewhere, behind an offset. It costs the offset and the size here, and its own bytes there.
 * Writing lays the targets out and computes the offsets. An offset past the end is `out_of_range`.
 *
 * @example const Lump = struct({ data: pointer(bytes({ length: 'rest' }), { offset: u32, size: u32 }) })
 */
export function pointer<C extends AnyCodec>(
  target: C,
  options: PointerOptions & { readonly absent?: undefined },
): Wrapped<C>
export function pointer(
  target: AnyCodec,
  options: PointerOptions & { readonly absent?: number | undefined },
): AnyCodec {
  const node = nodeOf(target, 'pointer', 'the target')
  demand(options?.offset, 'pointer', 'give the codec of the offset, as { offset }')
  const {
    unit = 1,
    align = unit,
    absent,
  } = knownOptions(options, 'pointer', ['offset', 'size', 'unit', 'align', 'absent', 'trailing'])
  const offset = placeNode(options.offset, 'offset')
  const size = options.size && placeNode(options.size, 'size')
  demandInteger('pointer', 'unit', unit, 1)
  demandInteger('pointer', 'align', align, 1)
  demand(size || !node.extent.greedy, 'pointer', 'a target that takes the rest needs a size')
  demand(size || options.trailing === undefined, 'pointer', 'trailing needs a size')
  const settings = {
    offset,
    size,
    unit,
    align: leastCommonMultiple(unit, align),
    absent,
    skipsTrailing: skipsTrailing(options, 'pointer'),
  }
  if (absent === undefined) return wrapCodec(target, pointerNode(node, settings))
  demandInteger('pointer', 'absent', absent, -Infinity)
  demand(
    checkFits(offset, absent, 'pointer', 'absent') === absent,
    'pointer',
    'absent does not survive the offset',
  )
  return optionalCodec(pointerNode(optional(target as Codec<unknown>).node, settings))
}

/**
 * A part at a fixed place in the enclosing `addressSpace`: `position` bytes from its start, or if that is negative,
 * from its end. It takes no bits where it stands in the definition.
 *
 * @example const Song = addressSpace(struct({ header: Header, tag: placedAt(Id3Tag, -128) }))
 */
export function placedAt<C extends AnyCodec>(codec: C, position: number): Wrapped<C> {
  noOptions('placedAt', arguments[2])
  demandInteger('placedAt', 'the position', position, -Infinity)
  const node = nodeOf(codec, 'placedAt')
  demand(
    position >= 0 || node.extent.minBits <= -position * 8,
    'placedAt',
    'the part would reach past the end',
  )
  const settings = {
    offset: position + 0,
    size: undefined,
    unit: 1,
    align: 1,
    absent: undefined,
    skipsTrailing: false,
  }
  return wrapCodec(codec, pointerNode(node, settings))
}

function pointerNode(
  child: Node,
  settings: Omit<PointerNode, keyof NodeBase | 'kind' | 'frame' | 'child'>,
): Node {
  return runBy(POINTER, { kind: 'frame', frame: 'pointer', child, ...settings })
}

const POINTER: Engine<PointerNode> = {
  measure({ offset, size, child }) {
    const parts = [offset, size].flatMap((part) => (typeof part === 'object' ? [part.extent] : []))
    return { ...parts.reduce(sequence, fixedExtent(0)), exact: child.extent.exact }
  },
  writer: pointerWriter,
  reader: pointerReader,
}

function placeNode(codec: Codec<number> | Codec<bigint>, name: string): Node {
  const node = prefixOf(codec, 'pointer', name)
  demand(!node.extent.greedy && !hasFreePointer(node), 'pointer', `${name} must be a plain number`)
  return node
}

function leastCommonMultiple(a: number, b: number): number {
  let [divisor, rest] = [a, b]
  while (rest > 0) [divisor, rest] = [rest, divisor % rest]
  return (a / divisor) * b
}
