import type { AnyComponent } from '../replication/components/definition.js'
import { fingerprintOf } from '../replication/versioning/fingerprint.js'
import type { Protocol } from '../replication/world/api/protocol.js'
import type { AnyCodec, Codec } from '../runtime/codec.js'
import { isCodec } from '../runtime/options.js'
import type { Node } from '../schema/node.js'
import { PART_KEYS } from '../schema/parts.js'

/** An export that can be compiled. */
export type Definition =
  | { readonly kind: 'codec'; readonly codec: AnyCodec }
  | { readonly kind: 'component'; readonly component: AnyComponent }
  | { readonly kind: 'protocol'; readonly protocol: Protocol }

/** The definition that a value is, or those that it holds in plain objects and arrays. */
export function definitionsIn(root: unknown): Definition[] {
  const definitions: Definition[] = []
  const values = new Set([root])
  for (const value of values) {
    if (!isPlain(value)) continue
    if (isCodec(value) && (value as Partial<Codec<unknown>>).node)
      definitions.push({ kind: 'codec', codec: value as AnyCodec })
    else if (isComponent(value)) definitions.push({ kind: 'component', component: value })
    else if (isProtocol(value)) definitions.push({ kind: 'protocol', protocol: value })
    else for (const inner of Object.values(value)) values.add(inner)
  }
  return definitions
}

export function isComponent(value: unknown): value is AnyComponent {
  const { codec, fields } = Object(value) as Partial<AnyComponent>
  return isCodec(codec) && Array.isArray(fields)
}

export function isProtocol(value: unknown): value is Protocol {
  const { components, fingerprint } = Object(value) as Partial<Protocol>
  return typeof fingerprint === 'string' && !!components && 'toServer' in Object(value)
}

/** A module's namespace counts too, which has no prototype. */
export function isPlain(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false
  return Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value))
}

/** The codecs of which a definition is made. */
export function codecsOf(definition: Definition): Codec<unknown>[] {
  if (definition.kind === 'protocol') return definitionsOf(definition.protocol).flatMap(codecsOf)
  return [(definition.kind === 'codec' ? definition.codec : definition.component.codec) as Codec<unknown>]
}

function definitionsOf(protocol: Protocol): Definition[] {
  return definitionsIn(Object.values(protocol))
}

/** A digest of all the data in some definitions. Users' functions are left out, since printed code only calls them. */
export function digestOf(definitions: readonly Definition[]): string {
  return fingerprintOf(
    definitions.map((definition) => {
      if (definition.kind === 'codec') return dataOf(codecsOf(definition)[0]!.node)
      if (definition.kind === 'component') return dataOf(definition.component)
      return [definition.protocol.fingerprint, digestOf(definitionsOf(definition.protocol))]
    }),
  )
}

/** The properties of nodes, besides their parts, that hold objects of settings. Any others are caches or the user's. */
const SETTING_KEYS = [
  'by',
  'bytes',
  'codes',
  'encoding',
  'multiples',
  'options',
  'packing',
  'range',
  'since',
  'terminator',
  'values',
  'versions',
]

/** Not digested: engines round `maxError` differently, and a context's `value` may come from the environment. */
const IGNORED_KEYS = ['maxError', 'value']

/** A line of text for each object in a definition. One object refers to another by its line number. */
function dataOf(root: object): string[] {
  const numbers = new Map([[root, 0]])
  const numberOf = (part: object): number => numbers.get(part) ?? numbers.set(part, numbers.size).size - 1
  const lines: string[] = []
  for (const part of numbers.keys()) {
    const isList = Array.isArray(part) || ArrayBuffer.isView(part)
    const entries = Object.entries(part).map(([key, value]: [string, unknown]) => {
      if (IGNORED_KEYS.includes(key) || value === undefined) return ''
      if (key === 'target' && (part as Node).kind === 'lazy') return `#${numberOf((value as () => Node)())},`
      if (typeof value === 'function') return `${key}(),`
      if (typeof value !== 'object' || value === null) return `${key}:${typeof value} ${String(value)},`
      return isList || isPartKey(key) || SETTING_KEYS.includes(key) ? `${key}#${numberOf(value)},` : ''
    })
    lines.push(entries.join(''))
  }
  return lines
}

export function isPartKey(key: string): boolean {
  return (PART_KEYS as readonly string[]).includes(key)
}
