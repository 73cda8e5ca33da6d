// Fits tsc's declarations to users' compilers. docs/toolchains.md says which reads what.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { posix } from 'node:path'
import { entryModules } from './entry-points.mjs'

const OLDER = 'ts5.0'

const declarationsOf = (module) => readFileSync(`dist/${module}.d.ts`, 'utf8')

function write(path, text) {
  mkdirSync(posix.dirname(`dist/${path}`), { recursive: true })
  writeFileSync(`dist/${path}`, text)
}

function specifier(from, to) {
  const path = `${posix.relative(posix.dirname(from), to)}.js`
  return path.startsWith('.') ? path : `./${path}`
}

/** The modules whose declarations a compiler reads when it starts from these. */
function reachedFrom(modules) {
  const reached = new Set(modules)
  for (const module of reached)
    for (const [, path] of declarationsOf(module).matchAll(/(?:from |import[ (])['"](\.[^'"]*)\.js['"]/g))
      reached.add(posix.join(posix.dirname(module), path))
  return [...reached]
}

/**
 * In a user's declarations, TypeScript names a type by an entry point that exports it, but only if it has loaded that
 * entry point. So each one imports those whose types it mentions.
 */
function importOtherEntryPoints(module) {
  const reached = reachedFrom([module])
  const usesReplication = reached.some((path) => path.startsWith('replication/'))
  const missing = ['index', ...(usesReplication ? ['replication/index'] : [])].filter(
    (path) => !reached.includes(path),
  )
  const imports = missing.map((path) => `import '${specifier(module, path)}';\n`)
  write(`${module}.d.ts`, declarationsOf(module) + imports.join(''))
}

/** Typed arrays have a type argument from TypeScript 5.7, and `NoInfer` is built in from 5.4. */
function forOlderCompilers(text) {
  const plain = text.replace(/\b(\w+Array|DataView|ArrayBufferView)<ArrayBuffer(Like)?>/g, '$1')
  if (!plain.includes('NoInfer<')) return plain
  return `${plain}type NoInfer<T> = [T][T extends unknown ? 0 : never];\nexport {};\n`
}

/** A second copy of the types would make a class of one unassignable to the same class of the other. */
function forCommonJs(from, module) {
  return `// @ts-ignore Only the types come from this ES module.\nexport * from '${specifier(from, module)}';\n`
}

entryModules.forEach(importOtherEntryPoints)

for (const module of reachedFrom(entryModules))
  write(`${OLDER}/${module}.d.ts`, forOlderCompilers(declarationsOf(module)))

for (const module of entryModules) {
  write(`commonjs/${module}.d.ts`, forCommonJs(`commonjs/${module}`, module))
  write(`${OLDER}/${module}.d.cts`, forCommonJs(module, module))
}
