// Bundles src/inspect/viewer into the string that pages carry. The result is committed, so that the library needs
// no bundler, and works the same from its source as from its package.
//   npx tsx test/inspect/bundle-viewer.ts
import { buildSync, transformSync } from 'esbuild'
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const inspect = (path: string) => fileURLToPath(new URL(`../../src/inspect/${path}`, import.meta.url))

export function bundleViewer(): string {
  const { outputFiles } = buildSync({
    entryPoints: [inspect('viewer/main.ts')],
    bundle: true,
    write: false,
    target: 'es2022',
  })
  // In one step, the short names would depend on the unused parts of the files that it imports.
  return transformSync(outputFiles[0]!.text, { minify: true, target: 'es2022' }).code.trim()
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const note = '// Generated from ../viewer by test/inspect/bundle-viewer.ts. Do not edit.'
  const source = `${note}\n// prettier-ignore\nexport const SCRIPT = ${JSON.stringify(bundleViewer())} as string\n`
  writeFileSync(inspect('html/script.ts'), source)
}
