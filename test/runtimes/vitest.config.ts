import { defineConfig } from 'vitest/config'
import { alias } from '../../vitest.config.js'

export default defineConfig({
  root: import.meta.dirname,
  resolve: { alias },
  test: { testTimeout: 300_000, hookTimeout: 300_000 },
})
