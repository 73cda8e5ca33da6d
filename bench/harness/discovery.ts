import { existsSync, readdirSync } from 'node:fs'
import type { Suite } from './suite.js'

const suitesFolder = new URL('../suites/', import.meta.url)
const entryOf = (name: string): URL => new URL(`${name}/index.js`, suitesFolder)

export function suiteNames(): string[] {
  return readdirSync(suitesFolder).filter((name) => existsSync(entryOf(name)))
}

export async function loadSuite(name: string): Promise<Suite> {
  if (!suiteNames().includes(name)) throw new Error(`No suite "${name}". Try: ${suiteNames().join(', ')}`)
  const { suite } = (await import(entryOf(name).href)) as { suite?: Suite }
  if (suite === undefined) throw new Error(`bench/suites/${name}/index.ts must export \`suite\``)
  return suite
}
