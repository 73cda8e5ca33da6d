import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { afterEach, beforeEach } from 'vitest'
import { run } from '../../src/cli/run.js'

interface Setting {
  stdin?: string | Uint8Array | AsyncIterable<Uint8Array>
  isTerminal?: boolean
  env?: Record<string, string>
  /** Fails every write to standard output. */
  stdoutError?: Error
}

/** Runs a command line in this process. Its words are split at spaces. */
export async function bitloom(line: string, setting: Setting = {}) {
  const { stdin = '', isTerminal = false, env = {}, stdoutError } = setting
  const [out, err]: [Buffer[], Buffer[]] = [[], []]
  const channel = (chunks: Buffer[], error?: Error) => ({
    isTerminal,
    async write(data: string | Uint8Array) {
      if (error) throw error
      chunks.push(Buffer.from(data))
    },
  })
  const code = await run(line.split(' ').filter(Boolean), {
    stdin: () =>
      typeof stdin === 'string' || stdin instanceof Uint8Array ? Readable.from([Buffer.from(stdin)]) : stdin,
    stdout: channel(out, stdoutError),
    stderr: channel(err),
    env,
    removeOnExit: async () => {},
  })
  const bytes = Buffer.concat(out)
  return { code, stdout: bytes.toString(), stderr: Buffer.concat(err).toString(), bytes: [...bytes] }
}

/** Makes each test of the file run in an empty folder of its own. */
export function inEmptyFolders() {
  const home = process.cwd()
  let folder: string
  beforeEach(() => process.chdir((folder = realpathSync(mkdtempSync(join(tmpdir(), 'bitloom-cli-'))))))
  afterEach(() => {
    process.chdir(home)
    rmSync(folder, { recursive: true })
  })
}

/** Writes files by their paths from the current folder. */
export function write(files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
  }
}
