import { demand, Fault, show, within } from '../../bits/fault.js'
import { setField } from '../../bits/fields.js'
import type { BitString } from '../../runtime/aside.js'
import type { AnyCodec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { knownOptions } from '../../runtime/options.js'
import type { Node } from '../../schema/node.js'
import { existsAt } from '../../schema/versions.js'
import type { ComponentField } from '../components/definition.js'
import type { Protocol } from '../world/api/protocol.js'
import type { UpgradeOptions } from './api.js'
import { storedFieldsOf, type Catalog, type StoredCodec, type StoredType } from './catalog.js'
import { inEntity, type StoredEntity } from './entities.js'
import { versionToRead } from './signature.js'
import { valueReader, valueWriter, type ValueReader } from './values.js'

// Matches what a file holds with today's protocol, by name.

export type State = Record<string, unknown>

/** Makes today's state of a stored entity. With an earlier one, the fields that have not changed keep their values. */
export type StateReader = (entity: StoredEntity, earlier?: { entity: StoredEntity; state: State }) => State

export const UPGRADE_OPTIONS = ['defaults', 'oldCodecs', 'dropTypes', 'dropFields'] as const

/** Where one of today's fields gets its value: from the stored value at an index, or from a default at -1. */
interface Source {
  readonly field: ComponentField
  readonly index: number
  readonly read: ValueReader
}

const NO_BITS: BitString = { bytes: /* @__PURE__ */ new Uint8Array(0), bits: 0 }

/** Throws `TypeError` for a misspelt name, which would otherwise do nothing. */
export function checkUpgrade({ components }: Protocol, options: UpgradeOptions, caller: string): void {
  const { defaults = {}, oldCodecs = {}, dropTypes = [], dropFields = {} } = options
  for (const byType of [defaults, oldCodecs, dropFields])
    knownOptions(byType, caller, Object.keys(components))
  for (const [type, byField = {}] of [...Object.entries(defaults), ...Object.entries(oldCodecs)])
    knownOptions<State>(
      byField,
      caller,
      storedFieldsOf(components[type]!).map(({ key }) => key),
    )
  for (const byField of Object.values(oldCodecs))
    for (const [key, codecs = []] of Object.entries<AnyCodec[] | undefined>((byField ?? {}) as never)) {
      demand(Array.isArray(codecs), caller, `the old codecs of ${key} must be an array, got ${show(codecs)}`)
      for (const codec of codecs) nodeOf(codec, caller, `an old codec of ${key}`)
    }
  for (const names of [dropTypes, ...Object.values(dropFields)]) checkNames(names, caller)
}

export function checkNames(names: unknown, caller: string): void {
  const isList =
    names === undefined || (Array.isArray(names) && names.every((name) => typeof name === 'string'))
  demand(isList, caller, `expected an array of names to drop, got ${show(names)}`)
}

/** By the catalog's type, with `undefined` for one that is dropped. Throws a `Fault` for what cannot be matched. */
export function stateReaders(
  { components }: Protocol,
  catalog: Catalog,
  options: UpgradeOptions,
): (StateReader | undefined)[] {
  return catalog.types.map((type) => {
    try {
      const component = own(components, type.name)
      if (component) return stateReader(type.name, sourcesOf(component.fields, type, catalog, options))
      if (options.dropTypes?.includes(type.name)) return undefined
      throw mismatch('the protocol no longer has this type of entity: list it in dropTypes')
    } catch (thrown) {
      throw within(thrown, type.name)
    }
  })
}

/** Reads what was stored with the first of these nodes that has its layout. */
export function matchingReader(
  nodes: readonly Node[],
  stored: StoredCodec,
  { isVersionStated }: Catalog,
): ValueReader | undefined {
  for (const node of nodes) {
    const version = versionToRead(node, stored, isVersionStated)
    if (version !== undefined) return valueReader(node, version)
  }
  return undefined
}

export function mismatch(reason: string, ...path: string[]): Fault {
  return new Fault('protocol_mismatch', reason, undefined, path)
}

function sourcesOf(
  fields: readonly ComponentField[],
  type: StoredType,
  catalog: Catalog,
  { defaults, oldCodecs, dropFields }: UpgradeOptions,
): Source[] {
  const mayDrop = (name: string): boolean => own(dropFields, type.name)?.includes(name) === true
  const found = new Map<ComponentField, Source>()
  type.fields.forEach((stored, index) => {
    const { name } = stored
    const field = fields.find(({ key }) => key === name)
    // The definition itself says to pass over a field that is `removed`.
    if (field?.presence === 'filler' && !existsAt(field.node, Infinity)) return
    if (!field || field.presence === 'filler') {
      if (mayDrop(name)) return
      throw mismatch('the component no longer has this field: list it in dropFields', name)
    }
    const older = own(own(oldCodecs, type.name) as Record<string, AnyCodec[]> | undefined, name) ?? []
    const read = matchingReader([field.node, ...older.map((codec) => nodeOf(codec, name))], stored, catalog)
    if (read) found.set(field, { field, index, read })
    else if (!mayDrop(name))
      throw mismatch('it was stored in another layout: use byVersion, oldCodecs or dropFields', name)
  })
  const given = own(defaults, type.name) as State | undefined
  return fields
    .filter(({ presence }) => presence !== 'filler')
    .map(
      (field) => found.get(field) ?? { field, index: -1, read: defaultReader(field, own(given, field.key)) },
    )
}

function defaultReader({ key, node, presence }: ComponentField, given: unknown): ValueReader {
  if (given !== undefined) {
    try {
      const stored = valueWriter(node)(given)
      return () => valueReader(node, Infinity)(stored)
    } catch (thrown) {
      throw within(thrown, key)
    }
  }
  // In a version that lacks it, a field reads as its default from no bits.
  const without = [0, Infinity].find((version) => !existsAt(node, version))
  if (without !== undefined) return valueReader(node, without)
  if (presence === 'optional') return () => undefined
  throw mismatch('the file lacks this field: make it optional, or give a default by since or defaults', key)
}

function stateReader(type: string, sources: readonly Source[]): StateReader {
  return ({ id, values }, earlier) => {
    const state: State = {}
    for (const { field, index, read } of sources) {
      const { key, presence } = field
      const stored = index < 0 ? NO_BITS : values[index]!
      const isSame = earlier && (index < 0 || earlier.entity.values[index] === stored)
      try {
        const value = isSame ? own(earlier.state, key) : read(stored)
        if (value !== undefined || presence !== 'optional') setField(state, key, value)
      } catch (thrown) {
        throw inEntity(within(thrown, key), type, id)
      }
    }
    return state
  }
}

/** Names come from a file, and one such as `constructor` must not find an inherited property. */
function own<T>(object: { readonly [key: string]: T } | undefined, key: string): T | undefined {
  return object && Object.hasOwn(object, key) ? object[key] : undefined
}
