import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { project, writeFiles } from './project.mjs'
import { assertPortable, ts, wrapperModules } from './wrappers.mjs'

const app = project({})
const options = {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2022,
  types: [],
  strict: true,
  skipLibCheck: true,
  declaration: true,
  emitDeclarationOnly: true,
}

// Each entry point has a program of its own, since what TypeScript can name depends on what it has loaded.
const host = ts.createCompilerHost(options)
const parse = host.getSourceFile
const parsed = new Map()
host.getSourceFile = (path, ...rest) => parsed.get(path) ?? parsed.set(path, parse(path, ...rest)).get(path)

for (const [entry, source] of Object.entries(wrapperModules(app)))
  test(`declarations are emitted for wrappers around every export of ${entry}`, () => {
    writeFiles(app, { [`${entry}.mts`]: source })
    const program = ts.createProgram([join(app, `${entry}.mts`)], options, host)
    let emitted = ''
    const { diagnostics } = program.emit(undefined, (_, text) => (emitted += text))
    assert.equal(ts.formatDiagnostics([...program.getSemanticDiagnostics(), ...diagnostics], host), '')
    assert.match(emitted, /export declare const/)
    assertPortable(emitted)
    // The peers' own types have some, and so do the methods of arrays.
    const lines = emitted.replace(/\/\*\*[^]*?\*\//g, '').split('\n')
    if (!entry.endsWith('-ts'))
      assert.deepEqual(
        lines.filter((line) => /\bany\b/.test(line) && !line.includes('thisArg')),
        [],
      )
  })
