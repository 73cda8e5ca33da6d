import { engineOf, formOf, runBy } from '../../runtime/engines.js'
import { callOf } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'
import { fixedParts } from './fixed-layout.js'
import type { Declaration, Library } from './library.js'
import { fixedCodec } from './linked/fixed.js'
import { standaloneCodec, withVariants } from './linked/precompiled.js'
import { Linker } from './linker.js'
import { nameText, objectText } from './literals.js'
import { placesIn } from './places.js'
import { linkRoutine, Routines } from './routines.js'
import type { Routine } from '../../compiler/form.js'

export type Roots = readonly (readonly [name: string, node: Node])[]

const PRECOMPILED = 'cli/standalone/linked/precompiled.js'

/** Where the runtime would turn to the compiler, and what it finds there in a standalone module. */
const STAND_INS = [
  ['runtime/compiled.js', 'compiler', PRECOMPILED, 'precompiled'],
  ['compiler/routines.js', 'directWriting', PRECOMPILED, 'directWriter'],
  ['compiler/routines.js', 'directReading', PRECOMPILED, 'directReader'],
  ['runtime/choice.js', 'tryEvaluating', PRECOMPILED, 'always'],
  ['runtime/choice.js', 'link', 'schema/conversions.js', 'unchanged'],
] as const

/** The text of a module that exports these codecs, and imports nothing. */
export function codeOf(roots: Roots, library: Library): string {
  const standIns = new Map<Declaration, Declaration>(
    STAND_INS.map(([file, name, newFile, newName]) => [
      library.declarationIn(file, name),
      library.declarationIn(newFile, newName),
    ]),
  )
  const places = placesIn(roots)

  // The nodes go first and alone, so that a refusal names the field and not some function compiled from it.
  const trial = new Linker(library, { places, standIns, unusedOfEngines: ['emitters'] })
  for (const [, node] of roots) {
    trial.value(node, 'now')
    trial.output.settle()
  }

  const routines = new Routines()
  const exports = roots.map(([, node]) => compiled(node, routines))
  const link = (unusedOfEngines: readonly string[]): { linker: Linker; text: string } => {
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
  const { linker, text } = link(['emitters', 'measure', 'asCount'])
  return linker.output.has(library.declarationOf(runBy, library.closureOf(runBy)!))
    ? link(['emitters']).text
    : text
}

/** The codecs are declared as `$0`, `$1` and so on, since an export may be called `default` or `Map`. */
export function exportList(roots: Roots): string {
  return `export { ${roots.map(([name], index) => `$${index} as ${nameText(name)}`).join(', ')} };\n`
}

/** Compiles one export. Gives what writes its expression. */
function compiled(node: Node, routines: Routines): (linker: Linker) => string {
  const { root, options } = callOf(node)
  const direct = routines.direct(root, options)
  const parts = root === node && fixedParts(root)
  if (parts)
    return (linker) =>
      linker.call(
        fixedCodec,
        String(root.extent.maxBits),
        linkRoutine(direct.byBytes!, 'write', linker),
        linkRoutine(direct.read!, 'read', linker),
        linker.value(parts, 'now'),
      )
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
  const registry = library.declarationIn('runtime/engines.js', 'engines')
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
