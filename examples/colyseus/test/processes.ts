import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { fileURLToPath } from 'node:url'

const running = new Set<ChildProcess>()
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')))
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1))

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}

/** Resolves once the program has printed `ready`. */
function start(command: string, parameters: string[], ready: string, env = {}): Promise<void> {
  const child = spawn(command, parameters, {
    cwd: tmpdir(),
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  running.add(child)
  child.on('close', () => running.delete(child))
  let output = ''
  return new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => (output += text).includes(ready) && resolve())
    child.on('error', (error) => reject(new Error(`could not start ${command}: ${error.message}`)))
    child.on('exit', (code) => reject(new Error(`${command} ended with ${code}:\n${output}`)))
  })
}

/** Gives its URL. */
export async function startRedis(): Promise<string> {
  const port = String(await freePort())
  await start('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], 'Ready to accept')
  return `redis://127.0.0.1:${port}`
}

/** Gives its host and port. */
export async function startServer(env: { REDIS_URL?: string } = {}): Promise<string> {
  const PORT = String(await freePort())
  const script = fileURLToPath(new URL('../server.ts', import.meta.url))
  await start(process.execPath, [script], 'Listening on', { ...env, PORT })
  return `127.0.0.1:${PORT}`
}

export async function stopAll(): Promise<void> {
  // Redis goes last, or the servers would complain of it.
  for (const child of [...running].reverse()) if (child.kill('SIGKILL')) await once(child, 'close')
}
