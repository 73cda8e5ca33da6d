import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, test } from 'vitest'
import { flatSchemas, runs, schemas, VERSIONS, wideSchemas } from '../support/schemas.js'

const seeds = fc.noShrink(fc.nat())
const versions = fc.constantFrom(undefined, undefined, ...VERSIONS)

describe('the laws hold', () => {
  test.each([
    ['single codecs', schemas(0), 150, 12],
    ['runs of fixed fields', flatSchemas(), 40, 5],
    ['nested schemas', schemas(2), 100, 5],
    ['deeply nested schemas', schemas(4), 30, 3],
    ['schemas that compile to several functions', fc.noShrink(wideSchemas()), 1, 3],
  ])('for %s', (_, generator, count, valuesEach) => {
    fc.assert(
      fc.property(generator, versions, seeds, ({ value: codec }, version, seed) =>
        checkLaws(codec, { runs: valuesEach, seed, ...(version && { version }) }),
      ),
      runs(count),
    )
  })
})
