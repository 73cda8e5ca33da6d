import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'

/** Runs a program that this folder's package.json installs, with its update checks and telemetry off. */
export async function runProgram(folder: string, name: string, ...parameters: string[]) {
  const env = {
    ...process.env,
    DO_NOT_TRACK: '1',
    BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0',
    DENO_NO_UPDATE_CHECK: '1',
    DENO_DIR: join(folder, '.deno'),
  }
  const path = join(import.meta.dirname, 'node_modules/.bin', name)
  const options = { cwd: folder, env, maxBuffer: 1e8, timeout: 240_000 }
  const { stdout } = await promisify(execFile)(path, parameters, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}
