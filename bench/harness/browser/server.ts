import { build } from 'esbuild'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'

const buildRoot = join(import.meta.dirname, '..', '..', '..')
// A page gets precise timers only when it is isolated.
const isolation = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
}

/** Serves bitloom and the benchmarks as tsc emitted them. Only the peers are bundled: some are CommonJS. */
export async function serveBuild(peers: readonly string[]): Promise<{ url: string; close(): void }> {
  await build({
    entryPoints: peers.map((peer) => ({ in: peer, out: peer })),
    absWorkingDir: buildRoot,
    outdir: 'peers',
    bundle: true,
    format: 'esm',
    platform: 'browser',
  })
  const imports = Object.fromEntries([
    ['bitloom', '/src/index.js'],
    ...peers.map((peer) => [peer, `/peers/${peer}.js`]),
  ])
  const page = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`

  const server = createServer((request, response) => {
    const send = (type: string, body: string | Buffer): void => {
      response.writeHead(200, { ...isolation, 'content-type': `${type}; charset=utf-8` }).end(body)
    }
    // Parsing removes any "..", so the path stays inside the build.
    const path = URL.parse(request.url ?? '/', 'http://127.0.0.1')?.pathname ?? '/'
    if (path === '/') return send('text/html', page)
    readFile(join(buildRoot, path)).then(
      (script) => send('text/javascript', script),
      () => response.writeHead(404).end(),
    )
  })
  // Unreferenced, so that a browser that fails to start does not leave this process waiting.
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => void server.close(),
  }
}
