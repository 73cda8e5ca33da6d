import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, type BuildOptions } from 'esbuild'
import { moduleText } from '../../src/cli/compile/module-text.js'
import { exportedDefinitions } from '../../src/compiled/manifest.js'
import type { observe } from './observe.js'

export type Observed = ReturnType<typeof observe>

// Loading a compiled module changes the whole library, so these tests run their programs in other processes.

/** Those do the same whatever this process's back end is, so one project runs them. */
export const isTheirProject = process.env.BITLOOM_EXPECTED_BACKEND === 'interpreter'

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url))

const COUNTING = `
  var counts = { calls: 0, attempts: 0 }
  globalThis.Function = new Proxy(Function, { construct: (target, parts) => (counts.attempts++, new target(...parts)) })`

/** Makes each function of a compiled module count its calls. */
export const counted = (text: string) => text.replace(/function bitloom\(.*\) \{$/gm, '$& counts.calls++;')

/** One script of a program and the library's source. */
export async function bundle(program: string, folder: string, options: BuildOptions = {}) {
  const { outputFiles } = await build({
    stdin: { contents: program, resolveDir: folder },
    tsconfig: pathOf('../../tsconfig.json'),
    bundle: true,
    format: 'esm',
    platform: 'node',
    banner: { js: COUNTING },
    logLevel: 'silent',
    ...options,
    write: false,
  })
  return outputFiles[0]!.text
}

/** Runs a script where code generation is forbidden, and gives the JSON that it prints. */
export function runForbidden(script: string) {
  const flags = ['--disallow-code-generation-from-strings', '--input-type=module']
  return JSON.parse(
    execFileSync(process.execPath, flags, {
      input: script,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      timeout: 60_000,
      stdio: 'pipe',
    }),
  )
}

/**
 * Compiles modules of `programs/`, and bundles them with `main`. There `report()` runs the `scenes` of the last one, and
 * gives JSON.
 */
export async function bundleScenes(modules: string | string[], main: string, options?: BuildOptions) {
  const names = [modules].flat()
  const folder = mkdtempSync(join(tmpdir(), 'bitloom-compile-'))
  try {
    for (const name of names) {
      const source = pathOf(`programs/${name}.ts`)
      const text = moduleText(exportedDefinitions(await import(source)), source, 'javascript')
      writeFileSync(join(folder, `${name}.js`), counted(text))
    }
    const program = `
      ${names.map((name) => `import './${name}.js'`).join('\n')}
      import { scenes } from './${names.at(-1)}.js'
      import { observe } from ${JSON.stringify(pathOf('observe.ts'))}
      const report = () => JSON.stringify(observe(scenes))
      ${main}`
    // Results record the names of classes.
    return await bundle(program, folder, { keepNames: true, ...options })
  } finally {
    rmSync(folder, { recursive: true })
  }
}

export async function observeScenes(modules: string | string[], options?: BuildOptions): Promise<Observed> {
  return runForbidden(await bundleScenes(modules, 'console.log(report())', options))
}
