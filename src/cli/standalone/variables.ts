import type { AnyNode, Identifier, Pattern } from 'acorn'

/** One place where a piece of code names a variable. */
export interface Variable {
  readonly name: string
  readonly start: number
  readonly end: number
  /** The code does not declare it. */
  readonly isFree: boolean
  /** It stands for a key as well, as in `{ name }`. */
  readonly isShorthand: boolean
  readonly isAssigned: boolean
  /** It is inside a function, so it is not evaluated as the code loads. */
  readonly isDeferred: boolean
}

// A module is linked up to three times.
const freeVariables = new WeakMap<AnyNode, readonly Variable[]>()

export function freeVariablesIn(root: AnyNode): readonly Variable[] {
  if (!freeVariables.has(root))
    freeVariables.set(
      root,
      variablesIn(root).filter(({ isFree }) => isFree),
    )
  return freeVariables.get(root)!
}

/** In the order of the text. The library declares nothing with `var` in a function. */
export function variablesIn(root: AnyNode): Variable[] {
  const found: Variable[] = []
  const shorthands = new Set<number>()
  const assigned = new Set<AnyNode>()

  function visit(node: AnyNode, outer: ReadonlySet<string>, isDeferred: boolean): void {
    if (node.type === 'Identifier') {
      const { name, start, end } = node
      found.push({
        name,
        start,
        end,
        isDeferred,
        isFree: !outer.has(name),
        isShorthand: shorthands.has(start),
        isAssigned: assigned.has(node),
      })
      return
    }
    if (node.type === 'Property' && node.shorthand) shorthands.add(node.start)
    if (node.type === 'UpdateExpression') assigned.add(node.argument)
    if (node.type === 'AssignmentExpression') for (const target of targetsOf(node.left)) assigned.add(target)
    const own = declaredBy(node)
    const bound = own.length > 0 ? new Set([...outer, ...own.map(({ name }) => name)]) : outer
    for (const part of partsOf(node)) visit(part, bound, isDeferred || 'params' in node)
  }

  visit(root, new Set(), false)
  return found.sort((a, b) => a.start - b.start)
}

/** The variables that a node declares for the code inside it. */
function declaredBy(node: AnyNode): Identifier[] {
  switch (node.type) {
    case 'FunctionDeclaration':
    case 'ArrowFunctionExpression':
      return node.params.flatMap(targetsOf)
    case 'FunctionExpression':
      return [...node.params, node.id].flatMap(targetsOf)
    case 'ClassDeclaration':
    case 'ClassExpression':
      return targetsOf(node.id)
    case 'CatchClause':
      return targetsOf(node.param)
    case 'BlockStatement':
    case 'StaticBlock':
      return node.body.flatMap(declaredIn)
    case 'SwitchStatement':
      return node.cases.flatMap(({ consequent }) => consequent.flatMap(declaredIn))
    case 'ForStatement':
      return declaredIn(node.init)
    case 'ForInStatement':
    case 'ForOfStatement':
      return declaredIn(node.left)
    default:
      return []
  }
}

/** The variables that a statement adds to its block. */
function declaredIn(statement: AnyNode | null | undefined): Identifier[] {
  if (statement?.type === 'VariableDeclaration')
    return statement.declarations.flatMap(({ id }) => targetsOf(id))
  const isNamed = statement?.type === 'FunctionDeclaration' || statement?.type === 'ClassDeclaration'
  return isNamed ? targetsOf(statement.id) : []
}

/** The variables that a pattern such as `{ a, b: [c = 1] }` gives values to. */
function targetsOf(pattern: Pattern | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern]
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => targetsOf(each.type === 'Property' ? each.value : each))
    case 'ArrayPattern':
      return pattern.elements.flatMap(targetsOf)
    case 'RestElement':
      return targetsOf(pattern.argument)
    case 'AssignmentPattern':
      return targetsOf(pattern.left)
    default:
      return []
  }
}

const NAME_KEYS = new Set(['label', 'meta', 'exported'])

/** A node's children, less the identifiers that name a property, a label or an export. */
export function partsOf(node: AnyNode): AnyNode[] {
  const parts: AnyNode[] = []
  for (const key in node) {
    const part: unknown = node[key as keyof AnyNode]
    if (typeof part !== 'object' || part === null || NAME_KEYS.has(key)) continue
    if ((key === 'key' || key === 'property') && !('computed' in node && node.computed)) continue
    for (const each of (Array.isArray(part) ? part : [part]) as (AnyNode | null)[])
      if (typeof each?.type === 'string') parts.push(each)
  }
  return parts
}
