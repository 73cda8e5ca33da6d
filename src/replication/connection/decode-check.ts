import { toFault } from '../../bits/fault.js'
import { hidesChildren, nodesIn } from '../../schema/children.js'
import { alwaysDecodes } from '../../schema/decodable.js'
import { isDependent, type Node } from '../../schema/node.js'

/**
 * Finds values that encode but do not decode, such as one that passes `refine` and fails it once it is rounded.
 * The sender decodes what it has written, so that the report reaches the side that made the value.
 */
export class DecodeCheck {
  /** False where the reader is known to accept whatever the writer does. */
  readonly isNeeded: boolean
  private hasDecoded = false

  constructor(private readonly node: Node) {
    this.isNeeded = !alwaysDecodes(node)
  }

  /**
   * Runs `decode`, and throws its `Fault`. An exception from a user's function is different: the function may just be
   * unable to run at this end. It is rethrown only once all of the codec's functions are known to have run here. Until
   * then the result is `false`.
   */
  run(decode: () => unknown): boolean {
    try {
      decode()
      return (this.hasDecoded = true)
    } catch (thrown) {
      const fault = toFault(thrown)
      if (!fault.isException || (this.hasDecoded && !nodesIn(this.node).some(skipsParts))) throw fault
      return false
    }
  }
}

/** True if decoding a value may skip some of the node's children, and so their functions. */
function skipsParts(node: Node): boolean {
  if (node.kind === 'struct') return node.maskBits > 0 || node.fields.some(isDependent)
  return node.kind === 'union' || node.kind === 'list' || node.kind === 'frame' || hidesChildren(node)
}
