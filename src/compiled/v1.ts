// The entry point `bitloom/compiled/v1`, which the output of `bitloom compile` imports.
import { stopGenerating } from '../runtime/choice.js'
import { engines } from '../runtime/engines.js'
import { buildOf, digestsOf, exportedDefinitions, foreignExport } from './manifest.js'
import { addFunctions } from './printed.js'

// A compiled module imports this one before its source, which may use its codecs as it loads.
stopGenerating()

/** What `bitloom compile` writes of a module. */
export interface Compiled {
  /** The path by which the output imports its source. */
  readonly source: string
  /** Identifies the build of bitloom that wrote it. */
  readonly build: string
  /** The name of each export that holds definitions, and a digest of them. */
  readonly exports: readonly (readonly [string, string])[]
  /** The printed functions, by a digest of their text. */
  readonly functions: Readonly<Record<string, (...constants: never[]) => unknown>>
}

/**
 * Makes a module's definitions use the functions that were printed for them, or throws if those are stale. Only the
 * output of `bitloom compile` calls it.
 */
export function useCompiled(exports: object, compiled: Compiled): void {
  const problem = problemOf(exports, compiled)
  if (problem) throw new Error(`The compiled form of ${compiled.source} ${problem}`)
  addFunctions(compiled.functions)
}

function problemOf(exports: object, { build, exports: recorded }: Compiled): string | undefined {
  const stale = (reason: string): string => `is stale: ${reason}. Run bitloom compile again.`
  const otherBuild = stale('another build of bitloom wrote it')
  // Another release may describe the same definitions differently.
  if (!build.startsWith(`${engines.revision}.`)) return otherBuild
  const exported = exportedDefinitions(exports)
  const foreign = foreignExport(exported)
  if (foreign !== undefined)
    return `cannot be used: another copy of bitloom made ${foreign}. Install only one.`
  const now = new Map(digestsOf(exported))
  for (const [name, digest] of recorded) {
    if (now.get(name) !== digest) return stale(`${name} ${now.has(name) ? 'has changed' : 'is gone'}`)
    now.delete(name)
  }
  // Where the source is turned into CommonJS, its whole namespace may turn up again under these names.
  for (const name of now.keys())
    if (name !== 'default' && name !== 'module.exports') return stale(`${name} is new`)
  const known = new Map(recorded.map(([name]) => [name, exported.get(name)!]))
  return build === buildOf(known) ? undefined : otherBuild
}
