import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { flatSchemas, runs, schemas } from '../../support/schemas.js'
import type { Scenes } from '../observe.js'

const seed = Number(process.env.BITLOOM_SEED ?? 1)
const terms = [
  ...fc.sample(flatSchemas(), { seed, ...runs(4) }),
  ...fc.sample(schemas(2), { seed, ...runs(40) }),
]

/** A bundler renames the variables in a schema's text, so the scenes go by these numbers. */
export const codecs = terms.map(({ value }) => value)
export const texts = terms.map(({ text }) => text)

// One of the laws is that the two back ends agree, on bad values and damaged bytes too.
export const scenes: Scenes = Object.fromEntries(
  codecs.map((codec, index) => [index, () => checkLaws(codec, { runs: 4, seed })]),
)
