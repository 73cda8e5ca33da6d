import { hex } from '../../bits/hex.js'
import type { Endian } from '../../bits/options.js'
import type { BitCursor } from '../../bits/cursor.js'
import type { BitReader } from '../../bits/reader.js'
import { BitWriter } from '../../bits/writer.js'
import { branchAt } from '../../core/codes.js'
import { interpreter } from '../../core/interpreter/index.js'
import { attempt } from '../../core/job.js'
import {
  isDependent,
  type ByteOrder,
  type Description,
  type Field,
  type FrameNode,
  type LazyNode,
  type ListNode,
  type Node,
  type PlainField,
  type SelectNode,
  type StructNode,
  type UnionNode,
} from '../../core/node.js'
import { existsAt } from './fields.js'
import type { Json } from './fingerprint.js'
import { isVersioned, versionTaken } from './known.js'
import { describeGrid, describeInt, describeTable, endianOf, toJson, type Layout } from './layout-leaves.js'

// Users store fingerprints of what this file gives, so it is a format: test/versioning/layout.test.ts pins it.

/** @internal */
export { fingerprintOf } from './fingerprint.js'

/** What a node inherits from those around it. */
interface Setting {
  readonly endian: Endian
  /** With none, every version is described. */
  readonly version: number | undefined
  /** Inside a `versioned` part. */
  readonly isNested: boolean
}

interface Context extends Setting {
  /** The nodes being described, from the root down. One gets an `id` when something inside refers to it. */
  readonly ancestors: (Setting & { readonly node: Node; id?: number })[]
  readonly nextId: () => number
  /** The property that names the enclosing union's case. It takes no bits, so the case leaves it out. */
  readonly discriminator?: string | undefined
}

/** @internal The layout at one version, or at all of them. Throws a `Fault` for an unknown version. */
export function describeNode(node: Node, version?: number): Layout {
  let ids = 0
  return describe(node, { endian: 'little', version, isNested: false, ancestors: [], nextId: () => ids++ })
}

function describe(node: Node, context: Context): Layout {
  if (node.kind === 'lazy') return describe(node.target(), context)
  const { ancestors, endian, version, isNested } = context
  const same = ancestors.find(
    (each) =>
      each.node === node && each.endian === endian && each.version === version && each.isNested === isNested,
  )
  if (same) return { type: 'self', id: (same.id ??= context.nextId()) }
  ancestors.push({ node, endian, version, isNested })
  const layout = describeKind(node, context)
  const { id } = ancestors.pop()!
  return id === undefined ? layout : { type: 'recursive', id, layout }
}

/** Describes a part that has a value of its own. */
function describePart(node: Node, context: Context): Layout {
  return describe(node, { ...context, discriminator: undefined })
}

function describeKind(node: Exclude<Node, LazyNode>, context: Context): Layout {
  switch (node.kind) {
    case 'int':
      return describeInt(node, context.endian)
    case 'float':
      return { type: 'float', bits: node.bits, ...endianOf(node.order, context.endian) }
    case 'grid':
      return describeGrid(node)
    case 'packed':
      return describeOpaque(node.description, { ...context, endian: 'little' })
    case 'table':
      return describeTable(node, describePart(node.tag, context))
    case 'struct':
      return describeStruct(node, context)
    case 'list':
      return describeList(node, context)
    case 'union':
      return describeUnion(node, context)
    case 'map':
      if (node.role === 'absent') return { type: 'absent' }
      return describe(node.role === 'fallback' ? bodyOf(node.child as StructNode) : node.child, context)
    case 'frame':
      return describeFrame(node, context)
    case 'select':
      return describeSelect(node, context)
    case 'custom':
      return describeOpaque(node.description, context)
  }
}

/** A fallback case reads the union's tag again, and then its body. */
function bodyOf({ fields }: StructNode): Node {
  return (fields.at(-1) as PlainField).node
}

/** Functions may follow the byte order in force, so it counts unless they state their own. */
function describeOpaque(
  { parts = {}, order = 'inherit', ...settings }: Description,
  context: Context,
): Layout {
  const described = Object.entries(parts).map(([name, part]) => [name, describePart(part, context)])
  return {
    ...(toJson(settings) as Layout),
    ...Object.fromEntries(described),
    ...endianOf(order as ByteOrder, context.endian),
  }
}

function describeStruct({ fields, tuple, maskBits }: StructNode, context: Context): Layout {
  const { version, discriminator } = context
  if (tuple) {
    return { type: 'tuple', items: fields.map((field) => describePart((field as PlainField).node, context)) }
  }
  const shows = (field: Field): boolean => {
    if (isDependent(field) || field.byDefault) return true
    if (field.key === discriminator && field.node.kind === 'table' && field.node.values.length === 1)
      return false
    return version === undefined || existsAt(field.node, version)
  }
  const described = fields.filter(shows).map((field) => describeField(field, context))
  return { type: 'struct', ...(maskBits > 0 && { maskBits }), fields: described }
}

function describeField(field: Field, context: Context): Json {
  if (isDependent(field)) return { key: field.key, layout: describeOpaque({ type: 'bind' }, context) }
  const described = { key: field.key, layout: describePart(field.node, context) }
  return field.byDefault ? { ...described, default: defaultBytes(field, context) } : described
}

/** Bytes are the same whatever a conversion makes of the value. */
function defaultBytes(field: PlainField, context: Context): string {
  const { version = Infinity, isNested } = context
  const writer = new BitWriter()
  writer.activeVersion = version
  writer.versionScopes = isNested ? 1 : 0
  const write = (cursor: BitCursor): void =>
    interpreter.writerOf(field.node)(writer, field.byDefault!.create(cursor as BitReader))
  try {
    attempt(write, writer, undefined, interpreter)
  } catch (thrown) {
    // A default is sure to fit only the newest version.
    if (version === Infinity) throw thrown
    return defaultBytes(field, { ...context, version: Infinity })
  }
  return hex(writer.toBytes(), '')
}

function describeList({ item, length, maxLength, key }: ListNode, context: Context): Layout {
  return {
    type: 'array',
    length:
      length.rule === 'fixed'
        ? length.count
        : length.rule === 'prefix'
          ? describePart(length.node, context)
          : describeOpaque(length.description, context),
    ...(maxLength !== Infinity && { maxLength }),
    item: describePart(item, context),
    ...(key && { uniqueBy: describePart(key.node, context) }),
  }
}

function describeUnion({ tag, cases, by, fallback }: UnionNode, context: Context): Layout {
  if (by.rule === 'absence') {
    return {
      type: by.absent === null ? 'nullable' : 'optional',
      layout: describePart(cases[1]!.node, context),
    }
  }
  const discriminator = by.rule === 'key' ? by.key : undefined
  // Only codes reach the wire, so the order in the source does not count.
  const byCode = [...cases].sort((a, b) => (b.code === undefined || a.code! < b.code ? -1 : 1))
  return {
    type: 'union',
    ...(discriminator !== undefined && { key: discriminator }),
    tag: describePart(tag, context),
    cases: byCode.map(({ name, code, node }) => ({
      case: name,
      ...(code !== undefined && { code }),
      layout: describe(node, { ...context, discriminator }),
    })),
    ...(fallback !== undefined && { fallback: cases[fallback]!.name }),
  }
}

function describeFrame({ description, child, setsVersion }: FrameNode, context: Context): Layout {
  if (description.type === 'byteOrder')
    return describe(child, { ...context, endian: description.endian as Endian })
  if (description.type === 'atVersion')
    return describe(child, { ...context, version: description.version as number, isNested: false })
  const { version: inForce, isNested } = context
  if (isVersioned(description) && inForce !== undefined && !(isNested && description.parts.header)) {
    // What other versions there are is left out, so that adding one leaves this one's description alone.
    const version = versionTaken(description, inForce, isNested)
    const layout = describe(child, { ...context, version, isNested: true })
    const { header } = description.parts
    return header ? { type: 'versioned', version, header: describePart(header, context), layout } : layout
  }
  const inner = setsVersion ? { ...context, version: undefined, isNested: true } : context
  const endian = description.type === 'msbFirst' ? 'little' : context.endian
  return { ...describeOpaque(description, context), layout: describe(child, { ...inner, endian }) }
}

function describeSelect(node: SelectNode, context: Context): Layout {
  const { since, branches } = node
  if (context.version !== undefined) return describe(branches[branchAt(node, context.version)]!, context)
  return {
    type: 'byVersion',
    branches: branches.map((branch, index) => ({
      ...(index > 0 && { from: since[index - 1]! }),
      layout: describe(branch, context),
    })),
  }
}
