// Appends an entry for each definition that has none. It never changes or removes one.
import { appendFileSync } from 'node:fs'
import { definitions } from './definitions/index.js'
import { digestOf, entries, file, type Entry } from './entries.js'
import { frozen } from './frozen.js'
import { bytesOf, payloadsOf } from './payloads.js'

const recorded = new Set(entries.map(({ name }) => name))
const added = Object.entries(definitions)
  .filter(([name]) => !recorded.has(name))
  .map(([name, definition]): Entry => {
    const payloads = payloadsOf(definition)
    return { name, payloads, value: frozen(definition.read(bytesOf(payloads))) }
  })

appendFileSync(file, added.map((entry) => `${JSON.stringify(entry)}\n`).join(''))
const all = [...entries, ...added]
console.log(`Added ${added.length}. For a release: count: ${all.length}, digest: '${digestOf(all)}'`)
