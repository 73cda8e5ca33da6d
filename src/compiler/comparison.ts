import type { BitCursor } from '../bits/cursor.js'
import { casePicker } from '../schema/codes.js'
import { unchanged } from '../schema/conversions.js'
import {
  isDependent,
  type ListNode,
  type Node,
  type PlainField,
  type StructNode,
  type UnionNode,
} from '../schema/node.js'
import { axesOf } from '../schema/packing.js'
import { Builder } from './builder.js'
import type { Host, LaneEmitters, Sink } from './emitters.js'
import { float32Code } from './floats.js'
import {
  allOf,
  anyOf,
  call,
  cond,
  constant,
  eq,
  isNot,
  item,
  lt,
  member,
  ne,
  not,
  type Expression,
  type Routine,
} from './form.js'
import { checkShape, fieldValue } from './kinds/struct.js'

/** Gives the comparison to call for a node that is not inlined. */
type ComparisonOf = (node: Node) => (a: unknown, b: unknown, cursor: BitCursor) => boolean

/** JIT compilers stop optimizing very long functions, so parts past this many statements are called. */
const MAX_STATEMENTS = 1000

/**
 * `(a, b, cursor) => whether the two would write the same bits`. Numbers are compared as they are, and turned into
 * codes only if they differ. For a value that does not fit, the answer means nothing.
 */
export function comparingRoutine(node: Node, host: Host, comparisonOf: ComparisonOf): Routine {
  const comparer = new Comparer(host, comparisonOf)
  comparer.emit(node, 'a', 'b')
  return comparer.code.finish(['a', 'b', 'cursor'], constant(true))
}

/** Emits `return false` where an encoder would fail. */
class ComparisonBuilder extends Builder {
  override failIf(...conditions: Expression[]): void {
    this.add(['if', anyOf(...conditions), [['return', constant(false)]]])
  }
}

class Comparer {
  readonly code = new ComparisonBuilder()

  constructor(
    private readonly host: Host,
    private readonly comparisonOf: ComparisonOf,
  ) {}

  emit(node: Node, a: Expression, b: Expression): void {
    const { code } = this
    if (code.size > MAX_STATEMENTS || (node.kind === 'struct' && node.fields.some(isDependent)))
      return this.emitCall(node, a, b)
    switch (node.kind) {
      case 'int':
      case 'varint':
      case 'table':
      case 'bigint':
      case 'text':
        return code.failIf(ne(a, b))
      case 'float':
      case 'half':
      case 'grid':
        return this.emitCodes(node, a, b, call(Object.is, a, b))
      case 'packed': {
        code.failIf(...[a, b].flatMap((value) => [isNot('object', value), eq(value, constant(null))]))
        const axes = axesOf(node).map((axis) => call(Object.is, member(a, axis), member(b, axis)))
        return this.emitCodes(node, a, b, allOf(...axes))
      }
      case 'struct':
        return this.emitStruct(node, a, b)
      case 'list':
        return this.emitList(node, a, b)
      case 'union':
        return this.emitUnion(node, a, b)
      case 'map': {
        const inner = (value: Expression): Expression =>
          node.encode === unchanged ? value : code.define('converted', call(node.encode, value, 'cursor'))
        return this.emit(node.child, inner(a), inner(b))
      }
      default:
        return this.emitCall(node, a, b)
    }
  }

  private emitCall(node: Node, a: Expression, b: Expression): void {
    this.code.failIf(not(call(this.comparisonOf(node), a, b, 'cursor')))
  }

  private emitCodes(node: Node, a: Expression, b: Expression, areEqual: Expression): void {
    const { code } = this
    code.when(not(areEqual), () => {
      const [first, second] = [this.lanesOf(node, a), this.lanesOf(node, b)]
      code.failIf(...first.map((lane, index) => ne(lane, second[index]!)))
    })
  }

  /** Emits a value's encoding into variables, and gives them. */
  private lanesOf(root: Node, given: Expression): Expression[] {
    const { code, host } = this
    const lanes: Expression[] = []
    const sink: Sink = {
      code,
      bigEndian: false,
      emit: (node, value) => (host.emittersOf(node, true) as LaneEmitters<Node>).write(sink, node, value),
      put: (lane) => void lanes.push(code.define('lane', lane)),
      putFloat32: (value) => sink.put(float32Code(code, value), 32),
    }
    sink.emit(root, given)
    return lanes
  }

  private emitStruct(node: StructNode, a: Expression, b: Expression): void {
    const { code } = this
    checkShape(code, node, a)
    checkShape(code, node, b)
    for (const field of node.fields as readonly PlainField[]) {
      if (field.presence !== 'filler')
        this.emit(field.node, fieldValue(code, a, field), fieldValue(code, b, field))
    }
  }

  private emitList(node: ListNode, a: Expression, b: Expression): void {
    const { code } = this
    const length = member(a, 'length')
    code.failIf(not(call(Array.isArray, a)), not(call(Array.isArray, b)), ne(length, member(b, 'length')))
    const index = code.variable('index')
    const body = code.nest(() => {
      this.emit(node.item, code.define('item', item(a, index)), code.define('item', item(b, index)))
      code.increase(index, 1)
    })
    code.add(['while', lt(index, length), body])
  }

  private emitUnion(node: UnionNode, a: Expression, b: Expression): void {
    const { code } = this
    const { by, cases } = node
    const pick = casePicker(node)
    const caseOf = (value: Expression): Expression =>
      by.rule === 'absence' ? cond(eq(value, constant(by.absent)), 0, 1) : call(pick, value)
    const index = code.define('case', caseOf(a))
    code.failIf(ne(index, caseOf(b)))
    const arms = cases.map((each, at) => [at, code.nest(() => this.emit(each.node, a, b))] as const)
    code.add(['switch', index, arms, [['fail']]])
  }
}
