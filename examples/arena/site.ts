// Serves the page and its sockets on this machine alone.
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { build } from 'esbuild'
import { WebSocketServer } from 'ws'
import { runArena } from './server.js'

export interface Site {
  readonly url: string
  close(): void
}

/** Port 0 takes a free one. */
export async function openSite(port: number, headers: Record<string, string> = {}): Promise<Site> {
  const page = (name: string): string => join(import.meta.dirname, 'page', name)
  const bundle = await build({ entryPoints: [page('client.ts')], bundle: true, format: 'esm', write: false })
  const files = new Map([
    ['/', { type: 'text/html', body: await readFile(page('index.html'), 'utf8') }],
    ['/style.css', { type: 'text/css', body: await readFile(page('style.css'), 'utf8') }],
    ['/client.js', { type: 'text/javascript', body: bundle.outputFiles[0]!.text }],
  ])

  const http = createServer((request, response) => {
    const file = files.get(request.url!.split('?')[0]!)
    response.writeHead(file ? 200 : 404, { ...headers, 'content-type': file?.type ?? 'text/plain' })
    response.end(file?.body)
  })
  await once(http.listen(port, '127.0.0.1'), 'listening')
  const stopArena = runArena(new WebSocketServer({ server: http, maxPayload: 1200 }))

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/`,
    close() {
      stopArena()
      http.close()
    },
  }
}
