import type { Ambient } from '../../../bits/ambient.js'
import { aroundOf, type Around } from '../../../runtime/frames.js'
import { isBigEndian } from '../../../schema/codes.js'
import type { FrameNode } from '../../../schema/frames.js'
import { fixedBitsOf } from '../../../schema/measure.js'
import {
  isDependent,
  type ListNode,
  type Node,
  type PlainField,
  type StructNode,
  type UnionNode,
  type VarintNode,
} from '../../../schema/node.js'
import { nodeAt } from '../../../schema/versions.js'
import type { Lane } from './lane.js'
import { ambientOfContent } from '../../../schema/scopes.js'

/** Beyond this, a bit for each lane that did not change costs more than a delta of the value does. */
const MAX_LANED_BITS = 2048

/** How the bits that a node writes correspond to its lanes. */
export type LanePlan = { readonly lanes: readonly Lane[] } & (
  | /** Each lane is a run of the bits. A big-endian number has its last lane first, with the bytes of each swapped. */
    { readonly kind: 'code'; readonly isBigEndian: boolean }
    /** The number, after zigzag if it is signed, in one or two lanes. */
  | { readonly kind: 'varint'; readonly signed: boolean }
  /** A lane of one bit for each field that has a default, then the fields. One that is left out has zeros. */
  | { readonly kind: 'struct'; readonly node: StructNode; readonly parts: readonly LanePlan[] }
  | { readonly kind: 'list'; readonly item: LanePlan; readonly count: number }
  /** The index of the case unless there is only one, then every case. All but the chosen one have zeros. */
  | {
      readonly kind: 'union'
      readonly node: UnionNode
      readonly cases: readonly LanePlan[]
      /** The first lane of each case. */
      readonly starts: readonly number[]
      readonly indexOfCode: ReadonlyMap<unknown, number>
    }
  /** The content's lanes. A header, a length or a checksum follows from them, and has none. */
  | { readonly kind: 'frame'; readonly around: Around; readonly content: LanePlan }
)

const NO_LANES: LanePlan = { kind: 'code', isBigEndian: false, lanes: [] }

/** Gives `undefined` if the node has no fixed row of lanes, or too long a one. */
export function planLanes(node: Node, ambient: Ambient): LanePlan | undefined {
  if (fixedBitsOf(node) === 0) return NO_LANES
  const plan = planKind(nodeAt(node, ambient.version), ambient)
  return plan && bitsOf(plan) <= MAX_LANED_BITS ? plan : undefined
}

function planKind(node: ReturnType<typeof nodeAt>, ambient: Ambient): LanePlan | undefined {
  switch (node.kind) {
    case 'int':
    case 'bigint':
    case 'float':
    case 'half':
      // The low word of a float64 is the end of its fraction, which is noise.
      return planCode(
        node.bits,
        isBigEndian(node.order, ambient),
        (index) => node.kind !== 'float' || node.bits === 32 || index === 1,
      )
    case 'grid':
      return planCode(node.bits, false, () => true)
    case 'packed': {
      const hasIndex = node.packing.shape === 'rotation'
      return { ...NO_LANES, lanes: node.widths.map((bits, index) => laneOf(bits, !hasIndex || index > 0)) }
    }
    case 'varint': {
      const lanes = varintWidths(node).map((bits) => laneOf(bits, !node.identifies))
      return { kind: 'varint', signed: node.signed, lanes: lanes.map(oftenSmall) }
    }
    case 'table': {
      const tag = planLanes(node.tag, ambient)
      return tag && { ...tag, lanes: tag.lanes.map((lane) => ({ ...lane, isQuantity: false })) }
    }
    case 'map':
      return planLanes(node.child, ambient)
    case 'struct':
      return planStruct(node, ambient)
    case 'list':
      return planList(node, ambient)
    case 'union':
      return planUnion(node, ambient)
    case 'frame':
      return planFrame(node, ambient)
    case 'lazy':
    case 'contextual':
      return undefined
    default:
      return planCode(fixedBitsOf(node) ?? Infinity, false, () => false)
  }
}

function planCode(
  bits: number,
  isBig: boolean,
  isQuantity: (index: number) => boolean,
): LanePlan | undefined {
  if (bits > MAX_LANED_BITS) return undefined
  const lanes = wordWidths(bits).map((width, index) => laneOf(width, isQuantity(index)))
  return { kind: 'code', isBigEndian: isBig, lanes }
}

function planStruct(node: StructNode, ambient: Ambient): LanePlan | undefined {
  if (node.maskBits > MAX_LANED_BITS || node.fields.some(isDependent)) return undefined
  const fields = node.fields as readonly PlainField[]
  const parts = planAll(fields, ambient)
  if (!parts) return undefined
  const mask = fields.filter(({ byDefault }) => byDefault).map(() => laneOf(1, false))
  const own = parts.flatMap(({ lanes }, index) => (fields[index]!.byDefault ? lanes.map(oftenSmall) : lanes))
  return { kind: 'struct', node, parts, lanes: [...mask, ...own] }
}

function planList(node: ListNode, ambient: Ambient): LanePlan | undefined {
  if (node.length.rule !== 'fixed') return undefined
  const { count } = node.length
  const item = planLanes(node.item, ambient)
  // Items that have bits but no lanes would escape the limit, however many there are.
  if (!item || item.lanes.length === 0 || bitsOf(item) * count > MAX_LANED_BITS) return undefined
  return { kind: 'list', item, count, lanes: Array.from({ length: count }, () => item.lanes).flat() }
}

function planUnion(node: UnionNode, ambient: Ambient): LanePlan | undefined {
  const cases = planAll(node.cases, ambient)
  if (!cases) return undefined
  const lanes = wordWidths(caseIndexBits(node)).map((bits) => laneOf(bits, false))
  const starts = cases.map((each) => lanes.push(...each.lanes.map(oftenSmall)) - each.lanes.length)
  const indexOfCode = new Map(node.cases.map(({ code }, index) => [code, index]))
  return { kind: 'union', node, cases, starts, indexOfCode, lanes }
}

function planFrame(node: FrameNode, ambient: Ambient): LanePlan | undefined {
  // The filling would be written and checked at every capture.
  if (node.frame === 'fixedSize' && node.byteLength * 8 > MAX_LANED_BITS) return undefined
  const inside = ambientOfContent(node, ambient)
  const content = inside && planLanes(node.child, inside)
  return content && { kind: 'frame', around: aroundOf(node), content, lanes: content.lanes }
}

/** Gives up at the first part that has no plan, or that passes the limit. */
function planAll(parts: readonly { readonly node: Node }[], ambient: Ambient): LanePlan[] | undefined {
  const plans: LanePlan[] = []
  let bits = 0
  for (const { node } of parts) {
    const plan = planLanes(node, ambient)
    if (!plan || (bits += bitsOf(plan)) > MAX_LANED_BITS) return undefined
    plans.push(plan)
  }
  return plans
}

/** The width of the lane that holds the index of a union's case. */
export function caseIndexBits({ cases }: UnionNode): number {
  return 32 - Math.clz32(cases.length - 1)
}

/** The widths of a varint's lanes, the low one first. */
export function varintWidths({ min, max, signed }: VarintNode): number[] {
  return wordWidths(Math.max(max, -1 - min).toString(2).length + (signed ? 1 : 0))
}

function wordWidths(bits: number): number[] {
  return Array.from({ length: Math.ceil(bits / 32) }, (_, index) => Math.min(bits - index * 32, 32))
}

function laneOf(bits: number, isQuantity: boolean): Lane {
  return { bits, isQuantity, isOftenSmall: false }
}

function oftenSmall(lane: Lane): Lane {
  return { ...lane, isOftenSmall: true }
}

function bitsOf({ lanes }: LanePlan): number {
  return lanes.reduce((sum, { bits }) => sum + bits, 0)
}
