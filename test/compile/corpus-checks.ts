import { isDeepStrictEqual } from 'node:util'
import { codecsOf, definitionsIn } from '../../src/compiled/definitions.js'
import { hasOwnFunctions } from '../../src/compiled/printed.js'
import { nodesIn } from '../../src/schema/children.js'
import { definitions } from '../corpus/definitions/index.js'
import { entries, type Entry } from '../corpus/entries.js'
import type { Observed } from './support.js'

// Each takes what was seen of `programs/corpus.ts`, and gives the names of the entries that fail.

export function differingEntries({ scenes }: Observed): string[] {
  const differs = ({ name, payloads, value }: Entry) => {
    const result = scenes[name]!.result as Omit<Entry, 'name'>
    const mayDiffer = payloads.length === 0 || definitions[name]!.writerMayImprove
    return (
      !isDeepStrictEqual(result.value, value) || !(mayDiffer || isDeepStrictEqual(result.payloads, payloads))
    )
  }
  return entries.filter(differs).map(({ name }) => name)
}

/** Those that have something to compile, and called no printed function. */
export function uncompiledEntries({ scenes }: Observed): string[] {
  const compilable = Object.keys(definitions).filter((name) =>
    definitionsIn(definitions[name]!.subject)
      .flatMap(codecsOf)
      .some(({ node }) => nodesIn(node).some(hasOwnFunctions)),
  )
  if (compilable.length < 200) throw new Error(`Only ${compilable.length} entries have anything to compile`)
  return compilable.filter((name) => scenes[name]!.calls === 0)
}
