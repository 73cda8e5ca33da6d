import { boundValue, withBinding, type Ambient } from '../../bits/ambient.js'
import { setField } from '../../bits/fields.js'
import type { WriteCursor } from '../../bits/writer.js'
import { identifier } from '../../combinators/keyed.js'
import { idleWriter } from '../../runtime/outside.js'
import { casePicker } from '../../schema/codes.js'
import { nodeIn } from '../../schema/contexts.js'
import type { FrameNode } from '../../schema/frames.js'
import {
  isDependent,
  type ContextualNode,
  type Field,
  type ListNode,
  type MapNode,
  type Node,
  type StructNode,
  type TypedArrayNode,
  type UnionNode,
} from '../../schema/node.js'
import { nodeAt } from '../../schema/versions.js'
import { bounded, circular, direction, withoutExtrapolation, linear, rotation, step } from './leaves.js'

/** Gives the value that lies `share` of the way, 0 to 1, from one value to another. It changes neither. */
export type Blend<T> = (from: T, to: T, share: number) => T

/** @internal */
export type AnyBlend = Blend<unknown>

type Fields = Record<string | number, unknown>

/**
 * @internal Derives blend functions from nodes. A node with nothing continuous in it gets `step`. A negative share
 * extrapolates beyond `from`, away from `to`.
 */
export class Blends {
  private readonly known = new WeakMap<Node, AnyBlend>()
  /** Conversions and keys expect to run in the middle of a call. */
  private readonly cursor: WriteCursor

  /** Most integers are ids and counts, which have no values in between. */
  constructor(
    private readonly blendsIntegers: boolean,
    ambient?: Ambient,
  ) {
    this.cursor = idleWriter(ambient)
  }

  of(node: Node): AnyBlend {
    if (node.blendsAs) return this.of(node.blendsAs)
    let blend = this.known.get(node)
    if (!blend) this.known.set(node, (blend = this.derive(node)))
    return blend
  }

  struct({ fields, tuple }: StructNode, chosen?: ReadonlyMap<unknown, AnyBlend>): AnyBlend {
    const blends = fields.map(
      (field) => chosen?.get(field.key) ?? (isDependent(field) ? undefined : this.of(field.node)),
    )
    if (blends.every((blend) => blend === step)) return step
    const blendStruct: Blend<Fields> = (from, to, share) => {
      const result = (tuple ? [] : {}) as Fields
      fields.forEach((field, index) => {
        const [early, late] = [from[field.key], to[field.key]]
        // An optional field, or one that this client is not sent, may be missing on either side.
        if (early === undefined && !(field.key in from)) return
        const isPair = early !== undefined && late !== undefined
        const item = isPair ? (blends[index] ?? this.dependent(field, from, to))(early, late, share) : early
        setField(result, field.key, item)
      })
      return result
    }
    return blendStruct as AnyBlend
  }

  private derive(node: Node): AnyBlend {
    switch (node.kind) {
      case 'int':
        return this.blendsIntegers ? (linear as AnyBlend) : step
      case 'varint':
        return this.blendsIntegers && !node.identifies ? (linear as AnyBlend) : step
      case 'float':
      case 'half':
        return linear as AnyBlend
      case 'grid':
        return (node.outside === 'wrap' ? circular(node.max) : bounded(node.min, node.max)) as AnyBlend
      case 'packed':
        return (node.packing.shape === 'rotation' ? rotation : direction) as AnyBlend
      case 'struct':
        return this.struct(node)
      case 'list':
        return this.list(node)
      case 'typedArray':
        return this.typedArray(node)
      case 'union':
        return this.union(node)
      case 'map':
        return this.conversion(node)
      case 'frame':
        return this.frame(node)
      case 'contextual':
        return this.contextual(node)
      case 'select':
        return this.of(nodeAt(node, Infinity))
      case 'lazy':
        return (from, to, share) => this.of(node.target())(from, to, share)
      case 'table':
      case 'bigint':
      case 'text':
      case 'bigVarint':
      case 'bytes':
      case 'delimited':
      case 'charArray':
      case 'magic':
      case 'padding':
      case 'align':
      case 'lengthSlot':
      case 'kept':
      case 'detachedLength':
        return step
      case 'custom':
        return node.blend ? withoutExtrapolation(node.blend) : step
    }
  }

  private frame(node: FrameNode): AnyBlend {
    if (node.frame === 'stateful') return step
    if (node.frame !== 'provide') return this.of(node.child)
    const inside = withBinding(this.cursor.ambient, node.context, { value: node.value })
    return new Blends(this.blendsIntegers, inside).of(node.child)
  }

  private contextual(node: ContextualNode): AnyBlend {
    const isBound = node.context.fallback ?? boundValue(this.cursor.ambient, node.context)
    return isBound ? (from, to, share) => this.of(nodeIn(node, this.cursor.ambient))(from, to, share) : step
  }

  private dependent(field: Field, from: Fields, to: Fields): AnyBlend {
    if (!isDependent(field)) return step
    const { node } = field.choose(from)
    return node === field.choose(to).node ? this.of(node) : step
  }

  private list({ item, key }: ListNode): AnyBlend {
    const blend = this.of(item)
    if (blend === step) return step
    const byIndex: Blend<unknown[]> = (from, to, share) =>
      from.length === to.length ? from.map((early, index) => blend(early, to[index], share)) : from
    if (!key) return byIndex as AnyBlend

    const byKey: Blend<unknown[]> = (from, to, share) => {
      // Nothing is written here, so a key need not fit.
      const identityOf = identifier(key, this.cursor, (unfit) => unfit)
      const later = new Map(to.map((late) => [identityOf(late), late]))
      return from.map((early) => {
        const late = later.get(identityOf(early))
        return late === undefined ? early : blend(early, late, share)
      })
    }
    return byKey as AnyBlend
  }

  private typedArray({ item }: TypedArrayNode): AnyBlend {
    if (this.of(item) === step) return step
    // Storing would cut an integer's fraction off.
    const stored = item.kind === 'int' ? Math.round : (value: number): number => value
    const byIndex: Blend<Float64Array> = (from, to, share) =>
      from.length === to.length ? from.map((early, index) => stored(linear(early, to[index]!, share))) : from
    return byIndex as AnyBlend
  }

  private union(node: UnionNode): AnyBlend {
    const blends = node.cases.map((each) => this.of(each.node))
    if (blends.every((blend) => blend === step)) return step
    const pick = casePicker(node)
    return (from, to, share) => {
      const index = pick(from)
      return index === pick(to) ? blends[index]!(from, to, share) : from
    }
  }

  private conversion({ conversion, child, encode, decode }: MapNode): AnyBlend {
    if (conversion === 'quaternion') return rotation as AnyBlend
    const blend = this.of(child)
    if (blend === step) return step
    const { cursor } = this
    return (from, to, share) => {
      try {
        return decode(blend(encode(from, cursor), encode(to, cursor), share), cursor)
      } catch {
        // A conversion or a refinement may refuse what lies between two values that it accepts.
        return from
      }
    }
  }
}
