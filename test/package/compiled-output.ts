import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import ts from 'typescript'
import { beforeAll, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { installForCommand, run } from './install.js'
import { errorsOf, programOf } from './type-checker.js'

// It is both JavaScript and TypeScript.
const SOURCE = `
  import { array, bool, struct, u16, u8 } from 'bitloom'
  import { component, ownerOnly, protocol } from 'bitloom/replication'
  export const TICK_RATE = 30
  export const Unit = struct({ id: u16, alive: bool })
  export const Game = protocol({ components: { player: component({ ammo: ownerOnly(u8) }) } })
  export default array(Unit, { maxLength: 9 })`

// Without compiled functions, the back end would be the interpreter.
const PROGRAM = `
  import { activeBackend } from 'bitloom'
  import Units, { TICK_RATE, Unit } from './net.compiled.js'
  import * as source from './net.js'
  console.log(activeBackend(), TICK_RATE, Unit === source.Unit, Units.encode([{ id: 258, alive: true }]).join())`
const PRINTED = 'compiler 30 true 1,2,1,1'

/** Tests of `bitloom compile` as a user runs it, from a copy of the package in `folder`. */
export function testCompiledOutput(unpacked: string, folder: string) {
  const write = (name: string, text: string) => writeFileSync(join(folder, name), text)
  const runFile = (name: string) =>
    run(folder, process.execPath, '--disallow-code-generation-from-strings', name)
  const compile = (source: string, output: string) =>
    run(
      folder,
      process.execPath,
      join(folder, 'node_modules/bitloom', manifest.bin.bitloom),
      'compile',
      source,
      '-o',
      output,
    )
  let output: string

  function runWith(source: string, compiled = output) {
    write('net.js', source)
    write('net.compiled.js', compiled)
    return runFile('main.js')
  }

  beforeAll(async () => {
    installForCommand(unpacked, folder)
    write('package.json', '{ "type": "module", "sideEffects": false }')
    write('main.js', PROGRAM)
    write('net.js', SOURCE)
    write('typed.ts', `${SOURCE}\nexport type Unit = import('bitloom').Infer<typeof Unit>`)
    await Promise.all([
      compile('net.js', 'net.compiled.js'),
      compile('typed.ts', 'bundled.js'),
      compile('typed.ts', 'built.ts'),
    ])
    output = readFileSync(join(folder, 'net.compiled.js'), 'utf8')
  })

  test('stands in for its source where code generation is forbidden', async () => {
    expect(await runWith(SOURCE)).toBe(PRINTED)
  })

  test.each([
    ['id: u16', 'id: u8', 'Unit has changed'],
    ['maxLength: 9', 'maxLength: 8', 'default has changed'],
    ['ownerOnly(u8)', 'u8', 'Game has changed'],
    ['export const Game', 'const Game', 'Game is gone'],
    ['export default', 'export const Id = u8; export default', 'Id is new'],
  ])('throws as it loads once "%s" has become "%s"', async (before, after, reason) => {
    await expect(runWith(SOURCE.replace(before, after))).rejects.toThrow(
      `The compiled form of ./net.js is stale: ${reason}. Run bitloom compile again.`,
    )
  })

  test.each([
    ['release', /(?<=build: ")\d+/],
    ['build', /(?<=build: "\d+\.)\w+/],
  ])('throws as it loads if another %s wrote it', async (_, part) => {
    await expect(runWith(SOURCE, output.replace(part, '0'))).rejects.toThrow(
      'another build of bitloom wrote it',
    )
  })

  test.each(['bundled.js', 'built.js'])(
    '%s survives a bundler that drops modules without effects',
    async (name) => {
      const contents = PROGRAM.replace('net.compiled.js', name).replace('net.js', 'typed.js')
      const outfile = join(folder, 'bundle.js')
      await build({
        stdin: { contents, resolveDir: folder },
        bundle: true,
        minify: true,
        format: 'esm',
        outfile,
      })
      expect(await runFile('bundle.js')).toBe(PRINTED)
    },
  )

  test("has the source's types, as declarations and as TypeScript", () => {
    const useOf = (name: string) => `
      import Units, { Game, TICK_RATE, Unit } from './${name}.js'
      import { createServer } from 'bitloom/replication'
      export const rate: 30 = TICK_RATE
      export const units: Unit[] = Units.decodeOrThrow(Unit.encode({ id: 1, alive: true }))
      // @ts-expect-error
      Unit.encode({ id: 'one', alive: true })
      // @ts-expect-error
      createServer(Game).spawn('player', { ammo: true })`
    const files = Object.fromEntries(
      ['bundled', 'built'].map((name) => [join(folder, `use-${name}.ts`), useOf(name)]),
    )
    const program = programOf(files, {
      module: ts.ModuleKind.NodeNext,
      target: ts.ScriptTarget.ES2022,
      lib: ['lib.es2022.d.ts', 'lib.dom.d.ts'],
      types: [],
      strict: true,
      declaration: true,
    })
    const paths = [...Object.keys(files), join(folder, 'bundled.d.ts'), join(folder, 'built.ts')]
    expect(paths.flatMap((path) => errorsOf(program, path))).toEqual([])
  })
}
