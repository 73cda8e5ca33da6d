import { existsSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'
import tsconfig from './tsconfig.json' with { type: 'json' }

/** Lets tests and examples import `bitloom` by name and get the source. */
export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path!, import.meta.url)),
}))

/** A folder of `test` with a config or packages of its own needs more than Node, and is left to `.ci/run`. */
const separateFolders = readdirSync(new URL('test', import.meta.url)).filter((folder) =>
  ['vitest.config.ts', 'package.json'].some((file) =>
    existsSync(new URL(`test/${folder}/${file}`, import.meta.url)),
  ),
)

/**
 * The interpreter's longest tests: network simulations, which also run on the compiler, and standalone modules. To keep
 * `npm test` short they run only with BITLOOM_ALL_TESTS, which `.ci/run` sets.
 */
const slowWhenInterpreted = process.env.BITLOOM_ALL_TESTS
  ? []
  : ['world', 'prediction', 'interpolation', 'interest', 'network', 'sockets', 'compile/standalone']

const onBackend = (name: string, execArgv: string[], skippedFolders: string[]) => ({
  extends: true as const,
  test: {
    name,
    execArgv,
    env: { BITLOOM_EXPECTED_BACKEND: name },
    include: ['test/**/*.test.ts'],
    exclude: ['package', ...separateFolders, ...skippedFolders].map((folder) => `test/${folder}/**`),
    setupFiles: ['test/support/setup.ts'],
    // Loading the library takes longer than most files' tests, so a worker keeps it. The set-up file cleans up.
    isolate: false,
  },
})

/** The package's tests are the longest. If they started last, the other cores would wait for them. */
class PackageFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) => (project.name === 'package' ? 0 : 1)
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b))
  }
}

export default defineConfig({
  resolve: { alias },
  test: {
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: '100%',
    sequence: { sequencer: PackageFirst },
    projects: [
      onBackend('compiler', [], []),
      onBackend('interpreter', ['--disallow-code-generation-from-strings'], slowWhenInterpreted),
      // These start processes of their own: the compiler, the bundler, plain Node.
      { extends: true, test: { name: 'package', include: ['test/package/**/*.test.ts'] } },
    ],
  },
})
