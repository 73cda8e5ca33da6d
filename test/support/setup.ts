import { activeBackend } from 'bitloom'
import fc from 'fast-check'
import { beforeAll, expect } from 'vitest'

// Set BITLOOM_SEED to explore other cases than the ones that CI runs.
fc.configureGlobal({ seed: Number(process.env.BITLOOM_SEED ?? 1) })

// Every test runs twice: compiled, and in a process that forbids code generation.
beforeAll(() => {
  expect(activeBackend()).toBe(process.env.BITLOOM_EXPECTED_BACKEND)
})
