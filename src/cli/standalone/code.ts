import type { Routine } from '../../compiler/form.js'
import { directReading, directWriting } from '../../compiler/routines.js'
import { isCompiling, link } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { engineOf, formOf, runBy } from '../../runtime/engines.js'
import { unchanged } from '../../schema/conversions.js'
import { callOf } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'
import { flatExport } from './flat-layout.js'
import type { Declaration, Library } from './library.js'
import {
  always,
  directReader,
  directWriter,
  precompiled,
  standaloneCodec,
  withVariants,
} from './linked/precompiled.js'
import { Linker } from './linker.js'
import { nameText, objectText } from './literals.js'
import { placesIn } from './places.js'
import { linkRoutine, Routines } from './routines.js'

export type Roots = readonly (readonly [name: string, node: Node])[]

/** Where the runtime would turn to the compiler, and what it finds there in a standalone module. */
function standInsOf(library: Library): Map<Declaration, Declaration> {
  const of = (value: object): Declaration => library.declarationOf(value)!
  return new Map([
    [of(compiler), of(precompiled)],
    [of(directWriting), of(directWriter)],
    [of(directReading), of(directReader)],
    [of(link), of(unchanged)],
    [library.declarationBeside(isCompiling, 'tryEvaluating'), of(always)],
  ])
}

/** The text of a module that exports these codecs, and imports nothing. */
export function codeOf(roots: Roots, library: Library): string {
  const standIns = standInsOf(library)
  const places = placesIn(roots)

  // The nodes go first and alone, so that a refusal names the field and not some function compiled from it.
  const trial = new Linker(library, { places, standIns, unusedOfEngines: ['emitters'] })
  for (const [, node] of roots) {
    trial.value(node, 'now')
    trial.output.settle()
  }

  const routines = new Routines()
  const exports = roots.map(([, node]) => flatExport(node, routines) ?? generalExport(node, routines))
  const print = (unusedOfEngines: readonly string[]): { linker: Linker; text: string } => {
    const finishNode = (node: Node, data: string): string => {
      const variants = routines.variants.get(node)
      if (!variants) return data
      const [write, read] = variants
      return linker.call(
        withVariants,
        data,
        routineTable(write, 'write', linker),
        routineTable(read, 'read', linker),
      )
    }
    const linker: Linker = new Linker(library, { places, standIns, unusedOfEngines, finishNode })
    const codecs = exports.map((write, index) => `const $${index} = ${write(linker)};`)
    const text = linker.output.print([...registration(linker), ...codecs])
    return { linker, text: `${text}\n${exportList(roots)}` }
  }
  // Only a module that makes nodes as it runs has to measure them.
  const { linker, text } = print(['emitters', 'measure', 'asCount'])
  return linker.output.has(library.declarationOf(runBy)) ? print(['emitters']).text : text
}

/** The codecs are declared as `$0`, `$1` and so on, since an export may be called `default` or `Map`. */
export function exportList(roots: Roots): string {
  return `export { ${roots.map(([name], index) => `$${index} as ${nameText(name)}`).join(', ')} };\n`
}

/** Compiles one export. Gives what writes its expression. */
function generalExport(node: Node, routines: Routines): (linker: Linker) => string {
  const { root, options } = callOf(node)
  const direct = routines.direct(root, options)
  routines.addRoot(root)
  return (linker) =>
    linker.call(
      standaloneCodec,
      linker.value(root, 'now'),
      linker.value(options, 'now'),
      routineTable(Object.entries(direct), 'direct', linker),
    )
}

function routineTable(
  routines: Iterable<[string | number, Routine | undefined]>,
  hint: string,
  linker: Linker,
): string {
  return objectText(
    [...routines].flatMap(([key, routine]) =>
      routine ? [[String(key), linkRoutine(routine, hint, linker)] as const] : [],
    ),
  )
}

/** The statement that registers the engines of the module's nodes, if anything looks for them. */
function registration(linker: Linker): string[] {
  const { library, output, nodes } = linker
  const registry = library.declarationBeside(engineOf, 'engines')
  const used = new Map<string, string>()
  output.settle()
  if (!output.has(registry)) return []
  // The code of an engine may refer to more nodes, which lengthen the list.
  for (const node of nodes) {
    const engine = engineOf(node)
    used.set(formOf(node), linker.value(engine, 'now'))
    output.settle()
  }
  return [`Object.assign(${linker.declared(registry, 'now')}, ${objectText([...used])});`]
}
