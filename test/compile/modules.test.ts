import { expect, test } from 'vitest'
import { isTheirProject, observeScenes } from './support.js'

test.runIf(isTheirProject)(
  'two compiled modules both run their functions, until the interpreter is chosen',
  async () => {
    expect(await observeScenes(['first', 'later'])).toEqual({
      scenes: {
        first: { result: [7, 1], calls: 1, misses: 0 },
        later: { result: [2, 1], calls: 1, misses: 0 },
        interpreted: { result: [7, 1], calls: 0, misses: 0 },
      },
      attempts: 0,
      fallbacks: 0,
    })
  },
)
