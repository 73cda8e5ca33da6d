import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'
import tsconfig from './tsconfig.json' with { type: 'json' }

/** Lets tests and examples import `bitloom` by name and get the source. */
export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path!, import.meta.url)),
}))

const onBackend = (name: string, execArgv: string[]) => ({
  extends: true as const,
  test: {
    name,
    execArgv,
    env: { BITLOOM_EXPECTED_BACKEND: name },
    include: ['test/**/*.test.ts'],
    exclude: ['test/browser/**', 'test/package/**'],
    setupFiles: ['test/support/setup.ts'],
  },
})

export default defineConfig({
  resolve: { alias },
  test: {
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: [
      onBackend('compiler', []),
      onBackend('interpreter', ['--disallow-code-generation-from-strings']),
      // These start processes of their own: the compiler, the bundler, plain Node.
      { extends: true, test: { name: 'package', include: ['test/package/**/*.test.ts'] } },
    ],
  },
})
