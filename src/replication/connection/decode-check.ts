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
   * Throws the `Fault` that `decode` does. An exception from a user's function may only mean that the function
   * cannot run at this end. So it counts once every function in the codec is known to have run here. Until then, this
   * gives `false` for it.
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

/** Whether some values of a node do not run all of its parts. */
function skipsParts(node: Node): boolean {
  if (node.kind === 'struct') return node.maskBits > 0 || node.fields.some(isDependent)
  return node.kind === 'union' || node.kind === 'list' || node.kind === 'frame' || hidesChildren(node)
}
