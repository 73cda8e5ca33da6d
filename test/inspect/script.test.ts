import { buildSync } from 'esbuild'
import { fileURLToPath } from 'node:url'
import { expect, it } from 'vitest'
import { SCRIPT } from '../../src/inspect/html/script.js'
import { bundleViewer } from './bundle-viewer.js'

it("has the viewer's present source as its script", () => {
  expect(SCRIPT === bundleViewer(), 'the script is stale. Run: npx tsx test/inspect/bundle-viewer.ts').toBe(
    true,
  )
})

it('has nothing in its script that would end the element', () => {
  expect(SCRIPT).not.toMatch(/<\/script|<!--/i)
})

it("keeps its script through a user's minifier", async () => {
  const { outputFiles } = buildSync({
    entryPoints: [fileURLToPath(new URL('../../src/inspect/html/script.ts', import.meta.url))],
    write: false,
    format: 'esm',
    minify: true,
    keepNames: true,
    target: 'es2015',
  })
  const minified = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0]!.contents).toString('base64')}`
  )
  expect(minified.SCRIPT === SCRIPT).toBe(true)
})
