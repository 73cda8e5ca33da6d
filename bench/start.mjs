// Installs the peers, builds and runs the benchmarks. For the arguments, see harness/main.ts.
// Set BENCH_BUILD to a name of your own to keep simultaneous runs out of each other's build folder.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import process from 'node:process'

const bench = import.meta.dirname
const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
// Standard output is kept for the report.
const toStandardError = ['ignore', 2, 2]

function installMissingPeers() {
  const peers = Object.keys(readManifest(bench).dependencies)
  if (peers.every((peer) => existsSync(join(bench, 'node_modules', peer)))) return
  const options = { cwd: bench, shell: true, stdio: toStandardError }
  if (spawnSync('npm install --no-audit --no-fund', options).status !== 0) process.exit(1)
}

// Plain tsc output, because bundlers and loaders rewrite code in ways that change V8's timings.
function build(name) {
  if (!/^[\w-]+$/.test(name)) throw new Error('BENCH_BUILD takes letters, digits, "_" and "-" only')
  const folder = join(bench, '.build', name)
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })

  // tsc emits despite errors, so unfinished work elsewhere stops nothing. `tsc -p bench` checks the types.
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc')
  const flags = ['-p', bench, '--noCheck', '--noEmit', 'false', '--outDir', folder]
  spawnSync(process.execPath, [tsc, ...flags], { stdio: toStandardError })

  // A package may import itself by name, so this points `import 'bitloom'` at the fresh build.
  const { name: library, type, sideEffects, exports } = readManifest(join(bench, '..'))
  const manifest = JSON.stringify({ name: library, type, sideEffects, exports })
  writeFileSync(join(folder, 'package.json'), manifest.replaceAll('./dist/', './src/'))
  return folder
}

installMissingPeers()
const main = join(build(process.env.BENCH_BUILD || 'default'), 'bench', 'harness', 'main.js')
process.exit(spawnSync(process.execPath, [main, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1)
