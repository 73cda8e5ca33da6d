import { readFile, realpath, stat } from 'node:fs/promises'
import { relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { causeOf, WrongCall } from './failure.js'

export interface UserModule {
  /** Its absolute path, with links followed. */
  readonly file: string
  readonly exports: Readonly<Record<string, unknown>>
}

/**
 * The entry points that a module gets from the running copy of the library, wherever that is installed. The others
 * need a peer package, so they are found as any import is.
 */
const ENTRY_POINTS: Readonly<Record<string, () => Promise<unknown>>> = {
  bitloom: () => import('../index.js'),
  'bitloom/replication': () => import('../replication/index.js'),
  'bitloom/json': () => import('../json/index.js'),
  'bitloom/inspect': () => import('../inspect/index.js'),
  'bitloom/standard-schema': () => import('../interop/standard-schema.js'),
  'bitloom/testing/network': () => import('../testing/network/index.js'),
  'bitloom/formats/unreal': () => import('../formats/unreal/index.js'),
  'bitloom/formats/gridmate': () => import('../formats/gridmate/index.js'),
  'bitloom/formats/gvas': () => import('../formats/gvas/index.js'),
}

/** Runs a JavaScript or TypeScript module, ES or CommonJS. Its types are not checked. */
export async function loadModule(path: string): Promise<UserModule> {
  const refuse = (cause: string): never => {
    throw new WrongCall(`cannot load ${path}: ${cause}`)
  }
  const file = await realpath(path).catch((thrown) =>
    refuse(/#\w+$/.test(path) ? 'give the module alone, with no #Export' : causeOf(thrown)),
  )
  if ((await stat(file)).isDirectory()) refuse('it is a folder')
  if (!/\.[cm]?[jt]sx?$/.test(file)) refuse('it is not a JavaScript or TypeScript module')
  const loaded = await evaluate(file).catch((thrown) =>
    refuse(String(thrown?.message ?? thrown).split('\nRequire stack:')[0]! + placeOf(thrown)),
  )
  return { file, exports: exportsOf(loaded) }
}

async function evaluate(file: string): Promise<unknown> {
  const { createJiti } = await import('jiti')
  const entries = Object.entries(ENTRY_POINTS).map(async ([name, load]) => [name, await load()] as const)
  const jiti = createJiti(file, {
    virtualModules: Object.fromEntries(await Promise.all(entries)),
    // Translating the installed package would make a second copy of it.
    nativeModules: ['bitloom'],
    tsconfigPaths: true,
    jsx: true,
    fsCache: false,
    moduleCache: false,
  })
  // Left to itself, jiti hands JavaScript to Node, and runs it a second time if it throws.
  return jiti.evalModule(await readFile(file, 'utf8'), { filename: file, async: true, forceTranspile: true })
}

/** The innermost line of the user's own code in a stack. jiti's translation keeps lines, but not columns. */
function placeOf(thrown: unknown): string {
  const library = fileURLToPath(new URL('..', import.meta.url))
  const stack = String((thrown as Error | undefined)?.stack)
  for (const [, file, line] of stack.matchAll(
    /^ +at (?:async )?(?:.*? \()??((?:\/|[A-Za-z]:[\\/]).*):(\d+):\d+\)?$/gm,
  ))
    if (!file!.startsWith(library) && !file!.includes('node_modules'))
      return ` (at ${relative('.', file!)}:${line})`
  return ''
}

/** `module.exports = codec` counts as a default export. */
function exportsOf(loaded: unknown): Record<string, unknown> {
  const isWhole = typeof loaded !== 'object' || loaded === null || Object.hasOwn(loaded, 'decodeOrThrow')
  return isWhole ? { default: loaded } : { ...loaded }
}
