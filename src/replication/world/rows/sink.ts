import type { Ambient } from '../../../bits/ambient.js'
import type { Builder } from '../../../compiler/builder.js'
import type { Sink } from '../../../compiler/emitters.js'
import { float32Code } from '../../../compiler/floats.js'
import {
  add,
  allOf,
  call,
  cond,
  constant,
  div,
  eq,
  gt,
  isNot,
  item,
  lt,
  member,
  ne,
  not,
  or,
  shl,
  shr,
  sub,
  type Expression,
} from '../../../compiler/form.js'
import { lanesOfWords } from '../../../compiler/lanes.js'
import type { ListNode, Node, PackedNode, UnionNode, VarintNode } from '../../../schema/node.js'
import { axesOf, centreOf, components, packedLanes } from '../../../schema/packing.js'
import { nodeAt } from '../../../schema/versions.js'
import { inNaturalOrder, RowEmitter } from './emitting.js'
import { caseIndexBits, varintWidths } from './plan.js'

/** Emits the turning of a value into lanes. It needs the variables `raw` and `rawAt`. */
export class RowSink extends RowEmitter implements Sink {
  private laneCount = 0

  constructor(
    code: Builder,
    ambient: Ambient,
    /** A variable for each lane. They start as 0, and those of a union's other cases stay so. */
    private readonly lanes: readonly string[],
    /** The next free number of the entity's raw values. */
    public rawEnd: number,
  ) {
    super(code, ambient)
  }

  emit(given: Node, value: Expression): void {
    const node = nodeAt(given, this.ambient.version)
    switch (node.kind) {
      case 'varint':
        return this.emitVarint(node, value)
      case 'packed':
        return this.emitPacked(node, value)
      case 'union':
        return this.emitUnion(node, value)
      case 'list':
        return this.emitList(node, value)
      case 'map':
        return this.emit(node.child, this.converted(node.encode, value))
      case 'frame':
        return this.inside(node, () => this.emit(node.child, value))
      default:
        return this.emittersOf(node).write(this, inNaturalOrder(node), value)
    }
  }

  put(code: Expression, bits: number): void {
    if (bits > 0) this.code.assign(this.lanes[this.laneCount++]!, or(code, 0))
  }

  putFloat32(value: Expression): void {
    this.put(float32Code(this.code, value), 32)
  }

  private emitVarint(node: VarintNode, value: Expression): void {
    const { code } = this
    const { min, max, signed } = node
    code.failIf(not(call(Number.isInteger, value)), lt(value, min), gt(value, max))
    const isNegative = lt(value, 0)
    const magnitude = signed ? code.define('magnitude', cond(isNegative, sub(-1, value), value)) : value
    const [lowBits, highBits = 0] = varintWidths(node)
    this.put(signed ? or(shl(magnitude, 1), cond(isNegative, 1, 0)) : magnitude, lowBits!)
    this.put(div(magnitude, 2 ** (signed ? 31 : 32)), highBits)
  }

  /**
   * Packing takes a square root, so the last components that packed are kept, with their lanes end to end in words.
   * The two are stored together, so they hold whatever becomes of the row. No packing tells -0 from 0.
   */
  private emitPacked(node: PackedNode, value: Expression): void {
    const { code } = this
    const { widths } = node
    const nextRaw = (): Expression => item('raw', add('rawAt', this.rawEnd++))
    code.failIf(isNot('object', value))
    // All are read before any is stored, since a getter could encode something else.
    const parts = axesOf(node).map((axis) => code.define(axis, member(value, axis)))
    code.failIf(...parts.map((part) => isNot('number', part)))
    const kept = parts.map(nextRaw)
    const keptWords = packedWords(widths).map((word) => ({ word, place: nextRaw() }))
    code.when(not(allOf(...parts.map((part, index) => eq(part, kept[index]!)))), () => {
      parts.forEach((part, index) => code.assign(item(constant(components), index), part))
      code.run(call(node.packing.pack, constant(packedLanes), centreOf(node)))
      parts.forEach((part, index) => code.assign(kept[index]!, part))
      for (const { word, place } of keptWords) code.assign(place, word)
    })
    const nextLane = lanesOfWords(keptWords.map(({ place }) => code.define('word', or(place, 0))))
    for (const bits of widths) this.put(nextLane(bits), bits)
  }

  private emitUnion(node: UnionNode, value: Expression): void {
    const { code } = this
    const { by, cases } = node
    const indexLane = caseIndexBits(node) > 0 ? this.lanes[this.laneCount++] : undefined
    const arms = cases.map((each, index) =>
      code.nest(() => {
        if (indexLane) code.assign(indexLane, index)
        this.emit(each.node, value)
      }),
    )
    if (by.rule === 'absence') return code.add(['if', eq(value, constant(by.absent)), arms[0]!, arms[1]!])
    if (by.rule === 'key') code.failIf(isNot('object', value))
    code.add([
      'switch',
      by.rule === 'key' ? member(value, by.key) : call(by.pick, value),
      arms.map((arm, index) => [by.rule === 'key' ? constant(cases[index]!.name) : index, arm]),
      [['fail']],
    ])
  }

  private emitList(node: ListNode, value: Expression): void {
    const { code } = this
    const count = node.length.rule === 'fixed' ? node.length.count : 0
    code.failIf(not(call(Array.isArray, value)), ne(member(value, 'length'), count))
    for (let index = 0; index < count; index++) this.emit(node.item, code.define('item', item(value, index)))
  }
}

/** The lanes in `packedLanes`, end to end in words. */
function packedWords(widths: readonly number[]): Expression[] {
  const words: Expression[][] = []
  let offset = 0
  widths.forEach((bits, index) => {
    const lane = item(constant(packedLanes), index)
    const shift = offset & 31
    ;(words[offset >>> 5] ??= []).push(shl(lane, shift))
    if (shift + bits > 32) words.push([shr(lane, 32 - shift)])
    offset += bits
  })
  return words.map((pieces) => or(...pieces))
}
