import { demand, Fault, show } from '../bits/fault.js'
import { codesOf, literalNode, tagFor } from '../codecs/tables.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { engineOf, runBy } from '../runtime/engines.js'
import { mapNode, UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import { checkObject } from '../schema/codes.js'
import { traitsOf, unchanged } from '../schema/conversions.js'
import type { Node, UnionCase, UnionNode } from '../schema/node.js'
import { checkName, entriesOf, structNode, type Flatten, type Shape } from './shape.js'

/** Settings for {@link tagged}. */
export interface TaggedOptions<Name extends string, Fallback extends Name, Code extends number | string> {
  /** The codec of the tag: of numbers, or of strings such as `'IHDR'`. Default: the fewest bits. */
  readonly tag?: Codec<Code> | undefined
  /** Each case's code, which then survives reordering. Default: its index, or its name if `tag` is a `string`. */
  readonly codes?: { readonly [N in Exclude<Name, NoInfer<Fallback>>]: NoInfer<Code> } | undefined
  /**
   * The case that reads every unknown tag. It has no code of its own: its value keeps the one it met, as
   * `code`, and is written back with it. Needs `tag`. Default: an unknown tag is `unknown_tag`.
   */
  readonly fallback?: Fallback | undefined
}

/** The value of a {@link tagged} union. */
export type TaggedValue<Key extends string, Cases extends Shape, Fallback, Code> = {
  [N in keyof Cases]: Flatten<
    { [K in Key]: N } & (N extends Fallback ? { code: Code } : unknown) & Infer<Cases[N]>
  >
}[keyof Cases]

/**
 * One of several structs, told apart by the property `key`: the tag, then the case's fields.
 *
 * @example
 * const Event = tagged('type', {
 *   move: struct({ x: i16, y: i16 }),
 *   chat: struct({ text: string() }),
 * }) // { type: 'move', x, y } | { type: 'chat', text }
 */
export function tagged<
  Key extends string,
  Cases extends Shape,
  Fallback extends keyof Cases & string = never,
  Code extends number | string = number,
>(
  key: Key,
  cases: Cases,
  options: TaggedOptions<keyof Cases & string, Fallback, Code> = {},
): Codec<TaggedValue<Key, Cases, Fallback, Code>> {
  return makeCodec(taggedNode(key, cases, options as TaggedOptions<string, string, Code>, 'tagged'))
}

/** @internal */
export function taggedNode<Code extends number | string>(
  key: string,
  cases: Shape,
  options: TaggedOptions<string, string, Code>,
  caller: string,
): UnionNode {
  demand(
    typeof key === 'string',
    caller,
    "the name of the discriminating property comes first, such as 'type'",
  )
  checkName(key, caller)
  const { fallback } = knownOptions(options, caller, ['tag', 'codes', 'fallback'])
  const bodies = entriesOf(cases, caller).map(([name, codec]) => ({
    name,
    node: nodeOf(codec, caller, name),
  }))
  const known = bodies.filter(({ name }) => name !== fallback)
  demand(known.length > 0, caller, 'give at least one case')
  const names = known.map(({ name }) => name)
  const codes = !options.codes && isText(options.tag) ? names : codesOf<Code>(names, options.codes, caller)
  const tag = tagFor(codes, options.tag as Codec<number> | undefined, caller)
  const all = known.map(({ name, node }, index): UnionCase => ({
    name,
    code: codes[index]!,
    node: withField(node, key, literalNode(name), caller),
  }))
  const union = runBy(UNION, { kind: 'union', tag, cases: all, by: { rule: 'key', key } })
  if (fallback === undefined) return union

  const body = bodies.find(({ name }) => name === fallback)
  demand(body, caller, `the fallback ${show(fallback)} is not a case`)
  demand(options.tag, caller, 'a fallback needs a tag, whose width stays the same as cases are added')
  demand(key !== 'code', caller, 'a fallback keeps its tag as code, so the key needs another name')
  const node = keepingTag(withField(body.node, key, literalNode(fallback), caller), tag, codes)
  return runBy(UNION, {
    ...union,
    cases: [...all, { name: fallback, code: undefined, node }],
    fallback: known.length,
  })
}

function isText(tag: AnyCodec | undefined): boolean {
  return tag !== undefined && nodeOf(tag, 'tagged', 'tag').kind === 'text'
}

/** The same bits, with one more property in the value. `field` takes no bits. */
function withField(node: Node, key: string, field: ReturnType<typeof literalNode>, caller: string): Node {
  if (node.kind === 'frame' && node.frame !== 'firstOf')
    return runBy(engineOf(node), {
      ...node,
      child: withField(node.child, key, field, caller),
      original: node.original ?? node,
      blendsAs: undefined,
    })
  if (node.kind === 'struct' && !node.tuple) {
    return structNode([{ key, node: field, presence: 'required' }, ...node.fields], caller, node)
  }
  demand(mayBePlainObject(node), caller, `the case ${show(field.values[0])} must be a struct`)
  return mapNode('case', node, {
    encode: unchanged,
    decode: (value) => ({ [key]: field.values[0], ...checkObject(value) }),
  })
}

function mayBePlainObject(node: Node): boolean {
  if (node.kind === 'map') return !traitsOf(node).isSealed
  if (node.kind === 'frame') return mayBePlainObject(node.child)
  if (node.kind === 'union') return node.by.rule === 'key'
  return node.kind === 'custom' || node.kind === 'select' || node.kind === 'lazy' || node.kind === 'packed'
}

/** The tag and then the body, as one object. */
function keepingTag(body: Node, tag: Node, knownCodes: readonly unknown[]): Node {
  const checkUnknown = (code: unknown): unknown => {
    if (!knownCodes.includes(code)) return code
    throw new Fault('invalid_value', `the code ${show(code)} belongs to a known case`, undefined, ['code'])
  }
  const hasOwnCode = body.kind === 'struct' && body.fields.some(({ key }) => key === 'code')
  demand(!hasOwnCode, 'tagged', 'a fallback keeps its tag as code, so its fields need other names')
  const parts = [
    { key: 'code', node: tag, presence: 'required' },
    { key: 'body', node: body, presence: 'required' },
  ] as const
  return mapNode('fallback', structNode(parts, 'tagged'), {
    encode: (value) => ({ code: checkUnknown(checkObject(value).code), body: value }),
    decode: (pair) => ({
      ...checkObject(checkObject(pair).body),
      code: checkUnknown(checkObject(pair).code),
    }),
    outerPath: (path) => (path[0] === 'body' ? path.slice(1) : path),
  })
}
