import { demand, show } from '../bits/fault.js'
import type { AnyCodec, Codec } from '../runtime/codec.js'
import { checkCodes } from '../runtime/definition.js'
import { runBy } from '../runtime/engines.js'
import { TABLE } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { demandType, knownOptions, noOptions } from '../runtime/options.js'
import type { Node, TableNode } from '../schema/node.js'
import { bitLength, unsignedNode } from './integers.js'
import { prefixOf } from './sizing.js'

/** A value that can be named in a definition. */
type Literal = string | number | bigint | boolean | null | undefined

/** Settings for {@link enumeration}. */
export interface EnumerationOptions<T extends string | number> {
  /** The codec of the code. Default: the fewest bits that hold the largest. */
  readonly tag?: Codec<number> | undefined
  /** Each value's code, which then survives reordering. Default: its index. */
  readonly codes?: { readonly [Value in T]: number } | undefined
}

/** `true` or `false` in 1 bit. Anything else is `wrong_type`. */
export const bool: Codec<boolean> = /* @__PURE__ */ makeCodec(
  /* @__PURE__ */ tableNode(/* @__PURE__ */ unsignedNode(1), [false, true], [0, 1]),
)

/**
 * One of a list of names, or the number of a code that has none. A number that is a name's code is `invalid_value`.
 *
 * @example const pet = enumeration(['dog', 'cat'], { tag: u8, open: true }) // 'dog' | 'cat' | number
 */
export function enumeration<const T extends string | number>(
  values: readonly T[],
  options: EnumerationOptions<NoInfer<T>> & { readonly open: true },
): Codec<T | number>
/**
 * One of a list of strings or numbers, in the fewest bits. Another value is `out_of_range`, and an unused code
 * is `unknown_tag`.
 *
 * @example const stance = enumeration(['stand', 'crouch', 'prone']) // 2 bits
 */
export function enumeration<const T extends string | number>(
  values: readonly T[],
  options?: EnumerationOptions<NoInfer<T>>,
): Codec<T>
export function enumeration(
  values: readonly (string | number)[],
  options: EnumerationOptions<string> & { readonly open?: boolean | undefined } = {},
): AnyCodec {
  demand(Array.isArray(values) && values.length > 0, 'enumeration', 'give an array of at least one value')
  const seen = new Set<unknown>()
  for (const value of values) {
    demand(
      typeof value === 'string' || Number.isFinite(value),
      'enumeration',
      `${show(value)} cannot be a value`,
    )
    demand(!seen.has(value), 'enumeration', `${show(value)} is listed twice`)
    seen.add(value)
  }
  const { open = false, ...given } = knownOptions(options, 'enumeration', ['tag', 'codes', 'open'])
  demandType('enumeration', 'open', open, 'boolean')
  const codes = codesOf(values, given.codes, 'enumeration')
  const tag = tagFor(codes, given.tag, 'enumeration')
  if (open) {
    prefixOf(given.tag!, 'enumeration', 'with open, the tag')
    const isClear = values.every((value, index) => typeof value === 'string' || value === codes[index])
    demand(isClear, 'enumeration', 'with open, a number must be its own code')
  }
  return makeCodec({ ...tableNode(tag, [...values], codes), open })
}

/**
 * One value, in no bits. Any other is `out_of_range` or `wrong_type`.
 *
 * @example const Ping = struct({ kind: literal('ping') })
 */
export function literal<const T extends Literal>(value: T): Codec<T> {
  noOptions('literal', arguments[1])
  const isPrimitive = value === null || !['object', 'function', 'symbol'].includes(typeof value)
  demand(isPrimitive && value === value, 'literal', `${show(value)} cannot be a literal`)
  return makeCodec(literalNode(value))
}

/** @internal */
export function literalNode(value: Literal): TableNode {
  return tableNode(unsignedNode(0), [value], [0])
}

/** @internal */
export function tableNode(tag: Node, values: readonly unknown[], codes: readonly number[]): TableNode {
  return runBy(TABLE, { kind: 'table', tag, values, codes })
}

/** @internal The code of each name: the one given for it, or else its index. */
export function codesOf<Code = number>(
  names: readonly (string | number)[],
  given: Readonly<Record<string, Code>> | undefined,
  caller: string,
): (Code | number)[] {
  if (!given) return names.map((_, index) => index)
  const known = new Set(names.map(String))
  for (const name of Object.keys(given))
    demand(known.has(name), caller, `${show(name)} has a code but no case`)
  return names.map((name) => {
    demand(Object.hasOwn(given, name), caller, `${show(name)} has no code`)
    return given[name]!
  })
}

/** @internal The node that stores these codes. It reads any bit pattern, so that an unused code is `unknown_tag`. */
export function tagFor(
  codes: readonly unknown[],
  given: Codec<number> | Codec<string> | undefined,
  caller: string,
): Node {
  const needsTag = codes.some((code) => typeof code !== 'number' || code < 0)
  demand(given || !needsTag, caller, 'codes other than 0, 1, 2… need a tag that can hold them')
  const largest = codes.reduce<number>(
    (most, code) => (typeof code === 'number' ? Math.max(most, code) : most),
    0,
  )
  const tag = given ? nodeOf(given, caller, 'tag') : unsignedNode(Math.min(bitLength(largest), 53))
  checkCodes(tag, codes, caller)
  return tag
}
