import type { BitCursor } from '../bits/cursor.js'
import type { Variant } from '../compiler/byte-access.js'
import type { Routine } from '../compiler/form.js'
import { printClosure } from '../compiler/printer.js'
import { fingerprintOf } from '../replication/versioning/fingerprint.js'
import type { Step } from '../runtime/backend.js'
import { link, stopGenerating } from '../runtime/choice.js'
import { byVariant, compiler, makeStepsBy, type StepMaker } from '../runtime/compiled.js'
import { childrenOf } from '../schema/children.js'
import type { Node } from '../schema/node.js'

// A program that was compiled ahead of time still builds its routines. In place of evaluating a routine's text, it looks
// up the function that was printed with that same text. So whatever it finds is what the compiler would have made.

/** A printed function, which takes its routine's constants first. */
export type Factory = (...constants: never[]) => unknown

export interface Printed {
  /** The digest of `text`, by which the function is looked up. */
  readonly digest: string
  /** The source of its `Factory`. */
  readonly text: string
  readonly constants: readonly unknown[]
}

export function print(routine: Routine): Printed {
  const [closure, constants] = printClosure(routine, 'bitloom')
  const text = `(${[...constants.values()]}) => ${closure}`
  return { digest: fingerprintOf(text), text, constants: [...constants.keys()] }
}

/** A leaf's function would be no faster than the interpreter's step, so none is printed. */
export function hasOwnFunctions(node: Node): boolean {
  return compiler.emittersOf(node, false) !== undefined && childrenOf(node).length > 0
}

/** The variant whose code works for every cursor in that byte order. */
export function generalVariant(bigEndian: boolean): Variant {
  return { aligned: false, hasView: false, bigEndian }
}

/** Counts routines that had no printed function. A miss changes only the speed, so tests check this count. */
export const misses = { count: 0 }

const factories = /* @__PURE__ */ new Map<string, Factory>()

/**
 * Caches each factory's latest function. Engines specialize a closure for its constants only while it is the only one.
 */
const made = /* @__PURE__ */ new Map<Factory, { constants: readonly unknown[]; result: unknown }>()

export function addFunctions(functions: Readonly<Record<string, Factory>>): void {
  for (const [digest, factory] of Object.entries(functions)) factories.set(digest, factory)
  makeStepsBy(printedStep)
  stopGenerating(findFunction)
}

function findFunction(routine: Routine): unknown {
  const { digest, constants } = print(routine)
  const factory = factories.get(digest)
  if (!factory) {
    misses.count++
    return false
  }
  if (!made.get(factory)?.constants.every((constant, index) => constant === constants[index]))
    made.set(factory, { constants, result: factory(...(constants as never[])) })
  return made.get(factory)!.result
}

/** Where there is no function, the interpreter's step runs this node alone, around the steps of its children. */
const printedStep: StepMaker = (node, routineOf, build) => {
  if (!hasOwnFunctions(node)) return build(node, compiler)
  const find = (variant: Variant): Step<BitCursor> | false => link(routineOf(node, variant, compiler))
  return byVariant((variant) => {
    const found = find(variant) || find(generalVariant(variant.bigEndian))
    if (found) return found
    let step = build(node, compiler)
    let known = factories.size
    return (cursor, value) => {
      // Another compiled module has been loaded since, and may have the function.
      if (known !== factories.size) {
        known = factories.size
        step = find(variant) || step
      }
      return step(cursor, value)
    }
  })
}
