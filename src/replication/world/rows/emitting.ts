import type { Ambient } from '../../../bits/ambient.js'
import type { Builder } from '../../../compiler/builder.js'
import type { LaneEmitters } from '../../../compiler/emitters.js'
import { call, constant, type Expression } from '../../../compiler/form.js'
import { compiler } from '../../../runtime/compiled.js'
import { unchanged } from '../../../schema/conversions.js'
import type { FrameNode } from '../../../schema/frames.js'
import type { MapNode, Node } from '../../../schema/node.js'
import { ambientOfContent } from '../../../schema/scopes.js'

/** What the emitters of a row's writing and of its reading share. They serve the nodes that `groupFields` inlines. */
export abstract class RowEmitter {
  /** A lane holds a number's natural code, whatever the byte order in force. */
  readonly bigEndian = false

  constructor(
    readonly code: Builder,
    protected ambient: Ambient,
  ) {}

  protected emittersOf(node: Node): LaneEmitters<Node> {
    return compiler.emittersOf(node, true) as LaneEmitters<Node>
  }

  protected converted(convert: MapNode['encode'], value: Expression): Expression {
    if (convert === unchanged) return value
    return this.code.define('converted', call(convert, value, constant(compiler.cursorUnder(this.ambient))))
  }

  protected inside<R>(node: FrameNode, emit: () => R): R {
    const outer = this.ambient
    this.ambient = ambientOfContent(node, outer)!
    const result = emit()
    this.ambient = outer
    return result
  }
}

/** The node without any byte order that it states itself. */
export function inNaturalOrder(node: Node): Node {
  if (node.kind === 'table') return { ...node, tag: inNaturalOrder(node.tag) }
  return 'order' in node ? { ...node, order: 'little' } : node
}
