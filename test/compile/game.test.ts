import { beforeAll, describe, expect, test } from 'vitest'
import { foreseen, partlyForeseen, scenes, unforeseen } from './programs/game.js'
import { isTheirProject, observeScenes, type Observed } from './support.js'

describe.runIf(isTheirProject)("a game's compiled module, where code generation is forbidden", () => {
  let seen: Observed
  beforeAll(async () => void (seen = await observeScenes('game')))

  test('never tries to generate code, and never falls back', () => {
    expect(seen).toMatchObject({ attempts: 0, fallbacks: 0 })
  })

  test.each(Object.keys(scenes))("gives the source's bytes, values and errors for %s", (name) => {
    expect(seen.scenes[name]!.result).toEqual(scenes[name]!())
  })

  test.each(Object.keys(foreseen))('has every function for %s', (name) => {
    expect(seen.scenes[name]!.calls).toBeGreaterThan(0)
    expect(seen.scenes[name]!.misses).toBe(0)
  })

  test.each(Object.keys(partlyForeseen))('runs compiled functions within %s', (name) => {
    expect(seen.scenes[name]!.calls).toBeGreaterThan(0)
  })

  test.each(Object.keys(unforeseen))('interprets %s', (name) => {
    expect(seen.scenes[name]!.misses).toBeGreaterThan(0)
  })
})
