import { parse, type AnyNode, type Identifier, type Literal, type Program } from 'acorn'
import type { Closure, ClosureReader, Variables } from './closures.js'

const ROOT = new URL('../../', import.meta.url).href

/** A function, class or variable at the top of one of the library's modules. */
export interface Declaration {
  readonly name: string
  readonly module: Module
  readonly keyword: 'function' | 'class' | 'const' | 'let'
  readonly syntax: AnyNode
  /** The statements after it that finish it, such as by setting a class's prototype. */
  readonly sequel: AnyNode[]
}

export interface Module {
  readonly url: string
  readonly source: string
  readonly declarations: Map<string, Declaration>
  /** By the name that they have here, or under which they are passed on. */
  readonly imports: Map<string, { readonly specifier: string; readonly name: string }>
  /** The names of its own variables, by the names that they are exported under. */
  readonly exports: Map<string, string>
}

const modules = new Map<string, Module>()

/** The source of the running copy of bitloom, by declaration. */
export class Library {
  private readonly scopes = new Map<string, Variables>()

  constructor(private readonly reader: ClosureReader) {}

  /** Gives `undefined` for a function that is not the library's. */
  closureOf(fn: object): Closure | undefined {
    const closure = this.reader.closureOf(fn)
    if (!closure?.url.startsWith(ROOT)) return undefined
    this.learn(closure)
    return closure
  }

  /** The values at the top of a module. They show only through one of its functions, so there may be none yet. */
  scopeOf({ url }: Module): Variables {
    return this.scopes.get(url) ?? {}
  }

  /** What `name` means in the module of one of the library's functions, where it need not be exported. */
  declarationBeside(fn: object, name: string): Declaration {
    const { url } = this.closureOf(fn)!
    const declaration = this.resolve(url, name)
    if (!declaration) throw new Error(`${url} does not declare ${name}`)
    return declaration
  }

  /** What `name` means at the top of the module at `url`. Gives `undefined` for a global. */
  resolve(url: string, name: string): Declaration | undefined {
    const { declarations, imports } = this.moduleAt(url)
    const imported = imports.get(name)
    if (!imported) return declarations.get(name)
    const from = this.moduleAt(this.locate(imported.specifier, url))
    return this.resolve(from.url, from.exports.get(imported.name) ?? imported.name)
  }

  /** The other package that the module at `url` imports `name` from, if it does. */
  packageOf(url: string, name: string): string | undefined {
    const specifier = this.moduleAt(url).imports.get(name)?.specifier
    return specifier?.startsWith('.') ? undefined : specifier?.split('/')[0]
  }

  /** The declaration that has this value, if it is in sight of `seenFrom` or of the value's own functions. */
  declarationOf(value: object, seenFrom?: Closure): Declaration | undefined {
    // An object such as a text encoding is declared beside its functions.
    const isPlain = Object.getPrototypeOf(value) === Object.prototype
    const functions = (isPlain ? Object.values(value) : [value]).filter((each) => typeof each === 'function')
    for (const closure of [seenFrom, ...functions.map((each: object) => this.closureOf(each))]) {
      const name = closure && nameIn(closure.moduleScope, value)
      const declaration = name && this.resolve(closure.url, name)
      if (declaration) return declaration
    }
    return undefined
  }

  /** The declaration of one of the names that generated code refers to. */
  helper(name: string): Declaration {
    return this.resolve(this.locate('compiler/helpers.js', ROOT), name)!
  }

  private learn({ url, moduleScope }: Closure): void {
    if (!this.scopes.has(url)) this.scopes.set(url, moduleScope)
  }

  private locate(specifier: string, base: string): string {
    const { href } = new URL(specifier, base)
    // A checkout may run its TypeScript through a loader.
    return this.reader.isLoaded(href) ? href : href.replace(/\.js$/, '.ts')
  }

  private moduleAt(url: string): Module {
    let module = modules.get(url)
    if (!module) {
      const source = this.reader.sourceOf(url)
      if (source === undefined) throw new Error(`${url} is not loaded as a module of its own`)
      modules.set(url, (module = indexed(url, source)))
    }
    return module
  }
}

export function parseModule(source: string): Program {
  return parse(source, { ecmaVersion: 'latest', sourceType: 'module' })
}

function nameIn(variables: Variables, value: unknown): string | undefined {
  return Object.keys(variables).find((name) => variables[name] === value)
}

function indexed(url: string, source: string): Module {
  const module: Module = { url, source, declarations: new Map(), imports: new Map(), exports: new Map() }
  let sequel: AnyNode[] = []
  const declare = (id: AnyNode, keyword: Declaration['keyword'], syntax: AnyNode): void => {
    const { name } = id as Identifier
    module.declarations.set(name, { name, module, keyword, syntax, sequel: (sequel = []) })
  }
  for (const item of parseModule(source).body) {
    if (item.type === 'ImportDeclaration' || item.type === 'ExportNamedDeclaration') addLinks(module, item)
    const statement = (item.type === 'ExportNamedDeclaration' && item.declaration) || item
    if (statement.type === 'FunctionDeclaration') declare(statement.id, 'function', statement)
    else if (statement.type === 'ClassDeclaration') declare(statement.id, 'class', statement)
    else if (statement.type === 'ExpressionStatement') sequel.push(statement)
    else if (statement.type === 'VariableDeclaration')
      for (const each of statement.declarations)
        declare(each.id, statement.kind === 'const' ? 'const' : 'let', each)
  }
  return module
}

function addLinks(
  { imports, exports }: Module,
  { source, specifiers }: Extract<AnyNode, { type: 'ImportDeclaration' | 'ExportNamedDeclaration' }>,
): void {
  const nameOf = (node: Identifier | Literal): string => (node as Identifier).name
  const specifier = source?.value as string
  for (const each of specifiers) {
    if (each.type !== 'ExportSpecifier')
      imports.set(each.local.name, { specifier, name: 'imported' in each ? nameOf(each.imported) : '*' })
    else if (source) imports.set(nameOf(each.exported), { specifier, name: nameOf(each.local) })
    else exports.set(nameOf(each.exported), nameOf(each.local))
  }
}
