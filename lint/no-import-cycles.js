import { readFileSync } from 'node:fs'
import { dirname, relative, resolve, sep } from 'node:path'
import ts from 'typescript'

/** Each file's text when it was last parsed, and its imports. An editor keeps this for hours. */
const parsed = new Map()

/** `import { type X }` loads its module too, because `verbatimModuleSyntax` leaves `import {}` behind. */
function loadsModule(statement) {
  if (ts.isImportDeclaration(statement))
    return statement.importClause?.phaseModifier !== ts.SyntaxKind.TypeKeyword
  return ts.isExportDeclaration(statement) && !statement.isTypeOnly && statement.moduleSpecifier !== undefined
}

/** The project's files that `text` loads, and where it names each. */
function importsIn(file, text) {
  if (parsed.get(file)?.text !== text) {
    const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest)
    const imports = source.statements
      .filter(loadsModule)
      .map(({ moduleSpecifier }) => moduleSpecifier)
      .filter((specifier) => ts.isStringLiteral(specifier) && specifier.text.startsWith('.'))
      .map((specifier) => ({
        target: resolve(dirname(file), specifier.text.replace(/\.js$/, '.ts')),
        range: [specifier.getStart(source), specifier.end],
      }))
    parsed.set(file, { text, imports })
  }
  return parsed.get(file).imports
}

/** An import that leads to no file is for the compiler to report. */
function textOf(file) {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.code)) return ''
    throw error
  }
}

/** The fewest files that lead from `start` to `goal`, both included, or `undefined`. */
function shortestChain(start, goal, importsOf) {
  const chains = new Map([[start, [start]]])
  for (const [file, chain] of chains) {
    if (file === goal) return chain
    for (const { target } of importsOf(file)) if (!chains.has(target)) chains.set(target, [...chain, target])
  }
  return undefined
}

/** @type {import('eslint').Rule.RuleModule} */
export default {
  meta: {
    type: 'problem',
    docs: { description: 'Refuse import circles, in which a module can run before what it needs exists.' },
    messages: { circle: 'Import circle: {{circle}}' },
    schema: [],
  },
  create({ cwd, filename, sourceCode, report }) {
    const linted = resolve(cwd, filename)
    const nameOf = (file) => relative(cwd, file).replaceAll(sep, '/')
    // Other files are read anew for each linted file, so that no edit goes unseen. Only parsing is slow.
    const read = new Map()
    function importsOf(file) {
      if (!read.has(file)) read.set(file, importsIn(file, textOf(file)))
      return read.get(file)
    }
    return {
      Program() {
        for (const { target, range } of importsIn(linted, sourceCode.text)) {
          const chain = shortestChain(target, linted, importsOf)
          if (!chain) continue
          const [start, end] = range.map((index) => sourceCode.getLocFromIndex(index))
          const circle = [linted, ...chain].map(nameOf).join(' → ')
          report({ loc: { start, end }, messageId: 'circle', data: { circle } })
        }
      },
    }
  },
}
