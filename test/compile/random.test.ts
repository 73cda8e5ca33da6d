import { beforeAll, describe, expect, test } from 'vitest'
import { hasOwnFunctions } from '../../src/compiled/printed.js'
import { codecs, texts } from './programs/random.js'
import { isTheirProject, observeScenes, type Observed } from './support.js'

describe.runIf(isTheirProject)('compiled random schemas, where code generation is forbidden', () => {
  let seen: Observed
  // The program throws if one of them breaks a law.
  beforeAll(async () => void (seen = await observeScenes('random')))

  const schemas = () =>
    codecs.map(({ node }, index) => ({ node, text: texts[index]!, ...seen.scenes[index]! }))

  test('keep the laws, with no attempt to generate code and no fallback', () => {
    expect(Object.keys(seen.scenes)).toHaveLength(codecs.length)
    expect(seen).toMatchObject({ attempts: 0, fallbacks: 0 })
  })

  test('run compiled functions', () => {
    const compiled = schemas().filter(({ node }) => hasOwnFunctions(node))
    expect(compiled.length).toBeGreaterThan(codecs.length / 4)
    expect(compiled.filter(({ calls }) => calls === 0).map(({ text }) => text)).toEqual([])
  })

  test('have every function, unless a function of their own chooses a codec', () => {
    const known = schemas().filter(({ text }) => !/\b(bind|custom|arrayWithState|withContext)\(/.test(text))
    expect(known.length).toBeGreaterThan(codecs.length / 2)
    expect(known.filter(({ misses }) => misses > 0).map(({ text }) => text)).toEqual([])
  })
})
