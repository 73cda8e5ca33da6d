import { readFileSync } from 'node:fs'

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))

/** The module of each entry point, as a path inside `dist` with no extension, such as `replication/index`. */
export const entryModules = Object.values(exports).flatMap(
  (conditions) => /^\.\/dist\/(.*)\.js$/.exec(conditions.default)?.[1] ?? [],
)
