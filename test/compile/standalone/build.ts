import { cpSync, mkdtempSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import manifest from '../../../package.json' with { type: 'json' }
import { root } from '../../docs/pages.js'

const FOLDERS = ['src', 'test/compile/standalone', 'test/corpus', 'test/support']

/**
 * The linker copies the library's modules as Node has loaded them, so it cannot run under vitest, which rewrites them.
 * This strips the types from the library and the tests' programs, into a new folder where `bitloom` means that copy.
 */
export function buildCopy() {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-standalone-')))
  const entryPoints = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => join(root, folder, file)),
  )
  buildSync({ entryPoints, outbase: root, outdir: copy, format: 'esm', logLevel: 'error' })
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest).replaceAll('./dist/', './src/'))
  cpSync(join(root, 'test/corpus/entries.jsonl'), join(copy, 'test/corpus/entries.jsonl'))
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'), 'junction')
  return copy
}
