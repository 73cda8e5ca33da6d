// Writes dist/commonjs from tsc's output, for loaders that cannot `require` an ES module, such as Jest's.
// Node and bundlers never use it: the conditions `module-sync` and `module` in package.json give them the ES modules.
import { readdirSync, writeFileSync } from 'node:fs'
import { build } from 'esbuild'

const modules = readdirSync('dist', { recursive: true }).filter(
  (path) => path.endsWith('.js') && !/^cli[\\/]/.test(path),
)
await build({
  entryPoints: modules.map((path) => `dist/${path}`),
  outbase: 'dist',
  outdir: 'dist/commonjs',
  format: 'cjs',
  // Lists the exports in the form that Node's and Jest's `import` can find.
  platform: 'node',
  banner: { js: '"use strict";' },
  tsconfigRaw: {},
  logLevel: 'warning',
})
writeFileSync('dist/commonjs/package.json', '{ "type": "commonjs", "sideEffects": false }\n')
