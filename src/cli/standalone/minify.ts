import { parse, tokTypes, type AnyNode, type Comment, type Program, type Token } from 'acorn'
import { PURE } from './literals.js'
import { partsOf, variablesIn } from './variables.js'

/** What to write in place of a token, by the token's start. */
type Edits = Map<number, string>

/** A pair of characters that would be read as one token, or as the start of a comment. */
const JOINS = /^(?:[\w$]{2}|\d\.|\+\+|--|\/[/*]|<!)$/

/**
 * The linker's output with short names, and without comments, spaces and idle parentheses, so that it is small
 * even where no bundler runs. Each statement at the top keeps a line of its own.
 */
export function minify(source: string): string {
  const pieces: (Token | Comment)[] = []
  const edits: Edits = new Map()
  const statementEnds = new Set<number>()
  const program = parse(source, {
    ecmaVersion: 'latest',
    sourceType: 'module',
    preserveParens: true,
    onToken(token) {
      pieces.push(token)
      if (token.type === tokTypes.string) edits.set(token.start, JSON.stringify(Reflect.get(token, 'value')))
    },
    onComment(_, __, start, end) {
      if (source.slice(start, end) === PURE.trim()) pieces.push({ start, end } as Comment)
    },
    onInsertedSemicolon: (end) => statementEnds.add(end),
    onTrailingComma: (start) => edits.set(start, ''),
  })
  shortenNames(program, edits)
  dropPunctuation(program, source, edits)

  const lineEnds = new Set(program.body.map(({ end }) => end))
  const texts: string[] = []
  let last = ''
  const add = (text: string): void => {
    if (!text) return
    if (last === '\n' && text === '}') texts.pop()
    const needsSpace = text !== '${' && JOINS.test(last.slice(-1) + text[0])
    texts.push(needsSpace ? ` ${text}` : text)
    last = text
  }
  for (const { start, end } of pieces.sort((a, b) => a.start - b.start)) {
    if (start === end) continue
    add(edits.get(start) ?? source.slice(start, end))
    if (statementEnds.has(end) || lineEnds.has(end)) add('\n')
  }
  return texts.join('')
}

/** The linker's names, which start with `$`, get capitals. Local names start afresh in each statement at the top. */
function shortenNames({ body }: Program, edits: Edits): void {
  const linked = namer('ABCDEFGHIJKLMNOPQRSTUVWXYZ')
  for (const statement of body) {
    const local = namer('etnroiasculfdhpmgvybwkxzjq')
    for (const { name, start, isFree, isShorthand } of variablesIn(statement)) {
      // Globals must keep their names, and a class shows its name in stack traces.
      if (isFree ? !name.startsWith('$') : /^[A-Z][a-z]/.test(name)) continue
      edits.set(start, (isShorthand ? `${name}:` : '') + (isFree ? linked : local)(name))
    }
  }
}

/** Gives each name a letter, and a number too once the letters run out. No keyword or global looks like that. */
function namer(letters: string): (name: string) => string {
  const names = new Map<string, string>()
  return (name) => {
    const { size } = names
    if (!names.has(name))
      names.set(name, `${letters[size % letters.length]}${Math.floor(size / letters.length) || ''}`)
    return names.get(name)!
  }
}

function dropPunctuation(node: AnyNode, source: string, edits: Edits): void {
  const parts = partsOf(node)
  const last = parts.at(-1)
  if (
    node.type === 'BlockStatement' &&
    last &&
    ENDS_SIMPLY.includes(last.type) &&
    source[last.end - 1] === ';'
  )
    edits.set(last.end - 1, '')
  // The printer writes `bytes["length"]`.
  const key =
    node.type === 'MemberExpression' && /^\["([a-z]\w*)"\]$/i.exec(source.slice(node.object.end, node.end))
  if (key)
    edits
      .set(node.object.end, '.')
      .set(node.property.start, key[1]!)
      .set(node.end - 1, '')
  for (const part of parts) {
    if (part.type === 'EmptyStatement' && node.type === 'BlockStatement') edits.set(part.start, '')
    if (part.type === 'ParenthesizedExpression' && isIdle(part, node, source))
      edits.set(part.start, '').set(part.end - 1, '')
    dropPunctuation(part, source, edits)
  }
}

/** Statements whose last semicolon cannot be an empty statement, such as a loop's body. */
const ENDS_SIMPLY = ['ExpressionStatement', 'ReturnStatement', 'ThrowStatement', 'VariableDeclaration']

/** Whether a pair of parentheses makes no difference. The compiler's printer puts them around everything. */
function isIdle(
  pair: Extract<AnyNode, { type: 'ParenthesizedExpression' }>,
  parent: AnyNode,
  source: string,
): boolean {
  const inner = pair.expression
  if (inner.type === 'SequenceExpression') return false
  if (inner.type === 'Identifier' || (inner.type === 'Literal' && !'.['.includes(source.charAt(pair.end))))
    return true
  switch (parent.type) {
    case 'ParenthesizedExpression':
    case 'IfStatement':
    case 'WhileStatement':
    case 'ReturnStatement':
    case 'VariableDeclarator':
      return true
    case 'AssignmentExpression':
      return pair === parent.right
    case 'MemberExpression':
      return pair === parent.property
    default:
      return false
  }
}
