import type { Ambient } from '../../../bits/ambient.js'
import type { Builder } from '../../../compiler/builder.js'
import type { Source } from '../../../compiler/emitters.js'
import { floatValue } from '../../../compiler/floats.js'
import { add, and, cond, gt, lt, mul, shr, sub, type Expression } from '../../../compiler/form.js'
import type { UnionNode, Node, VarintNode } from '../../../schema/node.js'
import { nodeAt } from '../../../schema/versions.js'
import { inNaturalOrder, RowEmitter } from './emitting.js'
import { caseIndexBits, varintWidths } from './plan.js'

/** Emits the reading of a value from its lanes, which `nextLane` gives in order. */
export class RowSource extends RowEmitter implements Source {
  constructor(
    code: Builder,
    ambient: Ambient,
    private readonly nextLane: () => Expression,
  ) {
    super(code, ambient)
  }

  emit(given: Node): Expression {
    const node = nodeAt(given, this.ambient.version)
    switch (node.kind) {
      case 'varint':
        return this.emitVarint(node)
      case 'union':
        return this.emitUnion(node)
      case 'list': {
        const items = Array.from({ length: node.length.rule === 'fixed' ? node.length.count : 0 }, () =>
          this.emit(node.item),
        )
        return this.code.define('items', ['array', ...items])
      }
      case 'map':
        return this.converted(node.decode, this.emit(node.child))
      case 'frame':
        return this.inside(node, () => this.emit(node.child))
      default:
        return this.emittersOf(node).read(this, inNaturalOrder(node))
    }
  }

  take(bits: number): Expression {
    return bits === 0 ? 0 : this.code.define('code', this.nextLane())
  }

  takeFloat32(): Expression {
    return this.code.define('float', floatValue(this.code, this.take(32)))
  }

  private emitVarint(node: VarintNode): Expression {
    const { code } = this
    const signBits = node.signed ? 1 : 0
    const [low, high = 0] = varintWidths(node).map((bits) => this.take(bits))
    // Without the test, small numbers would be doubles too, which an object must box.
    const small = shr(low!, signBits)
    const magnitude = code.define('magnitude', cond(high, add(mul(high, 2 ** (32 - signBits)), small), small))
    const value = node.signed
      ? code.define('int', cond(and(low!, 1), sub(-1, magnitude), magnitude))
      : magnitude
    code.failIf(lt(value, node.min), gt(value, node.max))
    return value
  }

  private emitUnion(node: UnionNode): Expression {
    const { code } = this
    const value = code.variable('case')
    const index = this.take(caseIndexBits(node))
    const arms = node.cases.map(
      (each, at) => [at, code.nest(() => code.assign(value, this.emit(each.node)))] as const,
    )
    code.add(['switch', index, arms, [['fail']]])
    return value
  }
}
