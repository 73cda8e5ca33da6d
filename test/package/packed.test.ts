import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { build } from 'esbuild'
import ts from 'typescript'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { relativeLinks } from '../docs/pages.js'
import { largeSchemas } from '../types/large-schemas.js'
import { testCommand } from './command.js'
import { testCompiledOutput } from './compiled-output.js'
import { entryPoints } from './entry-points.js'
import { installPacked, run } from './install.js'
import { obviousMembers } from './obvious-members.js'
import { surfacesOf, type Surface } from './surface.js'
import { errorsOf, programOf, projectOptions } from './type-checker.js'
import { widenedProgram, withReleasedSignatures } from './widened.js'

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-package-')))
const app = join(scratch, 'app')
const installed = join(app, 'node_modules/bitloom')
const entries = Object.entries(entryPoints)
const filesOf = () => readdirSync(installed, { recursive: true, encoding: 'utf8' })

beforeAll(() => installPacked(join(scratch, 'checkout'), app, Object.keys(manifest.peerDependencies)))
afterAll(() => rmSync(scratch, { recursive: true }))

test('these tests know every entry point', () => {
  const exported = Object.keys(manifest.exports).map((path) => `bitloom${path.slice(1)}`)
  expect([...Object.keys(entryPoints), 'bitloom/package.json'].sort()).toEqual(exported.sort())
})

test('every entry point has its types and its CommonJS form', () => {
  const targets = Object.values(manifest.exports).filter((target) => typeof target !== 'string')
  for (const target of targets) {
    const module = target.default.slice('./dist/'.length, -'.js'.length)
    // As JSON, because the first condition that matches wins.
    expect(JSON.stringify(target, null, 2)).toBe(
      JSON.stringify(
        {
          'types@<5.7': { require: `./dist/ts5.0/${module}.d.cts`, default: `./dist/ts5.0/${module}.d.ts` },
          require: {
            'module-sync': target.default,
            module: target.default,
            default: `./dist/commonjs/${module}.js`,
          },
          default: target.default,
        },
        null,
        2,
      ),
    )
  }
})

test('the package holds the build, the manual and the licence, and no sources', () => {
  expect(readdirSync(installed).sort()).toEqual([
    'LICENSE',
    'README.md',
    'dist',
    'docs',
    'examples',
    'package.json',
  ])
  expect(filesOf().filter((name) => name.includes('node_modules'))).toEqual([])
})

// So a page names a file of src, test or bench in backticks. Only the page for those who have a clone links to them.
test('every link in the package leads to a file in it', () => {
  const pages = filesOf().filter((name) => name.endsWith('.md') && !name.endsWith('architecture.md'))
  const links = pages.flatMap((page) =>
    relativeLinks(readFileSync(join(installed, page), 'utf8')).map((link) => ({ page, link })),
  )
  const targetOf = (page: string, link: string) =>
    join(installed, dirname(page), decodeURI(link.split('#')[0]!))
  expect(links.map(({ page }) => page)).toContain('README.md')
  expect(links.filter(({ page, link }) => !existsSync(targetOf(page, link)))).toEqual([])
})

test('import and require give one copy, under node and in a bundle', async () => {
  const script = "import('bitloom').then(({ u8 }) => console.log(u8 === require('bitloom').u8))"
  expect(await run(app, process.execPath, '--eval', script)).toBe('true')
  const { metafile } = await build({
    stdin: { contents: script, resolveDir: app },
    bundle: true,
    metafile: true,
    write: false,
  })
  expect(Object.keys(metafile.inputs).filter((path) => path.includes('commonjs'))).toEqual([])
})

describe.each([
  ['compiler', []],
  ['interpreter', ['--disallow-code-generation-from-strings']],
])('under plain node, with the %s', (backend, flags) => {
  test.each([
    ['import', 'mjs', 'await import'],
    ['require', 'cjs', 'require'],
    ['require, as CommonJS', 'cjs', 'require', '--no-experimental-require-module'],
  ])('every entry point works by %s', async (_, extension, load, ...loaderFlags) => {
    const script = `
      const core = ${load}('bitloom')
      const results = { backend: core.activeBackend() }
      ${entries.map(([name, { use }]) => `{ const entry = ${load}('${name}'); results['${name}'] = ${use} }`).join('\n')}
      console.log(JSON.stringify(results))`
    writeFileSync(join(app, `use.${extension}`), script)
    const results = JSON.parse(await run(app, process.execPath, ...flags, ...loaderFlags, `use.${extension}`))
    expect(results).toEqual({
      backend,
      ...Object.fromEntries(entries.map(([name, { gives }]) => [name, gives])),
    })
  })
})

describe('the command', () => testCommand(installed, join(scratch, 'command')))
describe('the output of bitloom compile', () => testCompiledOutput(installed, join(scratch, 'compiled')))

describe('the public API', () => {
  const names = Object.keys(entryPoints)
  const internals = ['Backend', 'Engine', 'Extent', 'Fault', 'Job', 'Node', 'Plan', 'ReadStep', 'WriteStep']
  // These are only extended, so no value has one as its type.
  const baseTypes =
    'BitCursor CompressedMath Containers MathTypes NativeValues Quantizers Scalars SimpleValues'.split(' ')
  let surfaces: Record<string, Surface>

  beforeAll(() => {
    const paths = Object.entries(manifest.exports).flatMap(([path, target]) =>
      typeof target === 'string'
        ? []
        : [[`bitloom${path.slice(1)}`, join(installed, target.default.replace(/js$/, 'd.ts'))]],
    )
    surfaces = surfacesOf(installed, Object.fromEntries(paths))
  })

  // Before updating a pin, read docs/compatibility.md: released lines may not go.
  test.each(names)('of %s is as pinned', async (name) => {
    await expect(withReleasedSignatures(surfaces[name]!.text)).toMatchFileSnapshot(
      `api/${name.replaceAll('/', '-')}.txt`,
    )
  })

  test('takes every call that a widened function took, and gives the same type', () => {
    const path = join(app, 'widened.mts')
    const options = { ...projectOptions(), paths: {}, types: [], noUnusedLocals: false }
    expect(errorsOf(programOf({ [path]: widenedProgram() }, options), path)).toEqual([])
  })

  test('declares exactly the values that exist at run time', async () => {
    const script = `console.log(JSON.stringify(${JSON.stringify(names)}.map((name) => Object.keys(require(name)))))`
    const found = JSON.parse(await run(app, process.execPath, '--eval', script))
    expect(found).toEqual(names.map((name) => surfaces[name]!.values))
  })

  test.each(names)('of %s has doc comments', (name) => {
    expect(surfaces[name]!.undocumented.filter((part) => !obviousMembers.has(part))).toEqual([])
  })

  // Otherwise a user who exports a value of such a type gets TS2883, TS2742 or TS4023.
  test.each(names)('of %s exports the types that it mentions', (name) => {
    expect(surfaces[name]!.unnameable.filter((type) => !baseTypes.includes(type))).toEqual([])
  })

  test.each(names)('of %s mentions no internal type', (name) => {
    const { unexported } = surfaces[name]!
    expect(unexported.filter((type) => internals.includes(type) || /(Node|Job)$/.test(type))).toEqual([])
  })
})

describe('a bundler', () => {
  const bundle = (contents: string, external: string[] = []) =>
    build({
      stdin: { contents, resolveDir: app },
      bundle: true,
      format: 'esm',
      external,
      metafile: true,
      write: false,
      logLevel: 'silent',
    })

  test.each(entries)('finds that %s loads only its own peers', async (name, { loads }) => {
    const { metafile } = await bundle(`export * from '${name}'`, loads)
    const foreign = Object.keys(metafile.inputs).filter((path) => !/^<stdin>$|bitloom\/dist\//.test(path))
    expect(foreign).toEqual([])
  })

  test('leaves out the codecs that a small program does not use', async () => {
    const { metafile, outputFiles } = await bundle(`
      import { bool, struct, u16 } from 'bitloom'
      console.log(struct({ id: u16, alive: bool }).encode({ id: 258, alive: true }).join())`)
    const kept = Object.entries(Object.values(metafile.outputs)[0]!.inputs)
      .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
      .flatMap(
        ([path]) =>
          /dist\/((?:codecs|combinators|replication|bits\/text)\/.*|runtime\/bit-.*)\.js$/.exec(path)?.[1] ??
          [],
      )
    expect(kept.sort()).toEqual([
      'codecs/integers',
      'codecs/tables',
      'combinators/shape',
      'combinators/struct',
    ])
    writeFileSync(join(app, 'small.mjs'), outputFiles[0]!.text)
    expect(await run(app, process.execPath, 'small.mjs')).toBe('2,1,1')
  })
})

describe("a user's TypeScript project", () => {
  const usesOf = (extension: string) =>
    entries.map(([name, { use, type }], index) => [
      join(app, `use${index}.${extension}`),
      `import * as core from 'bitloom'
      import * as entry from '${name}'
      const result = ${use}
      type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
      export const typed: Same<typeof result, ${type}> = true`,
    ])

  // A declaration can be emitted only if every type in it can be named from outside the package.
  const exportedCodecs = `
    import * as b from 'bitloom'
    export class Orc { hp = 1 }
    export const Unit = b.struct({ hp: b.u8, target: b.optional(b.u8), gap: b.align() })
    export const Boss = Unit.pipe(b.extend({ phase: b.enumeration(['calm', 'angry']) }))
    export const Event = b.tagged('type', { spawn: Boss, other: b.struct({}) }, { tag: b.u8, fallback: 'other' })
    export const orc = b.instance(Orc, b.struct({ hp: b.u8 }))
    export const Actor = b.classUnion({ orc }, { codes: { orc: 1 } })
    export const parts = [b.optional(Unit), b.padding(1), b.quatSmallest3(), b.lengthPrefixed(Unit), b.flags(['a'])] as const
    export const Offset = b.sparse({ x: b.f32 }, { defaults: { x: 0 } })
    export const { pipe, decode, decodePrefix } = Unit
    export const withId = b.extend({ id: b.u16 })
    export const orcClass = orc.class
    export const timed = <T,>(value: b.Codec<T>) => b.struct({ tick: b.u32, value })
    export const sized = <C extends b.AnyCodec>(codec: C) => b.lengthPrefixed(codec)
    export const named = <S extends b.Shape>(fields: S) => b.struct(fields).pipe(b.extend({ name: b.string() }))
    export const events = <S extends b.Shape>(cases: S) => b.tagged('type', cases)`

  test.each([
    ['nodenext', ['mts', 'cts'], { module: ts.ModuleKind.NodeNext }],
    ['bundler', ['ts'], { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler }],
  ])('resolves as %s, checks the library too, and emits declarations', (_, extensions, resolution) => {
    const files = {
      ...Object.fromEntries(extensions.flatMap(usesOf)),
      [join(app, `exported.${extensions[0]}`)]: exportedCodecs,
      [join(app, `large.${extensions[0]}`)]: largeSchemas,
    }
    const program = programOf(files, {
      ...resolution,
      target: ts.ScriptTarget.ES2022,
      lib: ['lib.es2022.d.ts', 'lib.dom.d.ts'],
      types: [],
      strict: true,
      declaration: true,
      skipLibCheck: false,
    })
    // The peers' and the standard library's own declarations are not ours to check.
    const ours = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(app))
    expect(ours.flatMap(({ fileName }) => errorsOf(program, fileName))).toEqual([])
  })

  test('meets no any in the declarations', () => {
    const hasAny = (node: ts.Node): boolean =>
      node.kind === ts.SyntaxKind.AnyKeyword || Boolean(ts.forEachChild(node, hasAny))
    const declarations = filesOf().filter((name) => name.endsWith('.d.ts'))
    const parse = (name: string) =>
      ts.createSourceFile(name, readFileSync(join(installed, name), 'utf8'), ts.ScriptTarget.Latest)
    expect(declarations).toContain('dist/index.d.ts')
    expect(declarations.filter((name) => hasAny(parse(name)))).toEqual([])
  })
})
