import { createClient, createServer, type Protocol } from 'bitloom/replication'
import { readPage } from '../docs/pages.js'
import { runSnippets } from '../docs/run-snippets.js'

/** What the page's own code exports. Its types are checked with the other pages'. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export const recipes = await runSnippets<Record<string, any>>('docs/recipes.md', readPage('docs/recipes.md'))

export function connected() {
  const server = createServer(recipes.Game as Protocol)
  const client = createClient(recipes.Game as Protocol, { transport: 'reliable' })
  const connect = () => server.connect('alice', { transport: 'reliable' })
  connect()
  function step() {
    const link = server.links.get('alice')!
    server.tick()
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
  }
  return { server, client, connect, step }
}
