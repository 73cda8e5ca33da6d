import { generalVariant, hasOwnFunctions, print } from '../../compiled/printed.js'
import type { Variant } from '../../compiler/byte-access.js'
import type { Routine } from '../../compiler/form.js'
import { readingRoutine, writingRoutine } from '../../compiler/routines.js'
import { compiler } from '../../runtime/compiled.js'
import { planOf } from '../../runtime/plan.js'
import { childrenOf } from '../../schema/children.js'
import { isDependent, type Node } from '../../schema/node.js'
import type { NodeGraph } from './node-graph.js'

/** Where a node may be met. */
export interface Place {
  readonly bigEndian: boolean
  /** Whether it is likely to start in the middle of a byte. */
  readonly isBitwise: boolean
}

/** The functions to print. It follows each routine into the nodes that it calls instead of inlining them. */
export class FunctionSet {
  /** By digest. */
  readonly texts = new Map<string, string>()
  /** Whether a function that may choose any codec runs in big-endian order. */
  hidesBigEndianParts = false
  private readonly visited = new Map<Node, Set<string>>()

  constructor(readonly graph: NodeGraph) {}

  /** `inlined` are the roots of the nodes that the routine was made of. */
  add(routine: Routine | undefined, inlined: readonly Node[] = [], place?: Place): void {
    if (!routine) return
    const { digest, text, constants } = print(routine)
    this.texts.set(digest, text)
    const steps = new Set(constants)
    for (const root of inlined) {
      const called = this.graph.from(root).filter((node) => {
        const { compiledWrite, compiledRead } = planOf(node)
        return steps.has(compiledWrite) || steps.has(compiledRead)
      })
      for (const node of called) this.addPart(node, place ?? this.placeOf(root))
    }
  }

  /** The functions that write and read a whole message with a cursor, which starts on a whole byte. */
  addMessage(node: Node, bigEndian = false): void {
    const place = { ...this.placeOf(node), bigEndian }
    if (hasOwnFunctions(node)) this.addVariants(node, true, place)
    else this.addPart(node, place)
  }

  /** The same for a codec that the program may also put elsewhere, such as behind a flag in a `BitWriter`. */
  addExposed(node: Node, bigEndian: boolean): void {
    this.addMessage(node, bigEndian)
    if (hasOwnFunctions(node))
      this.addVariant(node, generalVariant(bigEndian), { ...this.placeOf(node), bigEndian })
  }

  private addPart(node: Node, place: Place): void {
    const { bigEndian, isBitwise } = place
    const places = this.visited.get(node) ?? this.visited.set(node, new Set()).get(node)!
    const key = `${bigEndian} ${isBitwise}`
    if (places.has(key)) return
    places.add(key)
    if (hasOwnFunctions(node)) {
      for (const aligned of isBitwise ? [true, false] : [true]) this.addVariants(node, aligned, place)
      return
    }
    if (bigEndian && choosesFreely(node)) this.hidesBigEndianParts = true
    const inside = { isBitwise, bigEndian: isBigEndianInside(node) ?? bigEndian }
    for (const part of this.stepsIn(node)) this.addPart(part, inside)
  }

  /** The nodes whose steps the interpreter's step calls. Two frames pick a case of their union themselves. */
  private stepsIn(node: Node): Node[] {
    const parts = this.graph.partsOf(node)
    if (node.kind !== 'frame') return parts
    const picksCase = node.frame === 'firstOf' || (node.frame === 'pointer' && node.absent !== undefined)
    return parts.flatMap((part) => (picksCase && part === node.child ? childrenOf(part) : [part]))
  }

  /** The start of a message, and the places of the parts in it. */
  private placeOf(root: Node): Place {
    return { bigEndian: false, isBitwise: this.graph.from(root).some(leavesOddBits) }
  }

  private addVariants(node: Node, aligned: boolean, place: Place): void {
    for (const hasView of [true, false])
      this.addVariant(node, { aligned, hasView, bigEndian: place.bigEndian }, place)
  }

  private addVariant(node: Node, variant: Variant, place: Place): void {
    for (const routineOf of [writingRoutine, readingRoutine])
      this.add(routineOf(node, variant, compiler), [node], place)
  }
}

function isBigEndianInside(node: Node): boolean | undefined {
  if (node.kind !== 'frame') return undefined
  if (node.frame === 'byteOrder') return node.endian === 'big'
  return node.frame === 'msbFirst' ? false : undefined
}

function choosesFreely(node: Node): boolean {
  if (node.kind === 'struct') return node.fields.some((field) => isDependent(field) && !field.known)
  return node.kind === 'custom' || node.kind === 'contextual'
}

/** Whether the node's own bits, apart from those of its parts, may not be whole bytes. */
function leavesOddBits(node: Node): boolean {
  switch (node.kind) {
    case 'struct':
      return node.maskBits % 8 !== 0 || choosesFreely(node)
    case 'list':
    case 'union':
    case 'map':
    case 'frame':
    case 'select':
    case 'lazy':
      return false
    default:
      return !node.extent.wholeBytes
  }
}
