import { execFile, execFileSync } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { env, execPath } from 'node:process'
import { after } from 'node:test'

export const root = join(import.meta.dirname, '../..')
export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
export const entryPoints = Object.keys(manifest.exports)
  .filter((path) => path !== './package.json')
  .map((path) => `bitloom${path.slice(1)}`)

export const tarball = env.BITLOOM_TARBALL
if (!tarball)
  throw new Error('BITLOOM_TARBALL must name the packed package. Run .ci/toolchains, which packs it.')

/** A path among this folder's packages, and one among the repository's. */
export const tool = (path) => join(import.meta.dirname, 'node_modules', path)
export const rootPackage = (path) => join(root, 'node_modules', path)
export const peers = Object.fromEntries(
  Object.keys(manifest.peerDependencies).map((name) => [name, rootPackage(name)]),
)

export const programOf = (name) => readFileSync(join(import.meta.dirname, 'programs', name), 'utf8')

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-toolchains-')))
after(() => rmSync(scratch, { recursive: true }))

/** Writes text as it is, and anything else as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content))
  }
}

/** A user's project in a new folder, with nothing installed. */
export function emptyProject(files = {}) {
  const folder = mkdtempSync(join(scratch, 'app-'))
  writeFiles(folder, { 'package.json': { name: 'app', private: true }, ...files })
  return folder
}

/** A project with the tarball unpacked in it, beside links to its dependencies and to `packages`, by name. */
export function project(files, packages = peers) {
  const folder = emptyProject(files)
  const installed = join(folder, 'node_modules/bitloom')
  mkdirSync(installed, { recursive: true })
  execFileSync('tar', ['-xzf', tarball, '--strip-components=1'], { cwd: installed })
  const dependencies = Object.keys(manifest.dependencies ?? {}).map((name) => [name, rootPackage(name)])
  for (const [name, path] of [...dependencies, ...Object.entries(packages)]) {
    mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true })
    symlinkSync(path, join(folder, 'node_modules', name), 'junction')
  }
  return folder
}

/** Gives all that the command printed. If it fails, that is in the error's message. */
export function run(folder, command, ...parameters) {
  // Otherwise a child's own tests would report to this runner, and npm's settings for this folder would carry over.
  const inherited = Object.entries(env).filter(
    ([name]) => !/^(NODE_TEST_|npm_(package|config_local|lifecycle))/.test(name),
  )
  return new Promise((resolve, reject) =>
    execFile(
      command,
      parameters,
      { cwd: folder, env: Object.fromEntries(inherited) },
      (error, stdout, stderr) =>
        error ? reject(new Error(`${command} failed:\n${stdout}${stderr}`)) : resolve(stdout + stderr),
    ),
  )
}

export const node = (folder, ...parameters) => run(folder, execPath, ...parameters)
