import { beforeAll, describe, expect, test } from 'vitest'
import { differingEntries, uncompiledEntries } from './corpus-checks.js'
import { isTheirProject, observeScenes, type Observed } from './support.js'

describe.runIf(isTheirProject)('the compiled corpus, where code generation is forbidden', () => {
  let seen: Observed
  beforeAll(async () => void (seen = await observeScenes('corpus')))

  test('never tries to generate code, and never falls back', () => {
    expect(seen).toMatchObject({ attempts: 0, fallbacks: 0 })
  })

  test('writes and reads every entry as it was recorded', () => expect(differingEntries(seen)).toEqual([]))

  test('runs compiled functions', () => expect(uncompiledEntries(seen)).toEqual([]))
})
