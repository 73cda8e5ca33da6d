// The intermediate form: one function, as a tree of statements and expressions. It is plain data with no source
// text in it, so each target language needs only a printer.

/** Operators mean what they do in JavaScript. With more than two operands they apply from the left. */
export type Operator =
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  | '&'
  | '|'
  | '^'
  | '<<'
  | '>>'
  | '>>>'
  | '==='
  | '!=='
  | '<'
  | '<='
  | '>'
  | '&&'
  | '||'

/** A number stands for itself, and a string for the variable of that name. */
export type Expression =
  | number
  | string
  /** Data, a helper from `helpers.ts`, or a user's function. */
  | readonly ['constant', unknown]
  | readonly [Operator | 'array', ...Expression[]]
  | readonly ['!' | 'typeof', Expression]
  | readonly ['?', condition: Expression, then: Expression, otherwise: Expression]
  | readonly ['index', target: Expression, key: Expression]
  | readonly ['call' | 'new', callee: Expression, ...Expression[]]
  | readonly ['object', entries: readonly (readonly [key: string | number, value: Expression])[]]

export type Statement =
  | readonly ['const' | 'let', name: string, value: Expression]
  | readonly ['assign', target: Expression, value: Expression]
  | readonly ['do' | 'return', Expression]
  /** Fails with no message. The interpreter then runs, to find the reason. */
  | readonly ['fail']
  | readonly ['if', condition: Expression, then: Block, otherwise?: Block]
  | readonly ['while', condition: Expression, body: Block]
  | readonly [
      'switch',
      subject: Expression,
      cases: readonly (readonly [Expression, Block])[],
      otherwise: Block,
    ]

export type Block = readonly Statement[]

export interface Routine {
  readonly parameters: readonly string[]
  readonly body: Block
}

type Operation = (...operands: Expression[]) => Expression

function operation(operator: Operator): Operation {
  return (...operands) => [operator, ...operands]
}

export const add = /* @__PURE__ */ operation('+')
export const sub = /* @__PURE__ */ operation('-')
export const mul = /* @__PURE__ */ operation('*')
export const div = /* @__PURE__ */ operation('/')
export const rem = /* @__PURE__ */ operation('%')
export const and = /* @__PURE__ */ operation('&')
export const or = /* @__PURE__ */ operation('|')
export const xor = /* @__PURE__ */ operation('^')
export const shl = /* @__PURE__ */ operation('<<')
/** Shifts right, and keeps the sign. */
export const sar = /* @__PURE__ */ operation('>>')
/** Shifts right, and fills with zeros. */
export const shr = /* @__PURE__ */ operation('>>>')
export const eq = /* @__PURE__ */ operation('===')
export const ne = /* @__PURE__ */ operation('!==')
export const lt = /* @__PURE__ */ operation('<')
export const le = /* @__PURE__ */ operation('<=')
export const gt = /* @__PURE__ */ operation('>')
export const allOf = /* @__PURE__ */ operation('&&')
export const anyOf = /* @__PURE__ */ operation('||')

export function constant(value: unknown): Expression {
  return ['constant', value]
}

export function not(operand: Expression): Expression {
  return ['!', operand]
}

export function isNot(type: 'number' | 'string' | 'object', value: Expression): Expression {
  return ne(['typeof', value], constant(type))
}

export function cond(condition: Expression, then: Expression, otherwise: Expression): Expression {
  return ['?', condition, then, otherwise]
}

export function item(target: Expression, index: Expression): Expression {
  return ['index', target, index]
}

export function member(target: Expression, key: string | number): Expression {
  return item(target, constant(key))
}

export function call(callee: (...parameters: never[]) => unknown, ...operands: Expression[]): Expression {
  return ['call', constant(callee), ...operands]
}

export function method(target: Expression, name: string, ...operands: Expression[]): Expression {
  return ['call', member(target, name), ...operands]
}

/** The lowest `bits` bits of a word. */
export function lowBits(word: Expression, bits: number): Expression {
  return and(word, (2 ** bits - 1) | 0)
}
