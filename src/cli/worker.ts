// The thread that runs the command. `bin.ts` starts it, and says why.
import { once } from 'node:events'
import { fstatSync } from 'node:fs'
import { parentPort, workerData } from 'node:worker_threads'
import { run } from './run.js'
import type { Channel, ChannelName } from './terminal.js'

export interface Setup {
  readonly args: readonly string[]
  readonly isTerminal: Readonly<Record<ChannelName, boolean>>
}

/** What the main thread does for this one. */
export interface Services {
  /** The next bytes of standard input, or `undefined` at its end. */
  read(): Promise<Uint8Array | undefined>
  write(channel: ChannelName, data: string | Uint8Array): Promise<void>
  removeOnExit(path: string): Promise<void>
  finish(exitCode: number): Promise<void>
}

export interface Request {
  readonly service: keyof Services
  readonly parameters: readonly unknown[]
}

export interface Reply {
  readonly result?: unknown
  readonly error?: { readonly message: string; readonly code: string | undefined }
}

let lastReply: Promise<Reply> = Promise.resolve({})

/** Requests go one at a time, so each reply is to the last. */
async function ask<S extends keyof Services>(
  service: S,
  ...parameters: Parameters<Services[S]>
): Promise<Awaited<ReturnType<Services[S]>>> {
  const { result, error } = await (lastReply = lastReply.then(async () => {
    parentPort!.postMessage({ service, parameters } satisfies Request)
    return (await once(parentPort!, 'message'))[0] as Reply
  }))
  if (error) throw Object.assign(new Error(), error)
  return result as never
}

const { args, isTerminal } = workerData as Setup

function channel(name: ChannelName): Channel {
  return { isTerminal: isTerminal[name], write: (data) => ask('write', name, data) }
}

function stdinSize(): number | undefined {
  try {
    const stats = fstatSync(0)
    return stats.isFile() ? stats.size : undefined
  } catch {
    // On Windows a process may have no standard input.
    return undefined
  }
}

const exitCode = await run(args, {
  async *stdin() {
    for (let chunk = await ask('read'); chunk; chunk = await ask('read')) yield chunk
  },
  stdinSize: stdinSize(),
  stdout: channel('stdout'),
  stderr: channel('stderr'),
  env: process.env,
  removeOnExit: (path) => ask('removeOnExit', path),
})
await ask('finish', exitCode)
// The user's module may have left a timer or a server running. This ends only the thread.
process.exit()
