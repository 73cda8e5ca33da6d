import { constants } from 'node:buffer'
import { open } from 'node:fs/promises'
import { causeOf, codeOf, Failure, WrongCall } from './failure.js'
import { formatSize } from './sizes.js'
import type { Terminal } from './terminal.js'

export interface Input {
  /** What messages call it. */
  readonly name: string
  readonly bytes: Buffer
}

const CHUNK_BYTES = 2 ** 20

/** Reads a file, or standard input for `-`. A file past the limit is not read, and a pipe only up to it. */
export async function readInput(path: string, limit: number, terminal: Terminal): Promise<Input> {
  const isStandard = path === '-' || path === '/dev/stdin'
  const name = isStandard ? '<stdin>' : path
  const checkSize = (size: number): void => {
    if (size > limit)
      throw new Failure(`${name} is larger than the limit of ${formatSize(limit)}: --max-bytes raises it`)
    if (size > constants.MAX_LENGTH)
      throw new Failure(`${name} is larger than the ${formatSize(constants.MAX_LENGTH)} that Node can hold`)
  }
  try {
    if (isStandard) {
      checkSize(terminal.stdinSize ?? 0)
      return { name, bytes: await collect(terminal.stdin(), checkSize) }
    }
    const file = await open(path)
    try {
      checkSize((await file.stat()).size)
      const chunks = file.createReadStream({ highWaterMark: CHUNK_BYTES, autoClose: false })
      return { name, bytes: await collect(chunks, checkSize) }
    } finally {
      await file.close()
    }
  } catch (thrown) {
    if (thrown instanceof Failure) throw thrown
    throw new WrongCall(
      `cannot read ${name}: ${codeOf(thrown) === 'EISDIR' ? 'it is a folder' : causeOf(thrown)}`,
    )
  }
}

async function collect(
  source: AsyncIterable<Uint8Array>,
  checkSize: (size: number) => void,
): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of source) {
    checkSize((size += chunk.length))
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
