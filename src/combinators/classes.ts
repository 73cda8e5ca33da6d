import { demand, fail, listed, show, toFault } from '../bits/fault.js'
import { assignField } from '../bits/fields.js'
import { u8 } from '../codecs/integers.js'
import { codesOf, tagFor } from '../codecs/tables.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { mapNode, UNION } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { demandType, knownOptions, noOptions } from '../runtime/options.js'
import { checkObject } from '../schema/codes.js'
import type { Node } from '../schema/node.js'
import { entriesOf } from './shape.js'

/** A class, whatever its constructor takes. */
export type Class<I> = new (...parameters: never[]) => I

/** A codec for the instances of one class. */
export interface InstanceCodec<I> extends Codec<I> {
  readonly class: Class<I>
}

/** Settings for {@link classUnion} and {@link interfaceUnion}. */
export interface ClassUnionOptions<Name extends string> {
  /** Each class's code. They are explicit, because class names and their order are not stable. */
  readonly codes: { readonly [N in Name]: number }
  /** Default: `u8`. */
  readonly tag?: Codec<number> | undefined
  /** The case that stands in for unknown codes and unlisted classes. Default: both are `unknown_tag`. */
  readonly fallback?: Name | undefined
  /**
   * Write an unlisted class as its nearest listed ancestor, which is then what arrives. Only a class with no such
   * ancestor goes to the `fallback`. Default: `false`.
   */
  readonly subclasses?: boolean | undefined
}

/**
 * A class instance, as the given fields. Decoding calls the constructor with no arguments and assigns the
 * fields, so the other properties keep the class's defaults.
 *
 * @example const SwordCodec = instance(Sword, struct({ damage: u8 }))
 */
export function instance<T extends object, I extends T>(type: new () => I, fields: Codec<T>): InstanceCodec<I>
/**
 * A class instance, as the given fields, from which `create` builds it. A constructor with parameters needs this.
 *
 * @example const PointCodec = instance(Point, vec2(f32), ({ x, y }) => new Point(x, y))
 */
export function instance<T extends object, I extends T>(
  type: Class<I>,
  fields: Codec<T>,
  create: (fields: T) => NoInfer<I>,
): InstanceCodec<I>
export function instance<T extends object, I extends T>(
  type: Class<I>,
  fields: Codec<T>,
  create?: (fields: T) => NoInfer<I>,
): InstanceCodec<I> {
  noOptions('instance', arguments[3])
  demand(typeof type === 'function', 'instance', `expected a class, got ${show(type)}`)
  demand(typeof create !== 'object' || !create, 'instance', 'takes no options: create must be a function')
  const child = nodeOf(fields, 'instance', 'fields')
  const optionalKeys = optionalKeysOf(child)
  const construct = (values: T): I => {
    const made = withoutArguments(type)
    // An absent field must not take on the class's default.
    for (const key of optionalKeys)
      if (Reflect.get(made, key) !== undefined) Reflect.set(made, key, undefined)
    try {
      return Object.assign(made, values)
    } catch {
      // Slower, but gets past a frozen prototype, and throws again for any other reason.
      for (const [key, value] of Object.entries(values)) assignField(made, key, value)
      return made
    }
  }
  const build = create ?? construct
  const node = mapNode('instance', child, { encode: checkObject, decode: (values) => build(values as T) })
  return makeCodec(node, { class: type })
}

/**
 * An instance of one of several classes: the tag, then that class's fields. A subclass is not its base, whose
 * codec would lose its fields, so it needs a case of its own, or the option `subclasses`.
 *
 * @example
 * const Item = classUnion({ sword: SwordCodec, shield: ShieldCodec }, { codes: { sword: 1, shield: 2 } })
 */
export function classUnion<
  Cases extends { readonly [name: string]: AnyCodec & { readonly class: Class<unknown> } },
>(cases: Cases, options: ClassUnionOptions<NoInfer<keyof Cases & string>>): Codec<Infer<Cases[keyof Cases]>> {
  return unionOf(entriesOf(cases, 'classUnion'), options, 'classUnion')
}

/**
 * An instance of one of several classes, of which only the shared `properties` travel: the tag, then those.
 * The rest of the decoded instance has its class's defaults.
 *
 * @example
 * const Actor = interfaceUnion(struct({ health: u8 }), { orc: Orc, elf: Elf }, { codes: { orc: 1, elf: 2 } })
 */
export function interfaceUnion<
  T extends object,
  Classes extends { readonly [name: string]: new () => NoInfer<T> },
>(
  properties: Codec<T>,
  classes: Classes,
  options: ClassUnionOptions<NoInfer<keyof Classes & string>>,
): Codec<InstanceType<Classes[keyof Classes]>> {
  const cases = entriesOf(classes, 'interfaceUnion').map(
    ([name, type]) => [name, instance(type, properties)] as const,
  )
  return unionOf(cases, options, 'interfaceUnion')
}

function unionOf<T>(
  cases: readonly (readonly [string, AnyCodec & { readonly class: Class<unknown> }])[],
  options: ClassUnionOptions<string>,
  caller: string,
): Codec<T> {
  demand(cases.length > 0, caller, 'give at least one class')
  demand(options?.codes, caller, 'give the codes, as { codes }')
  const { subclasses = false } = knownOptions(options, caller, ['codes', 'tag', 'fallback', 'subclasses'])
  demandType(caller, 'subclasses', subclasses, 'boolean')
  const names = cases.map(([name]) => name)
  const codes = codesOf(names, options.codes, caller)
  const fallback = options.fallback === undefined ? undefined : names.indexOf(options.fallback)
  demand(fallback !== -1, caller, `the fallback ${show(options.fallback)} is not a case`)
  const indexOf = new Map<unknown, number>()
  cases.forEach(([name, codec], index) => {
    demand(typeof codec?.class === 'function', caller, `${name} must be made with instance()`)
    demand(!indexOf.has(codec.class.prototype), caller, `the class of ${name} is listed twice`)
    indexOf.set(codec.class.prototype, index)
  })
  const caseOf = (object: object): number | undefined => {
    const prototype: object | null = Object.getPrototypeOf(object)
    return indexOf.get(prototype) ?? (subclasses && prototype ? caseOf(prototype) : undefined)
  }
  const pick = (value: unknown): number =>
    caseOf(checkObject(value)) ??
    fallback ??
    fail('unknown_tag', `expected the class of ${listed(names)}, got ${(value as object).constructor?.name}`)
  return makeCodec(
    runBy(UNION, {
      kind: 'union',
      tag: tagFor(codes, options.tag ?? u8, caller),
      cases: cases.map(([name, codec], index) => ({
        name,
        code: codes[index]!,
        node: nodeOf(codec, caller, name),
      })),
      by: { rule: 'function', pick },
      ...(fallback !== undefined && { fallback }),
    }),
  )
}

function withoutArguments<I>(type: Class<I>): I {
  try {
    return new type()
  } catch (thrown) {
    const { code, reason } = toFault(thrown)
    return fail(code, `new ${type.name}() failed: ${reason}`)
  }
}

function optionalKeysOf(node: Node): (string | number)[] {
  if (node.kind === 'frame') return optionalKeysOf(node.child)
  if (node.kind !== 'struct') return []
  return node.fields
    .filter((field) => 'presence' in field && field.presence === 'optional')
    .map(({ key }) => key)
}
