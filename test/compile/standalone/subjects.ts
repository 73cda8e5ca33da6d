import { array, string, struct, u16, type Codec } from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { isCodec } from '../../../src/runtime/options.js'
import { save } from '../../corpus/definitions/gvas.js'
import { definitions } from '../../corpus/definitions/index.js'
import { entries } from '../../corpus/entries.js'
import { fromHex } from '../../support/bytes.js'
import { realFile, realFiles } from '../../support/files.js'
import { scalars, strings } from '../../support/leaf-schemas.js'
import { runs, schemas, VERSIONS } from '../../support/schemas.js'
import { call, defined, type Term } from '../../support/terms.js'
import { builtIns } from './built-ins.js'
import type { Sample, Subject } from './compare.js'

/** The sets of codecs that are compared with their standalone forms. */
export const subjects = {
  corpus: corpusSubjects,
  builtIns: () =>
    Object.entries(builtIns as unknown as Record<string, Codec<unknown>>).map(([name, codec], seed) => ({
      name,
      codec,
      samples: name === 'gvas' ? savedGames() : samplesOf(codec, seed),
    })),
  random: () => randomSubjects(schemas(2), 15),
  flat: () => randomSubjects(smallStructs(), 30),
  large: largeSubjects,
} satisfies Record<string, () => Subject[]>

/** The corpus's codecs, with its stored payloads, under a version that reads them. An effort of 10 takes all. */
function corpusSubjects(): Subject[] {
  const some = entries.filter((_, index) => index % 10 < runs(1).numRuns)
  return some.flatMap(({ name, payloads }) => {
    const codec = definitions[name]!.subject as Codec<unknown>
    if (!isCodec(codec)) return []
    const samples = payloads.map(fromHex).flatMap((bytes) =>
      [undefined, ...VERSIONS.map((version) => ({ version }))]
        .flatMap((options) => {
          const result = codec.decode(bytes, options)
          return result._tag === 'Right' ? [{ value: result.right, bytes, options }] : []
        })
        .slice(0, 1),
    )
    return samples.length > 0 ? [{ name, codec, samples }] : []
  })
}

function savedGames(): Sample[] {
  const real = realFiles('gvas')
    .map(realFile)
    .filter(({ length }) => length < 20_000)
  return [gvas().encode(save(5, 4, 1012)), ...real.slice(0, runs(2).numRuns)].map((bytes) => {
    const result = gvas().decode(bytes)
    return { bytes, value: result._tag === 'Right' ? result.right : undefined }
  })
}

function samplesOf(codec: Codec<unknown>, seed: number): Sample[] {
  return [undefined, { version: VERSIONS[seed % VERSIONS.length] }].flatMap((options) =>
    fc.sample(arbitrary(codec, options), { seed, numRuns: 2 }).map((value) => ({ value, options })),
  )
}

/** What the text of a random schema has if the schema holds a function or a class of the tests'. */
const OWN_FUNCTION =
  /\b(?:imap|refine|bind|custom|flipped|withContext|arrayWithState|arrayThrough|transformed|migrate|compute|Sword)\b|tag > 0/

function randomSubjects(terms: fc.Arbitrary<Term>, count: number): Subject[] {
  return fc
    .sample(
      terms.filter(({ text }) => !OWN_FUNCTION.test(text)),
      { seed: 13, ...runs(count) },
    )
    .map(({ text, value: codec }, seed) => ({ name: text, codec, samples: samplesOf(codec, seed) }))
}

/** Many of these are flat. */
function smallStructs(): fc.Arbitrary<Term> {
  const leaf = fc.oneof({ arbitrary: scalars, weight: 4 }, strings)
  const field = fc.oneof(
    { arbitrary: leaf, weight: 6 },
    defined([fc.constantFrom('optional', 'nullable', 'bigEndian', 'vec2'), leaf], call),
    defined([leaf, leaf], (first, second) => call('tuple', [first, second])),
    defined([leaf, leaf], (p, q) =>
      call('tagged', 'type', { p: call('struct', { p }), q: call('struct', { q }) }),
    ),
  )
  return defined([field, field, field], (a, b, c) => call('struct', { a, 'not a name': b, c }))
}

/** Messages that outgrow the memory which small ones are written to. */
function largeSubjects(): Subject[] {
  const Note = struct({ id: u16, text: string() })
  const notes = [5, 2000, 600_000, 70].map((count) => ({ id: 1, text: 'é'.repeat(count) }))
  return [
    { name: 'text', codec: Note as Codec<unknown>, samples: notes.map((value) => ({ value })) },
    { name: 'list', codec: array(Note) as Codec<unknown>, samples: [{ value: Array(500).fill(notes[0]) }] },
  ]
}
