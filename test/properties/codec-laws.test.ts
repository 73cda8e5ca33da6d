import { addressSpace, mapOf, pointer, sparse, u32, u8 } from 'bitloom'
import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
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

test('values are generated for a default that holds a pointer', () => {
  const scores = pointer(mapOf(u8, u8), { offset: u32 })
  const codec = addressSpace(sparse({ scores }, { defaults: { scores: new Map([[1, 2]]) } }))
  expect(() => checkLaws(codec, { runs: 20, seed: 1 })).not.toThrow()
})
