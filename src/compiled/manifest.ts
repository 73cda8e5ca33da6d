import { readingRoutine, writingRoutine } from '../compiler/routines.js'
import { fingerprintOf } from '../replication/versioning/fingerprint.js'
import { compiler } from '../runtime/compiled.js'
import { engines } from '../runtime/engines.js'
import { nodesIn } from '../schema/children.js'
import { codecsOf, definitionsIn, digestOf, type Definition } from './definitions.js'
import { generalVariant, hasOwnFunctions, print } from './printed.js'

// What a compiled module records of the source and the library that made it, to notice that either has changed.

/** By the export's name, in a fixed order. Exports that hold no definition are left out. */
export type ExportedDefinitions = ReadonlyMap<string, readonly Definition[]>

export function exportedDefinitions(exports: object): ExportedDefinitions {
  const entries = Object.entries(exports).map(([name, value]) => [name, definitionsIn(value)] as const)
  return new Map(entries.filter(([, found]) => found.length > 0).sort(([a], [b]) => (a < b ? -1 : 1)))
}

export function digestsOf(exported: ExportedDefinitions): [name: string, digest: string][] {
  return [...exported].map(([name, definitions]) => [name, digestOf(definitions)])
}

/** Identifies a build of the library: its release, and a digest of the code that it generates for one codec. */
export function buildOf(exported: ExportedDefinitions): string {
  const codecs = [...exported.values()].flat().flatMap(codecsOf)
  const sample = nodesIn(codecs[0]!.node).find(hasOwnFunctions)
  const routines = sample ? [writingRoutine, readingRoutine] : []
  const digests = routines.map(
    (routineOf) => print(routineOf(sample!, generalVariant(false), compiler)).digest,
  )
  return `${engines.revision}.${fingerprintOf(digests)}`
}

/** The name of an export that another installed copy of the library made. That copy would not find the functions. */
export function foreignExport(exported: ExportedDefinitions): string | undefined {
  const isForeign = (definition: Definition): boolean =>
    codecsOf(definition).some((codec) => codec.engines !== engines)
  return [...exported].find(([, definitions]) => definitions.some(isForeign))?.[0]
}
