import { activeBackend } from 'bitloom'
import fc from 'fast-check'
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest'
import { takeFallbacks } from './fallbacks.js'

// Set BITLOOM_SEED to explore other cases than the ones that CI runs.
fc.configureGlobal({ seed: Number(process.env.BITLOOM_SEED ?? 1) })

// Every test runs twice: compiled, and in a process that forbids code generation.
beforeAll(() => {
  expect(activeBackend()).toBe(process.env.BITLOOM_EXPECTED_BACKEND)
})

// A broken fast path gives right results by way of the exact one, so nothing else would notice it.
afterEach(() => {
  expect(takeFallbacks(), 'times that a fast path failed where the exact one succeeded').toBe(0)
})

// The next file runs in the same process, with the same modules.
afterAll(async () => {
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
  vi.useRealTimers()
  // A file that loaded a fresh copy of the library may have left it in any state, and a refusal to compile is for good.
  const isSameCopy = (await import('bitloom')).activeBackend === activeBackend
  if (!isSameCopy || activeBackend() !== process.env.BITLOOM_EXPECTED_BACKEND) vi.resetModules()
})
