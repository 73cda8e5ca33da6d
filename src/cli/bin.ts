#!/usr/bin/env node
// The command runs in a worker thread, and this thread serves it the standard streams. A worker's heap can be sized
// for large files, and running out of it is an error to report instead of a crash. A signal is seen at once, however
// busy the command is. And the user's module cannot print into the output, or end the process as if all were well.
import { rmSync } from 'node:fs'
import { totalmem } from 'node:os'
import { Worker } from 'node:worker_threads'
import { causeOf, codeOf } from './failure.js'
import { report, type Channel } from './terminal.js'
import type { Reply, Request, Services, Setup } from './worker.js'

const MEMORY_SHARE = 0.75
/** Decoding makes objects by the million, and a large nursery copies them less often. */
const YOUNG_GENERATION_MB = 192

function channelOf(stream: NodeJS.WriteStream): Channel {
  // A failed write is reported to its callback. Without a listener, it would also end the process.
  stream.on('error', () => {})
  return {
    isTerminal: stream.isTTY === true,
    write: (data) =>
      new Promise((resolve, reject) => stream.write(data, (error) => (error ? reject(error) : resolve()))),
  }
}

const terminal = { stdout: channelOf(process.stdout), stderr: channelOf(process.stderr), env: process.env }
const temporaryFiles: string[] = []
let stdin: AsyncIterator<Uint8Array, undefined> | undefined
let exitCode: number | undefined

const services: Services = {
  read: async () => (await (stdin ??= process.stdin[Symbol.asyncIterator]()).next()).value,
  write: (channel, data) => terminal[channel].write(data),
  removeOnExit: async (path) => void temporaryFiles.push(path),
  finish: async (code) => void (exitCode = code),
}

async function serve({ service, parameters }: Request): Promise<Reply> {
  try {
    return { result: await Reflect.apply(services[service], undefined, parameters) }
  } catch (thrown) {
    return { error: { message: causeOf(thrown), code: codeOf(thrown) } }
  }
}

function removeTemporaryFiles(): void {
  for (const path of temporaryFiles) rmSync(path, { force: true })
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(signal, () => {
    removeTemporaryFiles()
    process.kill(process.pid, signal)
  })
}

const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity)
const worker = new Worker(new URL('worker.js', import.meta.url), {
  workerData: {
    args: process.argv.slice(2),
    isTerminal: { stdout: terminal.stdout.isTerminal, stderr: terminal.stderr.isTerminal },
  } satisfies Setup,
  stdout: true,
  resourceLimits: {
    maxOldGenerationSizeMb: (memory * MEMORY_SHARE) / 2 ** 20,
    maxYoungGenerationSizeMb: YOUNG_GENERATION_MB,
  },
})
worker.stdout.pipe(process.stderr, { end: false })
worker.on('message', async (request: Request) => worker.postMessage(await serve(request)))

let earlyEnd = {
  exitCode: 2,
  reason: 'the module ended the process, or waits for something that never happens',
}
worker.on('error', (thrown) => {
  earlyEnd =
    codeOf(thrown) === 'ERR_WORKER_OUT_OF_MEMORY'
      ? { exitCode: 1, reason: 'out of memory: this file needs more than the command may use' }
      : { exitCode: 2, reason: `the module threw: ${causeOf(thrown)}` }
})
worker.on('exit', async () => {
  removeTemporaryFiles()
  if (exitCode === undefined) await report(terminal, 'error', earlyEnd.reason)
  process.exitCode = exitCode ?? earlyEnd.exitCode
  // A pipe that was refused half-way would keep the process waiting.
  await stdin?.return?.()
})
