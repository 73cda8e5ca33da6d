import { mkdir, readFile, realpath } from 'node:fs/promises'
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path'
import { exportedDefinitions, foreignExport, type ExportedDefinitions } from '../../compiled/manifest.js'
import type { AnyCodec } from '../../runtime/codec.js'
import { isCodec } from '../../runtime/options.js'
import { causeOf, codeOf, Failure, WrongCall } from '../failure.js'
import { loadModule, type UserModule } from '../module.js'
import { writeOutput } from '../output.js'
import { report, type Terminal } from '../terminal.js'
import { declarationsText, moduleText } from './module-text.js'

/** The text of each file, by its path. */
export type Files = ReadonlyMap<string, string>

/** By the output's extension, that of its declarations. TypeScript has none. */
const DECLARATIONS: Readonly<Record<string, string | undefined>> = {
  '.js': '.d.ts',
  '.mjs': '.d.mts',
  '.ts': undefined,
  '.mts': undefined,
}

const SIGNATURE = '// Written by `bitloom compile`.'
const HEADER = `${SIGNATURE} Do not edit it.\n/* eslint-disable */\n`

export async function compiledFiles(
  path: string,
  output: string,
  isStandalone: boolean,
  terminal: Terminal,
): Promise<Files> {
  const extension = extname(output)
  const declared = DECLARATIONS[extension]
  if (!(extension in DECLARATIONS) || /\.d\.m?ts$/.test(output))
    throw new WrongCall(`the output must be a .js, .mjs, .ts or .mts file, not ${output}`)
  if (isStandalone && !declared)
    throw new WrongCall(`a standalone output must be a .js or .mjs file, not ${output}`)
  const source = await loadModule(path)
  const target = await realPathOf(output)
  if (asImported(target) === asImported(source.file))
    throw new WrongCall(`${output} would take the place of ${path}: give the output another name`)
  const { code, declarations } = await (isStandalone
    ? standAlone(source, path, terminal)
    : standIn(source, path, target))
  const files = new Map([[output, HEADER + code]])
  if (declared) files.set(output.slice(0, -extension.length) + declared, HEADER + declarations)
  return files
}

interface Output {
  readonly code: string
  readonly declarations: string
}

async function standIn({ file, exports }: UserModule, path: string, target: string): Promise<Output> {
  if (!/(^|[;}]|\*\/)\s*export\b/m.test(await readFile(file, 'utf8')) && Object.keys(exports).length > 0)
    throw new WrongCall(`${path} is CommonJS, and only an ES module can be compiled`)
  const exported = exportedDefinitions(exports)
  if (exported.size === 0) throw new WrongCall(`${path} exports no codec, component or protocol`)
  refuseForeign(exported)
  const specifier = specifierOf(file, target)
  // tsc leaves an import as it is written, so there it must name the file that tsc will emit. Nothing that runs
  // TypeScript directly has trouble with the file's own name.
  const code = target.endsWith('ts')
    ? moduleText(exported, asImported(specifier), 'typescript')
    : moduleText(exported, specifier, 'javascript')
  return { code, declarations: declarationsText(exported, asImported(specifier)) }
}

async function standAlone({ exports }: UserModule, path: string, terminal: Terminal): Promise<Output> {
  const exported = exportedDefinitions(exports)
  const names = [...exported.keys()].filter((name) => isCodec(exports[name]))
  if (names.length === 0)
    throw new WrongCall(
      `${path} exports no codec, and only codecs can be standalone (a component has a .codec)`,
    )
  refuseForeign(exported)
  // These need Node's inspector, which plain compiling can do without.
  const { standalone } = await import('../standalone/index.js')
  const { minify } = await import('../standalone/minify.js')
  const { code, declarations } = standalone(
    Object.fromEntries(names.map((name) => [name, exports[name] as AnyCodec])),
  )
  const others = Object.keys(exports).filter((name) => !names.includes(name))
  if (others.length > 0)
    await report(
      terminal,
      'warning',
      `only codecs can be standalone, so the output lacks ${others.join(', ')}`,
    )
  return { code: minify(code), declarations }
}

function refuseForeign(exported: ExportedDefinitions): void {
  const foreign = foreignExport(exported)
  if (foreign !== undefined)
    throw new Failure(
      `another copy of bitloom made ${foreign}: run that copy's command, and install only one`,
    )
}

/** The name by which TypeScript imports a file. */
function asImported(path: string): string {
  return path.replace(/\.([cm]?)[jt]sx?$/, '.$1js')
}

function specifierOf(file: string, importer: string): string {
  const path = relative(dirname(importer), file).split(sep).join('/').replace(/[%#?]/g, encodeURIComponent)
  return path.startsWith('../') ? path : `./${path}`
}

/** Imports start from where a file really is. It need not exist yet. */
async function realPathOf(path: string): Promise<string> {
  const whole = resolve(path)
  return realpath(whole).catch(async () =>
    dirname(whole) === whole ? whole : join(await realPathOf(dirname(whole)), basename(whole)),
  )
}

/** Replaces only earlier output. A file that is up to date is left alone, so that it sets off no watcher. */
export async function writeFiles(files: Files, terminal: Terminal): Promise<void> {
  const outdated = new Map<string, string>()
  for (const [path, text] of files) {
    const old = await textOf(path)
    if (old && !old.includes(SIGNATURE))
      throw new WrongCall(
        `${path} was not written by bitloom compile: remove it, or give the output another name`,
      )
    if (old !== text) outdated.set(path, text)
  }
  for (const [path, text] of outdated) {
    // If this fails, so does the writing, which says why.
    await mkdir(dirname(path), { recursive: true }).catch(() => {})
    await writeOutput(path, text, terminal)
  }
}

export async function checkFiles(files: Files): Promise<void> {
  const problems: string[] = []
  for (const [path, text] of files) {
    const old = await textOf(path)
    if (old !== text) problems.push(`${path} is ${old === undefined ? 'missing' : 'stale'}`)
  }
  if (problems.length > 0)
    throw new Failure(`${problems.join(' and ')}: run bitloom compile again without --check`)
}

/** Gives `undefined` if there is no such file. */
async function textOf(path: string): Promise<string | undefined> {
  try {
    // Git may check a file out with other line endings.
    return (await readFile(path, 'utf8')).replaceAll('\r\n', '\n')
  } catch (thrown) {
    if (codeOf(thrown) === 'ENOENT') return undefined
    throw new WrongCall(`cannot read ${path}: ${causeOf(thrown)}`)
  }
}
