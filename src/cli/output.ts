import { randomBytes } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { access, open, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { causeOf, codeOf, Failure, WrongCall } from './failure.js'
import type { Terminal } from './terminal.js'

/** What to write. Text that may be too long for one string comes in pieces. */
export type Content = string | Uint8Array | Iterable<string>

const STANDARD_OUTPUT = ['-', '/dev/stdout', '/dev/fd/1', '/proc/self/fd/1']
/** These may lead to a file that the shell has opened, which must be written and not replaced. */
const DESCRIPTOR = /^\/(dev\/stderr|(dev|proc\/self)\/fd\/\d+)$/
/** Errors that say that the path is wrong, and not that writing failed. */
const BAD_PATH = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'ENAMETOOLONG', 'EACCES', 'EPERM', 'EROFS']

export function isStandardOutput(path: string): boolean {
  return STANDARD_OUTPUT.includes(path)
}

/** Writes to standard output. A reader that has had enough, such as `head`, is no error. */
export async function print(content: Content, terminal: Terminal): Promise<void> {
  try {
    const pieces = typeof content === 'string' || content instanceof Uint8Array ? [content] : content
    for (const piece of pieces) await terminal.stdout.write(piece)
  } catch (thrown) {
    if (codeOf(thrown) !== 'EPIPE') throw new Failure(`cannot write to standard output: ${causeOf(thrown)}`)
  }
}

/** Writes a file whole or not at all. `-` is standard output, and a pipe or a device is written as it is. */
export async function writeOutput(path: string, content: Content, terminal: Terminal): Promise<void> {
  if (isStandardOutput(path)) return print(content, terminal)
  try {
    const existing = await stat(path).catch(unlessMissing)
    const isReplaceable = existing ? existing.isFile() : !/[/\\]$/.test(path)
    if (isReplaceable && !DESCRIPTOR.test(path))
      await replace(await followLinks(path), content, existing, terminal)
    else await writeFile(path, content, { flag: 'a' })
  } catch (thrown) {
    const code = codeOf(thrown)
    if (code === 'EPIPE') return
    const cause = code === 'EISDIR' ? 'it is a folder' : causeOf(thrown)
    throw new (BAD_PATH.includes(code!) ? WrongCall : Failure)(`cannot write ${path}: ${cause}`)
  }
}

function unlessMissing(thrown: unknown): undefined {
  if (codeOf(thrown) !== 'ENOENT') throw thrown
}

/** The file that a path stands for, even if it is a link to one that does not exist yet. */
async function followLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined)
  return target === undefined ? path : followLinks(resolve(await realpath(dirname(path)), target))
}

/** Writes a temporary file in the same folder, and renames it, which is atomic. */
async function replace(
  path: string,
  content: Content,
  existing: Stats | undefined,
  terminal: Terminal,
): Promise<void> {
  // Renaming asks only for the folder's permission, and so would replace a file that is read-only.
  if (existing) await checkWritable(path, existing)
  const temporary = join(await realpath(dirname(path)), `.bitloom-${randomBytes(6).toString('hex')}.tmp`)
  await terminal.removeOnExit(temporary)
  const file = await open(temporary, 'wx', existing ? 0o600 : 0o666)
  try {
    await writeFile(file, content)
    if (existing) {
      // Only root may give a file away, and some file systems have no owners or modes.
      await file.chown(existing.uid, existing.gid).catch(() => {})
      await file.chmod(existing.mode).catch(() => {})
    }
    await file.sync()
    await file.close()
    await rename(temporary, path)
  } catch (thrown) {
    await file.close().finally(() => rm(temporary, { force: true }))
    throw thrown
  }
}

async function checkWritable(path: string, { mode }: Stats): Promise<void> {
  // `access` lets root write anything, and in a container nearly everyone is root.
  if ((mode & 0o222) === 0) throw Object.assign(new Error('it is read-only'), { code: 'EACCES' })
  await access(path, constants.W_OK)
}
