// The script of the page that `formatTraceHtml` makes. It is bundled into ../html/script.ts, so after a change to
// anything that it imports, run: npx tsx test/inspect/bundle-viewer.ts
import { byId } from './dom.js'
import { load } from './load.js'
import { Tree } from './tree.js'
import { Viewer } from './viewer.js'

load((part) => byId(`data-${part}`).textContent)
  .then((data) => new Viewer(new Tree(data)))
  .catch((error: unknown) => {
    byId('tree').textContent = `This browser cannot show the page: ${String(error)}`
    throw error
  })
