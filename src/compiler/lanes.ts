import { childrenOf } from '../schema/children.js'
import type { Node } from '../schema/node.js'
import type { Builder } from './builder.js'
import type { Host, LaneEmitters, Source } from './emitters.js'
import { floatValue } from './floats.js'
import { lowBits, or, shl, shr, type Expression } from './form.js'

// Codes as a row of integers, in place of bytes.

/** Whether a node is made only of numbers and plain structs, whose codes can be emitted lane by lane. */
export function suitsLanes(node: Node, host: Host): boolean {
  if (!host.emittersOf(node, true)?.suitsLanes) return false
  return (node.kind === 'table' ? [node.tag] : childrenOf(node)).every((child) => suitsLanes(child, host))
}

/** A `nextLane` that cuts the lanes out of words in which they lie end to end, as they do on the wire. */
export function lanesOfWords(words: readonly Expression[]): (bits: number) => Expression {
  let offset = 0
  return (bits) => {
    const [index, shift] = [offset >>> 5, offset & 31]
    offset += bits
    const low = shr(words[index]!, shift)
    return lowBits(shift + bits > 32 ? or(low, shl(words[index + 1]!, 32 - shift)) : low, bits)
  }
}

/** Reads a node that `suitsLanes` from the lanes that `nextLane` gives, each with no bit set above its width. */
export class LaneSource implements Source {
  readonly bigEndian = false

  constructor(
    readonly code: Builder,
    private readonly host: Host,
    private readonly nextLane: (bits: number) => Expression,
  ) {}

  emit(node: Node): Expression {
    return (this.host.emittersOf(node, true) as LaneEmitters<Node>).read(this, node)
  }

  take(bits: number): Expression {
    return bits === 0 ? 0 : this.code.define('code', this.nextLane(bits))
  }

  takeFloat32(): Expression {
    return this.code.define('float', floatValue(this.code, this.take(32)))
  }
}
