import { join } from 'node:path'
import { build, type Plugin } from 'esbuild'

/**
 * Bundles `program.ts` and the corpus's definitions against the package that is installed in `app`.
 * With `packages: 'external'`, the runtime is left to find and load that package itself.
 */
export async function bundleProgram(app: string, name: string, packages: 'bundle' | 'external') {
  const installed: Plugin = {
    name: 'installed',
    setup(bundler) {
      const resolve = (path: string) =>
        packages === 'external'
          ? { path, external: true }
          : bundler.resolve(path, { kind: 'import-statement', resolveDir: app })
      bundler.onResolve({ filter: /^(bitloom|fp-ts|io-ts)\b/ }, ({ path, importer }) =>
        importer ? resolve(path) : undefined,
      )
      // The package does not export its count of fallbacks, so that comes straight from the built file.
      bundler.onResolve({ filter: /\/src\/runtime\/fallback\.js$/ }, () =>
        resolve('./node_modules/bitloom/dist/runtime/fallback.js'),
      )
    },
  }
  await build({
    entryPoints: [join(import.meta.dirname, 'program.ts')],
    outfile: join(app, name),
    bundle: true,
    format: 'esm',
    // The corpus records the names of classes.
    keepNames: true,
    plugins: [installed],
  })
}
