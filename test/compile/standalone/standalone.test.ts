import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as b from 'bitloom'
import * as unreal from 'bitloom/formats/unreal'
import { parse } from 'acorn'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { variablesIn } from '../../../src/cli/standalone/variables.js'
import { root } from '../../docs/pages.js'
import { errorsOf, programOf, projectOptions } from '../../package/type-checker.js'
import { isTheirProject } from '../support.js'
import { buildCopy } from './build.js'
import { builtIns } from './built-ins.js'
import type { Findings } from './compare.js'

let copy: string

const read = (path: string) => readFileSync(join(copy, path), 'utf8')

function write(path: string, text: string) {
  mkdirSync(dirname(join(copy, path)), { recursive: true })
  writeFileSync(join(copy, path), text)
}

/** Runs Node in the copy, with code generation forbidden. The words are split at spaces. */
function node(line: string) {
  const words = ['--disallow-code-generation-from-strings', ...line.split(' ')]
  return spawnSync(process.execPath, words, { cwd: copy, encoding: 'utf8', maxBuffer: 2 ** 28 })
}

const compile = (line: string) => node(`src/cli/bin.js compile --standalone ${line}`)

describe.runIf(isTheirProject)('compile --standalone', () => {
  beforeAll(() => void (copy = buildCopy()))
  afterAll(() => rmSync(copy, { recursive: true }))

  describe('gives the bytes, values and issues that the library does', () => {
    let findings: Record<string, Findings>
    const sets = ['builtIns', 'corpus', 'random', 'flat', 'large']

    beforeAll(() => {
      const { stdout, stderr } = node(`test/compile/standalone/program.js ${sets.join(' ')}`)
      expect(stderr).toBe('')
      findings = JSON.parse(stdout)
    }, 1_200_000)

    test.for(sets)('for the set %s', (set) => {
      const { disagreements, fallbacks, compiled, refused } = findings[set]!
      expect({ disagreements, fallbacks }).toEqual({ disagreements: [], fallbacks: 0 })
      expect(compiled).toBeGreaterThan(Object.keys(refused).length * 2)
      const isExpected = (message: string) =>
        set === 'corpus' && / of your own, | needs (io|fp)-ts, /.test(message)
      expect(Object.entries(refused).filter(([, message]) => !isExpected(message))).toEqual([])
    })

    test('on compiled functions, and through every kind of failure', () => {
      const { interpreted, flat, outcomes } = findings.builtIns!
      // The compiler has no functions for these either.
      expect(interpreted).toEqual(['firstOf', 'gvas'])
      expect(flat).toBeGreaterThan(10)
      expect(findings.flat!.flat).toBeGreaterThan(3)
      const codes = 'truncated trailing_data out_of_range wrong_type wrong_length unknown_tag invalid_text'
      const more = 'invalid_value limit_exceeded no_room checksum_mismatch unknown_version'
      expect(outcomes).toEqual(expect.arrayContaining(`ok ${codes} ${more}`.split(' ')))
    })
  })

  test('the built-in codecs of these tests are all that need no function of the user', () => {
    const source = readFileSync(new URL('built-ins.ts', import.meta.url), 'utf8')
    const unused = (prefix: string, module: object) =>
      Object.keys(module).filter((name) => !new RegExp(`\\b${prefix}\\.${name}\\b`).test(source))
    const takeFunctions = `arrayThrough arrayWithState bind blendAs classUnion custom failWith imap instance
      interfaceUnion refine textEncoding transformed withContext`
    const notCodecs = `BitReader BitWriter CodecError activeBackend asReceived crc32 decodeStream equals
      setBackend sizeBounds`
    expect(unused('b', b).sort()).toEqual(`${takeFunctions} ${notCodecs}`.split(/\s+/).sort())
    expect(unused('unreal', unreal)).toEqual([])
  })

  describe('a module of all the built-in codecs', () => {
    beforeAll(() => {
      const names = Object.keys(builtIns).join(', ')
      write(
        'all.js',
        `import { builtIns } from './test/compile/standalone/built-ins.js'\nexport const { ${names} } = builtIns`,
      )
      expect(compile('all.js -o out/all.js')).toMatchObject({ status: 0, stderr: '' })
    })

    test('imports nothing, loads without eval, and uses only standard globals', () => {
      const text = read('out/all.js')
      const program = parse(text, { ecmaVersion: 2022, sourceType: 'module' })
      expect(text).not.toMatch(/\bimport\b|\b(?:Function|eval)\(/)
      expect(text).not.toContain(copy)
      const free = program.body.flatMap(variablesIn).filter(({ isFree }) => isFree)
      const globals = new Set(free.map(({ name }) => name).filter((name) => !/^[A-Z]\d*$/.test(name)))
      expect(globals.size).toBeGreaterThan(10)
      const standard =
        /^(?:\w*Array|ArrayBuffer|BigInt|Boolean|DataView|\w*Error|Function|Infinity|JSON|(?:Weak)?(?:Map|Set)|Math|NaN|Number|Object|Promise|Reflect|String|Symbol|Text(?:En|De)coder|arguments|globalThis|parseInt|undefined)$/
      expect([...globals].filter((name) => !standard.test(name))).toEqual([])
      write(
        'use.js',
        `import { tagged, gvas } from './out/all.js'
        console.log(Object.keys(gvas).join(), tagged.encode({ type: 'move', x: 1, side: 'right' }).join())`,
      )
      const bytes = builtIns.tagged.encode({ type: 'move', x: 1, side: 'right' })
      expect(node('use.js').stdout).toBe(`encode,encodeInto,decode,decodeOrThrow ${bytes.join()}\n`)
    })

    test('lets a getter encode in the middle of a message', () => {
      write(
        'nested.js',
        `import { text } from './out/all.js'
        const inner = { on: false, a: 'inner text', b: '' }
        const outer = { on: true, a: 'outer', get b() { return text.encode(inner), 'b' } }
        text.encode(inner)
        console.log(JSON.stringify(text.decodeOrThrow(text.encode(outer))))`,
      )
      expect(JSON.parse(node('nested.js').stdout)).toEqual({ on: true, a: 'outer', b: 'b' })
    })

    test('declares the types that the library infers', () => {
      const folder = join(root, 'test/compile/standalone')
      const checks = Object.keys(builtIns).flatMap((name) => {
        const [ours, theirs] = [
          `ReturnType<typeof out.${name}.decodeOrThrow>`,
          `Infer<typeof builtIns.${name}>`,
        ]
        if (name === 'gvas') return [`same<{ header: object; body: unknown }, ${ours}>(true)`]
        return name === 'reference'
          ? [`same<object, ${ours}>(true)`]
          : [`same<${theirs}, ${ours}>(true) // ${name}`]
      })
      const lines = [
        `import type { Infer } from 'bitloom'`,
        `import type { builtIns } from './built-ins.js'`,
        `import type * as out from './out.js'`,
        `declare function same<A, B>(is: 0 extends 1 & B ? false : [A, B] extends [B, A] ? true : false): void`,
        ...checks,
      ]
      const [use, out] = [join(folder, 'use.ts'), join(folder, 'out.d.ts')]
      const program = programOf(
        { [use]: lines.join('\n'), [out]: read('out/all.d.ts') },
        { ...projectOptions(), skipLibCheck: false },
      )
      expect(read('out/all.d.ts')).not.toMatch(/\bimport\b|\bany\b/)
      expect(errorsOf(program, out)).toEqual([])
      expect(errorsOf(program, use).map((error) => lines[+error.split(':')[1]! - 1])).toEqual([])
    })
  })

  test('writes the same text in any folder, which --check holds it to', () => {
    const source = (field: string) => `import { array, string, struct, ${field} } from 'bitloom'
      export const LIMIT: number = 3
      export default struct({ id: ${field}, tags: array(string()) })`
    write('here/net.ts', source('u8'))
    write('far/away/net.ts', source('u8'))
    expect(compile('here/net.ts -o here/out.mjs')).toMatchObject({
      status: 0,
      stderr: 'warning: only codecs can be standalone, so the output lacks LIMIT\n',
    })
    expect(compile('far/away/net.ts -o here/out.mjs --check').status).toBe(0)
    write('here/net.ts', source('u16'))
    const { status, stderr } = compile('here/net.ts -o here/out.mjs --check')
    expect([status, stderr]).toEqual([1, expect.stringContaining('error: here/out.mjs is stale')])
  })

  test.for([
    [
      "a function of the user's",
      `export const Save = b.struct({ players: b.array(b.struct({ age: b.u8.pipe(b.refine((n) => n > 0, 'no')) })) })`,
      'out.js',
      1,
      'Save.players[].age holds a function or a class of your own, so it cannot be standalone: compile it without --standalone',
    ],
    ['a module without codecs', 'export const all = [b.u8]', 'out.js', 2, 'exports no codec'],
    ['a TypeScript output', 'export const Byte = b.u8', 'out.ts', 2, 'must be a .js or .mjs file'],
  ] as const)('refuses %s', ([, source, output, exitCode, message]) => {
    write('refused/in.js', `import * as b from 'bitloom'\n${source}`)
    const { status, stderr } = compile(`refused/in.js -o refused/${output}`)
    expect([status, stderr]).toEqual([exitCode, expect.stringContaining(message)])
    expect(existsSync(join(copy, 'refused', output))).toBe(false)
  })
})
