import { demand, fail, listed, show } from '../bits/fault.js'
import { padding } from '../codecs/fillers.js'
import { switchEmitters } from '../compiler/kinds/switch.js'
import { received } from '../runtime/aside.js'
import type { AnyCodec, Codec, FillerCodec, Infer } from '../runtime/codec.js'
import type { Engine } from '../runtime/engines.js'
import { conditionalReader, conditionalWriter } from '../runtime/interpreter/conditional.js'
import { nodeOf, presenceOf } from '../runtime/make.js'
import { isCodec, knownOptions, noOptions } from '../runtime/options.js'
import { measureStruct } from '../schema/measure.js'
import { isDependent, type KnownCase, type KnownCases, type StructNode } from '../schema/node.js'
import { switchField, valuesNamed } from '../schema/switches.js'
import { presentIf } from './present-if.js'
import { checkName, fieldOf, type Flatten, type Shape } from './shape.js'
import { appendFields, type BoundValue } from './struct.js'

/** What a selector may give. */
type SwitchKey = string | number | bigint | boolean | null | undefined

/** The values of `V` that a case's key stands for. */
type Named<V, Key> = V extends SwitchKey
  ? Key extends string | number
    ? Key extends V
      ? Key
      : `${V}` extends `${Key}`
        ? V
        : `${Key}` extends `${infer Parsed extends V}`
          ? Parsed
          : never
    : never
  : never

type Narrowed<T, Tag extends keyof T, V> = { [K in keyof T]: K extends Tag ? V : T[K] }

type CaseValue<T, Tag extends keyof T, V, Name extends string, C> = [V] extends [never]
  ? never
  : C extends AnyCodec
    ? Flatten<Narrowed<T, Tag, V> & BoundValue<Name, C>>
    : never

/** The value of a struct after {@link switchOn} with a field's name: one member for each case. */
export type Switched<T, Name extends string, Tag, S extends Shape, Otherwise> = T extends unknown
  ? Tag extends keyof T
    ? | { [K in keyof S]: CaseValue<T, Tag, Named<T[Tag], K>, Name, S[K]> }[keyof S]
      | CaseValue<T, Tag, Exclude<T[Tag], Named<T[Tag], keyof S>>, Name, Otherwise>
    : never
  : never

/** Settings for {@link switchOn}. */
export interface SwitchOptions<Otherwise> {
  /** The codec for every other selection. Default: another is `unknown_tag`. */
  readonly otherwise?: Otherwise | undefined
}

/**
 * Adds a field to a struct, whose codec is the case that an earlier field names. Unlike those of `bind`, the cases
 * are compiled, bounded in size and part of the fingerprint, and the type ties the tag to its payload.
 *
 * @example const Packet = struct({ kind: u8 }).pipe(switchOn('body', 'kind', { 1: Move, 2: Chat }))
 */
export function switchOn<
  T extends object,
  Name extends string,
  Tag extends keyof T & string,
  S extends Shape,
  Otherwise extends AnyCodec = never,
>(
  name: Name extends keyof T ? never : Name,
  selector: Tag,
  cases: S,
  options?: SwitchOptions<Otherwise>,
): (base: Codec<T>) => Codec<Switched<T, Name, Tag, S, NoInfer<Otherwise>>>
/**
 * The selector may also be a pure function of the earlier fields, which it sees as the reader will.
 *
 * @example const Size = Header.pipe(switchOn('size', ({ version }) => version >= 5, { true: u32, false: u16 }))
 */
export function switchOn<
  T extends object,
  Name extends string,
  S extends Shape,
  Otherwise extends AnyCodec = never,
>(
  name: Name extends keyof T ? never : Name,
  selector: (previous: Readonly<T>) => SwitchKey,
  cases: S,
  options?: SwitchOptions<Otherwise>,
): (base: Codec<T>) => Codec<Flatten<T & BoundValue<Name, S[keyof S] | NoInfer<Otherwise>>>>
export function switchOn(
  name: string,
  selector: Selector,
  cases: Shape,
  options: SwitchOptions<AnyCodec> = {},
): (base: never) => AnyCodec {
  const { otherwise } = knownOptions(options, 'switchOn', ['otherwise'])
  const isObject = typeof cases === 'object' && cases !== null && !isCodec(cases)
  demand(isObject, 'switchOn', `expected an object of cases, got ${show(cases)}`)
  const named = Object.entries(cases)
  demand(named.length > 0, 'switchOn', 'give at least one case')
  const indexes = new Map(
    named.flatMap(([key], index) => valuesNamed(key).map((value) => [value, index] as const)),
  )
  const other = otherwise === undefined ? undefined : named.length
  const pick = (selected: unknown): number =>
    indexes.get(selected) ??
    other ??
    fail(
      'unknown_tag',
      `${typeof selector === 'string' ? selector : 'the selector'} is ${show(selected)}, but the cases are ${listed(named.map(([key]) => valuesNamed(key)[1] ?? key))}`,
    )
  return switching(name, selector, other ? [...named, [undefined, otherwise!]] : named, pick, 'switchOn')
}

/**
 * Adds a field to a struct that is there only if an earlier field, or a pure function of the earlier fields, is
 * truthy. It has no presence bit of its own. A value for it when it is not there is `invalid_value`.
 *
 * @example const Sprite = struct({ tinted: bool }).pipe(when('tint', 'tinted', u16))
 */
export function when<T extends object, Name extends string, C extends AnyCodec>(
  name: Name extends keyof T ? never : Name,
  selector: (keyof T & string) | ((previous: Readonly<T>) => unknown),
  codec: C,
): (
  base: Codec<T>,
) => Codec<Flatten<T & (C extends FillerCodec ? unknown : { [K in Name]?: Exclude<Infer<C>, undefined> })>> {
  noOptions('when', arguments[3])
  nodeOf(codec, 'when')
  const absent =
    presenceOf(codec) === 'filler' ? padding(0) : presentIf(false, codec as AnyCodec as Codec<unknown>)
  return switching(
    name,
    selector,
    [
      ['true', codec],
      ['false', absent],
    ],
    (selected) => (selected ? 0 : 1),
    'when',
  )
}

type Selector = string | ((previous: never) => unknown)

function switching<T>(
  key: string,
  selector: Selector,
  codecs: readonly (readonly [name: string | undefined, codec: AnyCodec])[],
  pick: KnownCases['pick'],
  caller: string,
): (base: AnyCodec) => Codec<T> {
  checkName(key, caller)
  demand(
    typeof selector === 'string' || typeof selector === 'function',
    caller,
    "the selector is an earlier field's name, or a function",
  )
  const fields = codecs.map(([name, codec]) => ({ ...fieldOf(key, codec, caller), name }))
  // The field shows in the value in one way, whichever case it is.
  const isRequired = fields.every(({ presence }) => presence === 'required')
  const cases = fields.map((field): KnownCase =>
    isRequired || field.presence === 'filler' ? field : { ...field, presence: 'optional' },
  )
  return (base) => {
    const node = nodeOf(base, caller, 'the base')
    const tag = node.kind === 'struct' ? node.fields.find((field) => field.key === selector) : undefined
    if (typeof selector === 'string' && node.kind === 'struct')
      demand(
        tag && (isDependent(tag) || tag.presence !== 'filler'),
        caller,
        `there is no earlier field ${show(selector)}`,
      )
    const arrival: KnownCases['arrival'] =
      tag && !isDependent(tag) && !tag.node.extent.exact
        ? (value, cursor) => received(tag.node, value, cursor)
        : undefined
    const field = switchField(key, { selector: selector as KnownCases['selector'], cases, pick, arrival })
    return appendFields(base, [field], caller, SWITCHING_STRUCT)
  }
}

const SWITCHING_STRUCT: Engine<StructNode> = {
  measure: measureStruct,
  writer: conditionalWriter,
  reader: conditionalReader,
  emitters: switchEmitters,
}
