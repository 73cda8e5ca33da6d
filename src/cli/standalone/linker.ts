import type {
  AnyNode,
  ExpressionStatement,
  FunctionDeclaration,
  ObjectExpression,
  Property,
  VariableDeclarator,
} from 'acorn'
import { tagOf } from '../../bits/fault.js'
import { makeCodec } from '../../runtime/make.js'
import { isCodec } from '../../runtime/options.js'
import type { Node } from '../../schema/node.js'
import type { Closure } from './closures.js'
import { parseModule, type Declaration, type Library } from './library.js'
import { builtInName, isPrimitive, objectText, primitiveText, PURE } from './literals.js'
import { Output, refer, type Need, type Unit } from './output.js'
import { Refusal, type Places } from './places.js'
import { freeVariablesIn, type Variable } from './variables.js'

export interface LinkerSettings {
  readonly places: Places
  /** Declarations to be linked in place of others. */
  readonly standIns?: ReadonlyMap<Declaration, Declaration>
  /** The properties of an engine that the output has no use for. */
  readonly unusedOfEngines?: readonly string[]
  /** Gives the text of a node, from that of its data. */
  readonly finishNode?: (node: Node, data: string) => string
}

/** What the runtime has cached on a node, and what only blending, generators and JSON use. */
const UNUSED_OF_NODES = ['plan', 'blendsAs', 'blend', 'examples', 'json']

/**
 * Copies values into a module's text, with all that they refer to. Data becomes literals. What the library declares
 * at the top of a module is copied as it is written. A function that the library made while defining a codec is copied
 * with the values that it has captured. Anybody else's function is refused.
 */
export class Linker {
  readonly output = new Output()
  /** The nodes that have been copied. */
  readonly nodes: Node[] = []
  /** The field of the definition that the unit being written belongs to. */
  private place = ''

  constructor(
    readonly library: Library,
    private readonly settings: LinkerSettings,
  ) {}

  /** An expression for `value`. `seenFrom` is the function that holds it, if one does. */
  value(value: unknown, need: Need, seenFrom?: Closure): string {
    if (isPrimitive(value)) return primitiveText(value)
    const builtIn = typeof value === 'function' && builtInName(value)
    if (builtIn) return builtIn
    // What the library declares is copied once, so that it keeps its identity.
    const declaration = !isDefinition(value) && this.library.declarationOf(value as object, seenFrom)
    if (declaration) return this.declared(declaration, need)
    const place = this.settings.places.get(value as object) ?? this.place
    const hint = isNode(value) ? value.kind : typeof value === 'function' ? 'closure' : 'data'
    const unit = this.output.unit(value, hint, 'value', () => {
      this.place = place
      return typeof value === 'function' ? this.closure(value) : this.data(value as object)
    })
    return refer(unit, need)
  }

  /** A call of one of the library's functions as the module loads. A bundler may drop it if its result is unused. */
  call(callee: object, ...operands: string[]): string {
    return `${PURE}${this.value(callee, 'run')}(${operands.join(', ')})`
  }

  declared(declaration: Declaration, need: Need): string {
    const linked = this.settings.standIns?.get(declaration) ?? declaration
    return refer(
      this.output.unit(linked, linked.name, 'statement', (name) => this.copy(linked, name)),
      need,
    )
  }

  private copy({ keyword, syntax, sequel, module }: Declaration, name: string): string {
    const moduleScope = this.library.scopeOf(module)
    const rewrite = (part: AnyNode, start: number): string =>
      rewritten(module.source, part, start, (free) =>
        this.outer(free, { url: module.url, moduleScope, scopes: [] }),
      )
    const { id } = syntax as FunctionDeclaration | VariableDeclarator
    let text
    if (keyword === 'function')
      text = `${module.source.slice(syntax.start, id.start)}${name}${rewrite(syntax, id.end)}`
    else if (keyword === 'class') text = `const ${name} = ${rewrite(syntax, syntax.start)};`
    else text = `${keyword} ${name}${rewrite(syntax, id.end)};`
    return [text, ...sequel.map((statement) => rewrite(statement, statement.start))].join('\n')
  }

  private closure(fn: object): string {
    const closure = this.library.closureOf(fn)
    if (!closure) throw new Refusal(this.place, 'holds a function or a class of your own')
    const { source, syntax, prefix } = parseFunction(String(fn))
    const variables = new Map<string, Unit>()
    const assigned = freeVariablesIn(syntax).filter(({ isAssigned }) => isAssigned)
    const text = rewritten(source, syntax, syntax.start, (free) => {
      const { name } = free
      const scope = closure.scopes.find((each) => name in each)
      if (!scope) return this.outer(free, closure)
      if (!assigned.some((each) => each.name === name)) {
        const text = this.value(scope[name], 'later', closure)
        // As in `max.toString()` and `a - min`.
        return typeof scope[name] === 'number' || typeof scope[name] === 'bigint' ? `(${text})` : text
      }
      // A cache that the function keeps for itself.
      const first = this.value(scope[name], 'now', closure)
      if (!variables.has(name))
        variables.set(
          name,
          this.output.unit({}, name, 'statement', (own) => `let ${own} = ${first};`),
        )
      return refer(variables.get(name)!, 'later')
    })
    return prefix + text
  }

  /** A name from the top of a module, or a global. */
  private outer({ name, isDeferred }: Variable, closure: Closure): string {
    const needed = this.library.packageOf(closure.url, name)
    if (needed) throw new Refusal(this.place, `needs ${needed}`)
    const declaration = this.library.resolve(closure.url, name)
    if (!declaration) return name
    const value = closure.moduleScope[name]
    const need = isDeferred ? 'later' : 'run'
    // This shows the values of the function's own module, in time for copying it.
    if (typeof value === 'function') this.library.closureOf(value)
    // The code that built a definition would bring the compiler along.
    return isDefinition(value) ? this.value(value, need) : this.declared(declaration, need)
  }

  private data(value: object): string {
    const list = (items: Iterable<unknown>): string =>
      `[${Array.from(items, (item) => this.value(item, 'now')).join(', ')}]`
    if (Array.isArray(value)) return list(value)
    if (typeof value === 'symbol' && Symbol.keyFor(value) !== undefined)
      return `${PURE}Symbol.for(${JSON.stringify(Symbol.keyFor(value))})`
    if (
      value instanceof Map ||
      value instanceof Set ||
      (ArrayBuffer.isView(value) && Symbol.iterator in value)
    )
      return `${PURE}new ${tagOf(value)}(${list(value as Iterable<unknown>)})`
    if (isCodec(value)) return this.codec(value as { node: Node })
    if (isEngine(value)) return this.fields(value, this.settings.unusedOfEngines)
    if (isNode(value)) {
      this.nodes.push(value)
      const data = this.fields(value, UNUSED_OF_NODES)
      return this.settings.finishNode?.(value, data) ?? data
    }
    const prototype = Object.getPrototypeOf(value) as object | null
    if (prototype === Object.prototype) return this.fields(value)
    if (prototype && !this.library.closureOf(prototype.constructor))
      throw new Refusal(
        this.place,
        `holds a value that cannot be written as source (${prototype.constructor.name})`,
      )
    const parent = prototype ? `${this.value(prototype.constructor, 'run')}.prototype` : 'null'
    return `${PURE}Object.setPrototypeOf(${this.fields(value)}, ${parent})`
  }

  private codec(codec: { node: Node }): string {
    const made = Object.keys(makeCodec(codec.node))
    return this.call(makeCodec, this.value(codec.node, 'now'), this.fields(codec, made))
  }

  private fields(value: object, unused: readonly string[] = []): string {
    const entries = Object.entries(value).filter(([key]) => !unused.includes(key))
    return objectText(entries.map(([key, item]) => [key, this.value(item, 'now')]))
  }
}

function isNode(value: unknown): value is Node {
  const { kind, extent } = Object(value) as Partial<Node>
  return typeof kind === 'string' && typeof extent?.wholeBytes === 'boolean'
}

function isEngine(value: unknown): boolean {
  return ['measure', 'writer', 'reader'].every((key) => typeof Object(value)[key] === 'function')
}

function isDefinition(value: unknown): boolean {
  return isNode(value) || isEngine(value) || isCodec(value)
}

/** `prefix` makes an expression of a method, whose text starts at its parameters. */
function parseFunction(text: string): { source: string; syntax: AnyNode; prefix: string } {
  const isMethod = /^(?!function\b)[\w$]+\s*\(/.test(text)
  const source = isMethod ? `({${text}})` : `(${text})`
  const { expression } = parseModule(source).body[0] as ExpressionStatement
  if (!isMethod) return { source, syntax: expression, prefix: '' }
  return {
    source,
    syntax: ((expression as ObjectExpression).properties[0] as Property).value,
    prefix: 'function ',
  }
}

/** The text of `syntax` from `start` on, with each free name replaced. */
function rewritten(
  source: string,
  syntax: AnyNode,
  start: number,
  replace: (free: Variable) => string,
): string {
  let text = ''
  let at = start
  for (const free of freeVariablesIn(syntax).filter((each) => each.start >= start)) {
    text += `${source.slice(at, free.start)}${free.isShorthand ? `${free.name}: ` : ''}${replace(free)}`
    at = free.end
  }
  return text + source.slice(at, syntax.end)
}
