import { defineConfig } from 'vitest/config'

export default defineConfig({
  root: import.meta.dirname,
  test: { testTimeout: 300_000, hookTimeout: 300_000 },
})
