import { demand, show } from '../../bits/fault.js'
import { entriesOf, fieldOf, structNode, type ShapeValue } from '../../combinators/shape.js'
import type { AnyCodec, Codec, Infer } from '../../runtime/codec.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { knownOptions } from '../../runtime/options.js'
import { NEEDS_SPACE } from '../../runtime/space.js'
import { hasFreePointer } from '../../schema/children.js'
import type { PlainField } from '../../schema/node.js'
import {
  asField,
  checkPolicy,
  type CodecOf,
  type Condition,
  type FieldDefinition,
  type Target,
  type TargetOf,
} from './policy.js'

/** Whose view an update holds: the owning client's, or that of all the others. */
export type Recipient = 'owner' | 'others'

/** Fields by name, in wire order. */
export interface ComponentShape {
  readonly [name: string]: FieldDefinition
}

/** Settings for {@link component}. */
export interface ComponentOptions {
  /** The condition of the fields that do not state one. Default: `'always'`. */
  readonly condition?: Condition | undefined
  /** Starts an update with one bit for each field, instead of a count or 32-bit words. Default: `false`. */
  readonly compact?: boolean | undefined
}

/** @internal A field with its whole policy. */
export interface ComponentField extends PlainField {
  readonly key: string
  readonly condition: Condition
  readonly target: Target
  readonly priority: number
}

/** A component of any type, for constraints such as `<C extends AnyComponent>`. */
export interface AnyComponent {
  readonly codec: AnyCodec
  /** The names of the fields that some clients are never sent. */
  readonly restricted: readonly string[]
  /** @internal */
  readonly compact: boolean
  /** @internal In source order, fillers included. */
  readonly fields: readonly ComponentField[]
}

/** Replicated fields with their policies. It is plain, immutable data. */
export interface Component<T, Restricted extends string = never> extends AnyComponent {
  /** All the fields as a plain struct, with no header and no policies. */
  readonly codec: Codec<T>
  /** The names of the fields that some clients are never sent. */
  readonly restricted: readonly Restricted[]
}

/** A component's whole value, as the server holds it. */
export type ComponentValue<C extends AnyComponent> = Infer<C['codec']>

/** What a client holds of a component. The fields that it may never be sent are optional. */
export type ComponentState<C extends AnyComponent> = WithOptional<ComponentValue<C>, C['restricted'][number]>

/** The fields that one update carries. An `optional` field that it clears is there, as `undefined`. */
export type ComponentUpdate<C extends AnyComponent> = UpdateOf<ComponentValue<C>>

type UpdateOf<T> = { [K in keyof T]?: T[K] | (undefined extends T[K] ? undefined : never) } & {}

// The first half of the intersection keeps the keys in source order.
type WithOptional<T, Keys> = ValuesAt<T, Partial<T> & Omit<T, Keys & keyof T>>
type ValuesAt<T, Keys> = { [K in keyof Keys]: Required<T>[K & keyof T] } & {}

type RestrictedKeys<S> = { [K in keyof S]: TargetOf<S[K]> extends 'all' ? never : K }[keyof S] & string

const DEFAULT_PRIORITY = 128

/**
 * Declares what is replicated of an object, when, and to whom. A bare codec is sent always, to all clients.
 *
 * @example
 * const Player = component({
 *   name: initialOnly(string()),
 *   health: onChange(u8),
 *   ammo: ownerOnly(onChange(u8)),
 *   heading: angle({ bits: 8 }),
 * })
 */
export function component<S extends ComponentShape>(
  shape: S,
  options: ComponentOptions = {},
): Component<ShapeValue<{ [K in keyof S]: CodecOf<S[K]> }>, RestrictedKeys<S>> {
  const { condition: byDefault = 'always', compact = false } = knownOptions(options, 'component', [
    'condition',
    'compact',
  ])
  checkPolicy({ condition: byDefault }, 'component')
  demand(typeof compact === 'boolean', 'component', `compact must be a boolean, got ${show(compact)}`)
  const fields = entriesOf(shape, 'component').map(([key, definition]): ComponentField => {
    const { codec, condition, target, priority } = asField(definition, 'component', key)
    const field = fieldOf(key, codec, 'component')
    demand(
      field.node.kind !== 'align',
      'component',
      `${key} would do nothing: alignment counts from the start of each field`,
    )
    demand(!hasFreePointer(field.node), 'component', `${key}: ${NEEDS_SPACE}`)
    return {
      ...field,
      key,
      condition: condition ?? byDefault,
      target: target ?? 'all',
      priority: priority ?? DEFAULT_PRIORITY,
    }
  })
  demand(!Object.getPrototypeOf(shape)?.codec, 'component', '__proto__ cannot be a name')
  return Object.freeze({
    codec: makeCodec<never>(structNode(fields, 'component')) as never,
    restricted: fields.filter(({ target }) => target !== 'all').map(({ key }) => key as RestrictedKeys<S>),
    compact,
    fields,
  })
}

/** @internal A component's fields. Refuses anything else, naming the function and the argument. */
export function fieldsOfComponent(
  given: AnyComponent,
  caller: string,
  name = 'the argument',
): readonly ComponentField[] {
  const fields = (given as Partial<AnyComponent> | undefined)?.fields
  demand(Array.isArray(fields), caller, `${name} must be a component, got ${show(given)}`)
  // Lets this copy of the library run a component that another installed copy made.
  nodeOf(given.codec, caller, name)
  return fields
}
