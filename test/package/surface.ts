import { normalize, sep } from 'node:path'
import ts from 'typescript'
import { programOf } from './type-checker.js'
import { exportedLater } from './widened.js'

export interface Surface {
  /** Every declaration that a user of the entry point can meet, with no comments or file names. */
  text: string
  /** The exports that exist at run time. */
  values: string[]
  /** The types that the exports mention, at any depth, and that no entry point exports. */
  unexported: string[]
  /** Those of them that a user's declarations could neither name nor write out in full. */
  unnameable: string[]
  /** The exports, and the members of exported interfaces and classes, that have no doc comment. */
  undocumented: string[]
}

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed })
const statementOf = (node: ts.Node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node)
const isPrivate = (node: ts.Node) =>
  ts.isClassElement(node) && Boolean(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private)
/** TypeScript writes out an alias that its own file keeps private. Any other type it needs to import by name. */
const isWrittenOut = ({ declarations }: ts.Symbol) =>
  declarations!.every(
    (node) =>
      ts.isTypeAliasDeclaration(node) && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export),
  )
const isDocumented = (node: ts.Node) => ts.getJSDocCommentsAndTags(node).length > 0

/**
 * The surface of each entry point of the package in `folder`, given the path of its declaration file.
 * `files` stands in for the disk. Nothing is type-checked, so the standard library is not needed.
 */
export function surfacesOf(
  folder: string,
  paths: Record<string, string>,
  files: Record<string, string> = {},
) {
  const roots = Object.values(paths).map((path) => [path, files[path] ?? ts.sys.readFile(path)])
  const program = programOf(
    { ...files, ...Object.fromEntries(roots) },
    {
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      noLib: true,
      types: [],
    },
    { docComments: true },
  )
  const checker = program.getTypeChecker()
  const original = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol
  const exportsOf = (path: string) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)!)!)
      .map((symbol) => ({ name: symbol.name, symbol: original(symbol) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
  const isLater = ({ name }: { name: string }) => exportedLater.includes(name)
  const everyExport = Object.entries(paths).flatMap(([entry, path]) =>
    exportsOf(path)
      .filter((found) => !isLater(found))
      .map((found) => ({ ...found, entry })),
  )

  /** The `declare module` and `declare global` blocks that come with a file. */
  function augmentationsOf(path: string) {
    const reached = new Set([program.getSourceFile(path)!])
    for (const { statements } of reached)
      for (const statement of statements) {
        const from = (statement as ts.ExportDeclaration).moduleSpecifier
        const file = from?.getText().startsWith('.', 1) && checker.getSymbolAtLocation(from)?.valueDeclaration
        if (file && ts.isSourceFile(file)) reached.add(file)
      }
    return [...reached]
      .flatMap(({ statements }) => statements.filter(ts.isModuleDeclaration))
      .filter(({ name, flags }) => ts.isStringLiteral(name) || flags & ts.NodeFlags.GlobalAugmentation)
  }

  function surfaceOf(path: string): Surface {
    const exported = exportsOf(path).filter((found) => !isLater(found))
    const later = exportsOf(path).filter(isLater)
    const imports = new Set<string>()
    const unexported = new Map<ts.Symbol, string>()

    /** What to call the thing that an identifier means, if it is declared at the top of one of our files. */
    function nameOf(identifier: ts.Node) {
      const local = checker.getSymbolAtLocation(identifier)
      const [binding] = local?.declarations ?? []
      if (!local || !binding) return undefined
      const from = ts.findAncestor(binding, ts.isImportDeclaration)?.moduleSpecifier.getText()
      if (from && !from.startsWith('.', 1)) {
        const clause = binding.getText().replace(/^type /, '')
        imports.add(`import ${ts.isImportSpecifier(binding) ? `{ ${clause} }` : clause} from ${from}`)
        return undefined
      }

      const symbol = original(local)
      const isOurs = ({ parent }: ts.Node) =>
        parent && ts.isSourceFile(parent) && normalize(parent.fileName).startsWith(folder + sep)
      if (!symbol.declarations?.map(statementOf).some(isOurs)) return undefined
      const here = exported.find((found) => found.symbol === symbol)
      if (here) return here.name
      const elsewhere = everyExport.find((found) => found.symbol === symbol)
      if (elsewhere) {
        imports.add(`import { ${elsewhere.name} } from '${elsewhere.entry}'`)
        return elsewhere.name
      }
      if (!unexported.has(symbol)) {
        const namesakes = [...unexported.keys(), ...everyExport].filter(({ name }) => name === symbol.name)
        unexported.set(symbol, symbol.name + '$'.repeat(namesakes.length))
      }
      return unexported.get(symbol)
    }

    function print(declaration: ts.Node) {
      const visit = (node: ts.Node): ts.Node | undefined => {
        if (isPrivate(node) && !ts.isConstructorDeclaration(node)) return undefined
        const name = ts.isIdentifier(node) && nameOf(node)
        if (name) return ts.factory.createIdentifier(name)
        const copy = ts.visitEachChild(node, visit, undefined)
        const isRelative = ts.isImportTypeNode(node) && node.argument.getText().startsWith('.', 1)
        if (!isRelative || !ts.isImportTypeNode(copy) || !copy.qualifier) return copy
        return copy.isTypeOf
          ? ts.factory.createTypeQueryNode(copy.qualifier, copy.typeArguments)
          : ts.factory.createTypeReferenceNode(copy.qualifier, copy.typeArguments)
      }
      const text = printer
        .printNode(ts.EmitHint.Unspecified, visit(declaration)!, declaration.getSourceFile())
        .replace(/^(export )?(declare )?/, '')
      if (!ts.isVariableDeclaration(declaration)) return text
      return `${declaration.parent.flags & ts.NodeFlags.Const ? 'const' : 'let'} ${text};`
    }
    const printAll = (symbol: ts.Symbol, prefix: string, name = symbol.name) =>
      symbol.declarations!.map((node) => prefix + print(node)).join('\n') +
      (prefix && name !== nameOf(ts.getNameOfDeclaration(symbol.declarations![0])!) ? ` // as ${name}` : '')

    const declarations = exported.map(({ symbol, name }) => printAll(symbol, 'export ', name))
    const augmentations = augmentationsOf(path).map((node) => `declare ${print(node)}`)
    // Printing one may find more, which this loop then reaches too.
    const helpers: string[] = []
    for (const symbol of unexported.keys()) helpers.push(printAll(symbol, ''))

    const blocks = [
      [...imports].sort().join('\n'),
      ...declarations,
      later.map(({ name }) => `export type { ${name} };`).join('\n'),
      ...augmentations.sort(),
      ...helpers.sort(),
    ]
    return {
      text: `${blocks.filter(Boolean).join('\n\n')}\n`,
      values: exported.filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Value).map(({ name }) => name),
      unexported: [...unexported.keys()].map(({ name }) => name),
      unnameable: [...unexported.keys()]
        .filter((type) => !isLater(type) && !isWrittenOut(type))
        .map(({ name }) => name),
      undocumented: exported.flatMap(({ name, symbol }) => undocumentedIn(name, symbol.declarations!)),
    }
  }

  return Object.fromEntries(Object.entries(paths).map(([entry, path]) => [entry, surfaceOf(path)]))
}

/** One comment serves all the overloads of a name. */
function undocumentedIn(name: string, declarations: ts.Declaration[]) {
  const members = declarations
    .flatMap((node): readonly (ts.TypeElement | ts.ClassElement)[] =>
      ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node) ? node.members : [],
    )
    .filter((member) => member.name && !isPrivate(member))
    .map((member) => [`${name}.${member.name!.getText()}`, member] as const)
  const parts = [...declarations.map((node) => [name, node] as const), ...members]
  const documented = new Set(parts.filter(([, node]) => isDocumented(node)).map(([name]) => name))
  return [...new Set(parts.map(([name]) => name))].filter((name) => !documented.has(name))
}
