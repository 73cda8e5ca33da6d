// Fits tsc's declarations to users' compilers: older ones, and those that compile to CommonJS.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { posix } from 'node:path'

// A module is a path inside `dist` with no extension, such as `replication/index`.
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
const entryModules = Object.values(exports).flatMap(
  (conditions) => /^\.\/dist\/(.*)\.js$/.exec(conditions.default)?.[1] ?? [],
)

const declarationsOf = (module) => readFileSync(`dist/${module}.d.ts`, 'utf8')
const resolve = (from, path) => posix.join(posix.dirname(from), path)

function write(path, text) {
  mkdirSync(posix.dirname(`dist/${path}`), { recursive: true })
  writeFileSync(`dist/${path}`, text)
}

function relative(from, to) {
  const path = posix.relative(posix.dirname(from), to)
  return path.startsWith('.') ? path : `./${path}`
}

/** The modules whose declarations a compiler reads when it starts from these. */
function reachedFrom(modules) {
  const reached = new Set(modules)
  for (const module of reached)
    for (const [, path] of declarationsOf(module).matchAll(/(?:from |import[ (])['"](\.[^'"]*)\.js['"]/g))
      reached.add(resolve(module, path))
  return [...reached]
}

/**
 * In a user's declarations, TypeScript names a type by an entry point that exports it, but only if it has loaded that
 * entry point. So each one imports those whose types it mentions.
 */
function importsOfOtherEntryPoints(module, extension) {
  const usesReplication = reachedFrom([module]).some((path) => path.startsWith('replication/'))
  return ['index', ...(usesReplication ? ['replication/index'] : [])]
    .filter((other) => other !== module)
    .map((other) => `import '${relative(module, other)}.${extension}';\n`)
    .join('')
}

/** Typed arrays have a type argument from TypeScript 5.7, and `NoInfer` is built in from 5.4. */
function forOlderCompilers(text) {
  const plain = text.replace(/\b(\w+Array|DataView|ArrayBufferView)<ArrayBuffer(Like)?>/g, '$1')
  if (!plain.includes('NoInfer<')) return plain
  return `${plain}type NoInfer<T> = [T][T extends unknown ? 0 : never];\nexport {};\n`
}

const mentionsFastCheck = (module) =>
  reachedFrom([module]).some((each) => declarationsOf(each).includes("from 'fast-check'"))

/**
 * Two copies of a class's declaration are not assignable to each other. So the declarations for CommonJS re-export
 * those of the ES modules. fast-check does have two, so what mentions it is copied, to get the one that the user gets.
 */
function writeForCommonJs({ esFolder, folder, extension }) {
  const copied = reachedFrom(['testing/index']).filter(mentionsFastCheck)
  const written = new Set([...entryModules, ...copied])
  for (const module of written) {
    const fromEsModule = (start, target) =>
      `// @ts-ignore Only types come from this ES module.\n${start}'${relative(folder + module, esFolder + target)}.js';`
    const redirect = (_, start, path) =>
      written.has(resolve(module, path))
        ? `${start}'${path}.${extension}';`
        : fromEsModule(start, resolve(module, path))
    const text = copied.includes(module)
      ? declarationsOf(esFolder + module).replace(/^(.*)'(\.[^']*)\.js';$/gm, redirect)
      : `${fromEsModule('export * from ', module)}\n${importsOfOtherEntryPoints(module, extension)}`
    write(`${folder}${module}.d.${extension.replace('js', 'ts')}`, text)
  }
}

for (const module of entryModules)
  write(`${module}.d.ts`, declarationsOf(module) + importsOfOtherEntryPoints(module, 'js'))
for (const module of reachedFrom(entryModules))
  write(`ts5.0/${module}.d.ts`, forOlderCompilers(declarationsOf(module)))
writeForCommonJs({ esFolder: '', folder: 'commonjs/', extension: 'js' })
writeForCommonJs({ esFolder: 'ts5.0/', folder: 'ts5.0/', extension: 'cjs' })
