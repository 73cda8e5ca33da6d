import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import manifest from '../../package.json' with { type: 'json' }
import { root } from '../docs/pages.js'

/** Gives the command's output, which is also in the error if it fails. */
export async function run(folder: string, command: string, ...parameters: string[]) {
  const { stdout } = await promisify(execFile)(command, parameters, { cwd: folder }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout.trim()
}

const link = (name: string, folder: string) => symlinkSync(join(root, name), join(folder, name), 'junction')

/** Packs a copy of the checkout, and gives the tarball's path. */
async function pack(copy: string) {
  const generated = ['.git', 'node_modules', 'dist', '.build']
  cpSync(root, copy, {
    recursive: true,
    filter: (path) => path === root || !generated.includes(basename(path)),
  })
  link('node_modules', copy)
  await run(copy, 'npm', 'pack', '--offline', '--no-update-notifier')
  return join(
    copy,
    readdirSync(copy).find((name) => name.endsWith('.tgz'))!,
  )
}

/**
 * Unpacks the package into `app`, beside links to its peers. Needs no network.
 * It packs in the folder `copy`, unless `BITLOOM_TARBALL` names a tarball: `.ci/run` packs once for all its steps.
 */
export async function installPacked(copy: string, app: string, peers: string[]) {
  const tarball = process.env.BITLOOM_TARBALL ?? (await pack(copy))
  const installed = join(app, 'node_modules/bitloom')
  mkdirSync(installed, { recursive: true })
  await run(installed, 'tar', '-xzf', tarball, '--strip-components=1')
  for (const peer of peers) link(`node_modules/${peer}`, app)
}

/** Copies the unpacked package into `app`, beside links to its dependencies and without its peers. */
export function installForCommand(unpacked: string, app: string) {
  cpSync(unpacked, join(app, 'node_modules/bitloom'), { recursive: true })
  for (const name of Object.keys(manifest.dependencies)) link(`node_modules/${name}`, app)
}
