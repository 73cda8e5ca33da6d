import { u8 } from '../../index.js'
import { demand } from '../checks.js'
import { nativeCodecs } from './builtins.js'
import { isKeyed, unnamedSize } from './catalog.js'
import { dialectOf } from './dialect.js'
import { EXAMPLES } from './examples.js'
import { displayName, parseParameters, quote, UNNAMED, withParameters, type TypeName } from './type-name.js'
import type { MapProperty, Properties, Property, SetProperty, Tagged, PropertyValues } from './values.js'

type Kind = keyof PropertyValues

/** A property's name, or the names that lead to it through structs. */
type Names = string | readonly string[]

/**
 * Finds a property and checks its type, so that its `value` can be read or assigned. A native struct goes by its
 * own name, and a container's type is followed by those of its parts. A Blueprint field's suffix may be left off.
 * Throws a `TypeError` if the property is missing, opaque or of another type.
 *
 * @example
 * property(properties, ['Player', 'Position'], 'Vector').value.z += 100
 * property(properties, 'Scores', 'ArrayProperty', 'IntProperty').value.push(7)
 */
export function property<K extends Kind>(
  from: Properties,
  names: Names,
  type: K,
): Tagged<string, PropertyValues[K]>
export function property<K extends Kind>(
  from: Properties,
  names: Names,
  type: 'ArrayProperty',
  item: K,
): Tagged<'ArrayProperty', K extends 'ByteProperty' ? Uint8Array : PropertyValues[K][]>
export function property<K extends Kind>(
  from: Properties,
  names: Names,
  type: 'SetProperty',
  item: K,
): SetProperty<PropertyValues[K]>
export function property<K extends Kind>(
  from: Properties,
  names: Names,
  type: 'OptionalProperty',
  item: K,
): Tagged<'OptionalProperty', PropertyValues[K] | null>
export function property<K extends Kind, V extends Kind>(
  from: Properties,
  names: Names,
  type: 'MapProperty',
  key: K,
  value: V,
): MapProperty<PropertyValues[K], PropertyValues[V]>
/** Without a type, any property will do. */
export function property(from: Properties, names: Names): Property
export function property(from: Properties, names: Names, ...types: string[]): unknown {
  const path = typeof names === 'string' ? [names] : names
  demand(Array.isArray(path) && path.length > 0, 'property', 'give a name, or an array of names')
  const parent = path.length > 1 ? property(from, path.slice(0, -1), 'StructProperty').value : from
  demand(typeof parent === 'object' && parent !== null, 'property', 'give the properties to look in')
  const found = named(parent, path.at(-1)!)
  const label = quote(path.join('.'))
  demand(typeof found?.type === 'string', 'property', `there is no property ${label}`)
  if (types.length === 0) return found
  demand(found.opaque === undefined, 'property', `${label} is opaque`)
  const actual = kindsOf(found)
  // An old save does not record the item type of an empty container.
  const isOpen = (found.value as unknown[] | null)?.length === 0 && found.of?.includes(UNNAMED)
  if (isOpen && types[0] === found.type) return found
  demand(
    `${actual}` === `${types}`,
    'property',
    `${label} is ${printKinds(actual)}, not ${printKinds(types)}`,
  )
  return found
}

function named(properties: Properties, name: string): Property | undefined {
  if (Object.hasOwn(properties, name)) return properties[name]
  const keys = Object.keys(properties).filter((key) => displayName(key) === name)
  demand(keys.length <= 1, 'property', `${quote(name)} may be any of ${keys.join(', ')}`)
  return keys.length > 0 ? properties[keys[0]!] : undefined
}

/** A property's type as `property` takes it. */
function kindsOf({ type, of, native }: Property): string[] {
  const parameters = parseParameters(of)
  const kindOf = ({ name, parameters: [first] }: TypeName): string => {
    if (name === 'ByteProperty' && first) return 'EnumProperty'
    if (name !== 'StructProperty' || !first || native === false) return name
    return isNativeName(first.name) || unnamedSize(first.name) > 0 ? first.name : name
  }
  const isContainer = isKeyed(type) || type === 'ArrayProperty' || type === 'OptionalProperty'
  return isContainer ? [type, ...parameters.map(kindOf)] : [kindOf({ name: type, parameters })]
}

function printKinds([type, ...parts]: readonly string[]): string {
  return withParameters(type!, parts.length > 0 ? parts.join(',') : undefined)
}

let nativeNames: object | undefined

function isNativeName(name: string): boolean {
  // Every dialect has the same names.
  return Object.hasOwn((nativeNames ??= nativeCodecs(dialectOf(EXAMPLES[0]!.header), () => u8)), name)
}
