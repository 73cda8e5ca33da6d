import { boundValue, inVersion, withBinding, WRITING, type Ambient } from '../../bits/ambient.js'
import { hex } from '../../bits/hex.js'
import type { Endian } from '../../bits/options.js'
import type { WriteCursor } from '../../bits/writer.js'
import { bitsOf } from '../../runtime/aside.js'
import { interpreter } from '../../runtime/interpreter/index.js'
import { outsideCall } from '../../runtime/outside.js'
import { isPrimitive, nodeIn, type UnboundFault } from '../../schema/contexts.js'
import { setsVersion, type FrameNode } from '../../schema/frames.js'
import {
  isDependent,
  type BytesNode,
  type ContextualNode,
  type DependentField,
  type Field,
  type LazyNode,
  type ListNode,
  type Node,
  type PlainField,
  type SelectNode,
  type StructNode,
  type TextNode,
  type TypedArrayNode,
  type UnionNode,
} from '../../schema/node.js'
import { branchAt, existsAt, versionTaken } from '../../schema/versions.js'
import type { Json } from './fingerprint.js'
import {
  describeBigint,
  describeCharArray,
  describeDelimited,
  describeGrid,
  describeInt,
  describeTable,
  endianOf,
  toJson,
  type Layout,
} from './layout-leaves.js'

// Users store fingerprints of what this file gives, so it is a format: test/versioning/layout.test.ts pins it.

/** @internal */
export { fingerprintOf } from './fingerprint.js'

/** What a node inherits from those around it. */
interface Setting {
  readonly endian: Endian
  /** With none, every version is described. */
  readonly version: number | undefined
  /** Inside a `versioned` part. */
  readonly isVersioned: boolean
}

interface Context extends Setting {
  /** The nodes being described, from the root down. One gets an `id` when something inside refers to it. */
  readonly ancestors: (Setting & { readonly node: Node; id?: number })[]
  /** Holds the values of contexts. */
  readonly ambient: Ambient
  readonly nextId: () => number
  /** The property that names the enclosing union's case. It takes no bits, so the case leaves it out. */
  readonly discriminator?: string | undefined
}

/** @internal The layout at one version, or at all of them. Throws a `Fault` for an unknown version. */
export function describeNode(node: Node, version?: number): Layout {
  let ids = 0
  return describe(node, {
    endian: 'little',
    version,
    isVersioned: false,
    ancestors: [],
    ambient: WRITING,
    nextId: () => ids++,
  })
}

function describe(node: Node, context: Context): Layout {
  if (node.kind === 'lazy') return describe(node.target(), context)
  const { ancestors, endian, version, isVersioned } = context
  const same = ancestors.find(
    (each) =>
      each.node === node &&
      each.endian === endian &&
      each.version === version &&
      each.isVersioned === isVersioned,
  )
  if (same) return { type: 'self', id: (same.id ??= context.nextId()) }
  ancestors.push({ node, endian, version, isVersioned })
  const layout = describeKind(node, context)
  const { id } = ancestors.pop()!
  return id === undefined ? layout : { type: 'recursive', id, layout }
}

/** Describes a part that has a value of its own. */
function describePart(node: Node, context: Context): Layout {
  return describe(node, { ...context, discriminator: undefined })
}

function describeKind(node: Exclude<Node, LazyNode>, context: Context): Layout {
  const { endian } = context
  switch (node.kind) {
    case 'int':
      return describeInt(node, endian)
    case 'varint':
      return { type: node.signed ? 'varint' : 'varuint' }
    case 'bigint':
      return describeBigint(node, endian)
    case 'bigVarint':
      return { type: node.signed ? 'varint64' : 'varuint64' }
    case 'float':
    case 'half':
      return { type: 'float', bits: node.bits, ...endianOf(node.order, endian) }
    case 'grid':
      return describeGrid(node)
    case 'packed':
      return { type: node.packing.name, bits: node.bits }
    case 'table':
      return describeTable(node, describePart(node.tag, context))
    case 'text': {
      const { encoding, pad } = node
      const settings = { encoding: encoding.name, ...(pad !== undefined && { pad }) }
      return inOrder({ type: 'string', ...describeRun(node, context), ...settings }, context)
    }
    case 'bytes':
      return inOrder({ type: 'bytes', ...describeRun(node, context) }, context)
    case 'delimited':
      return describeDelimited(node)
    case 'charArray':
      return describeCharArray(node)
    case 'typedArray':
      return { type: 'typedArray', ...describeRun(node, context), item: describePart(node.item, context) }
    case 'magic':
      return inOrder({ type: 'magic', hex: hex(node.bytes) }, context)
    case 'padding':
    case 'align':
      return inOrder({ type: node.kind, bits: node.bits, strict: toJson(node.strict) }, context)
    case 'lengthSlot': {
      const { name, stored } = node.length
      return inOrder({ type: 'lengthSlot', name, length: describePart(stored, context) }, context)
    }
    case 'detachedLength':
      return inOrder({ type: 'detachedLength', name: node.length.name }, context)
    case 'kept':
      return { type: 'kept' }
    case 'contextual':
      return describeContextual(node, context)
    case 'custom': {
      const { name, minBits, maxBits } = node
      return inOrder({ type: 'custom', name, minBits, ...(maxBits !== Infinity && { maxBits }) }, context)
    }
    case 'struct':
      return describeStruct(node, context)
    case 'list':
      return describeList(node, context)
    case 'union':
      return describeUnion(node, context)
    case 'map':
      if (node.conversion === 'absent') return { type: 'absent' }
      return describe(node.conversion === 'fallback' ? bodyOf(node.child as StructNode) : node.child, context)
    case 'frame':
      return describeFrame(node, context)
    case 'select':
      return describeSelect(node, context)
  }
}

/** A fallback case reads the union's tag again, and then its body. */
function bodyOf({ fields }: StructNode): Node {
  return (fields.at(-1) as PlainField).node
}

/** Adds the byte order in force. The format records it for these kinds even where it has no effect. */
function inOrder(layout: Layout, context: Context): Layout {
  return { ...layout, ...endianOf('inherit', context.endian) }
}

function describeRun(
  { length, maxLength }: TextNode | BytesNode | TypedArrayNode,
  context: Context,
): Record<string, Json> {
  if (length.rule === 'fixed') return { length: length.count }
  const rule = length.rule === 'prefix' ? describePart(length.node, context) : length.rule
  return { length: rule, ...(maxLength !== Infinity && { maxLength }) }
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
  if (isDependent(field)) return { key: field.key, layout: describeDependent(field, context) }
  const described = { key: field.key, layout: describePart(field.node, context) }
  return field.byDefault ? { ...described, default: defaultBytes(field, context) } : described
}

function describeDependent({ known }: DependentField, context: Context): Layout {
  if (!known) return inOrder({ type: 'bind' }, context)
  // The order of the cases in the source does not reach the wire.
  const sorted = [...known.cases].sort((a, b) => (b.name === undefined || a.name! < b.name ? -1 : 1))
  return {
    type: 'switch',
    ...(typeof known.selector === 'string' && { on: known.selector }),
    cases: sorted.map(({ name, node }) => ({
      ...(name !== undefined && { case: name }),
      layout: describePart(node, context),
    })),
  }
}

/** A function may choose ever new nodes that hold each other. */
const MAX_NESTED_CONTEXTS = 8

/** What it chooses is known only under a `provide`. */
function describeContextual(node: ContextualNode, context: Context): Layout {
  const isKnown = (node.context.fallback ?? boundValue(context.ambient, node.context)) !== undefined
  const layout = isKnown &&
    context.ancestors.filter((each) => each.node.kind === 'contextual').length <= MAX_NESTED_CONTEXTS && {
      layout: describe(nodeIn(node, context.ambient), context),
    }
  return inOrder({ type: 'withContext', context: node.context.name, ...layout }, context)
}

/** Bytes are the same whatever a conversion makes of the value. */
function defaultBytes(field: PlainField, context: Context): string {
  const { version = Infinity, isVersioned } = context
  const write = (writer: WriteCursor): string => {
    interpreter.writerOf(field.node)(writer, field.byDefault!.create(writer))
    return hex(writer.toBytes(), '')
  }
  try {
    return outsideCall(write, inVersion(context.ambient, version, isVersioned))
  } catch (thrown) {
    if ((thrown as UnboundFault).isUnbound) return 'by context'
    // A default is sure to fit only the newest version.
    if (version === Infinity) throw thrown
    return defaultBytes(field, { ...context, version: Infinity })
  }
}

function describeList({ item, length, maxLength, key }: ListNode, context: Context): Layout {
  return {
    type: 'array',
    length: describeLength(length, context),
    ...(maxLength !== Infinity && { maxLength }),
    item: describePart(item, context),
    ...(key && { uniqueBy: describePart(key.node, context) }),
  }
}

function describeLength(length: ListNode['length'], context: Context): Json {
  switch (length.rule) {
    case 'fixed':
      return length.count
    case 'prefix':
      return describePart(length.node, context)
    case 'rest':
    case 'lastItem':
      return inOrder({ type: length.rule }, context)
    case 'terminator': {
      const { bits, bytes } = outsideCall((writer) => bitsOf(length.node, length.value, writer))
      return inOrder({ type: 'terminator', bits, bytes: Array.from(bytes) }, context)
    }
  }
}

function describeUnion({ tag, cases, by, fallback }: UnionNode, context: Context): Layout {
  if (by.rule === 'absence') {
    const isOneBit = tag.kind === 'int' && tag.bits === 1 && tag.min === 0
    return {
      type: by.absent === null ? 'nullable' : 'optional',
      ...(!isOneBit && { tag: describePart(tag, context) }),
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

function describeFrame(node: FrameNode, context: Context): Layout {
  const part = (child: Node): Layout => describePart(child, context)
  const inside = (changes?: Partial<Context>): Layout => describe(node.child, { ...context, ...changes })
  const around = (settings: Readonly<Record<string, Json>>, changes?: Partial<Context>): Layout => ({
    ...inOrder({ type: node.frame, ...settings }, context),
    layout: inside(changes),
  })
  switch (node.frame) {
    case 'byteOrder':
      return inside({ endian: node.endian })
    case 'atVersion':
      return inside({ version: node.version, isVersioned: false })
    case 'options':
      return inside(setsVersion(node) ? { version: node.options.version, isVersioned: false } : {})
    case 'lengthPrefixed': {
      const { unitBits, skipsTrailing, prefix } = node
      return around({ unit: unitBits === 8 ? 'bytes' : 'bits', skipsTrailing, length: part(prefix) })
    }
    case 'fixedSize':
      return around({ byteLength: node.byteLength, skipsTrailing: node.skipsTrailing })
    case 'checksummed':
      return around({ name: node.name, position: node.position, sum: part(node.sum) })
    case 'msbFirst':
      return around({}, { endian: 'little' })
    case 'provide': {
      const { context: key, value } = node
      const ambient = withBinding(context.ambient, key, { value })
      return around({ context: key.name, ...(isPrimitive(value) && { value: toJson(value) }) }, { ambient })
    }
    case 'pointer': {
      const { offset, size, unit, align, absent, skipsTrailing } = node
      const place = typeof offset === 'number' ? offset : part(offset)
      return around({
        offset: place,
        ...(size && { size: part(size), skipsTrailing }),
        unit,
        align,
        ...(absent !== undefined && { absent }),
      })
    }
    case 'addressSpace':
      return { type: 'addressSpace', layout: describe(node.keeps ? keptValueOf(node) : node.child, context) }
    case 'transformed':
      return {
        type: 'transformed',
        name: node.name,
        stored: part(node.stored),
        layout: describe(node.keeps ? keptValueOf(node) : node.child, context),
      }
    case 'onDemand':
      return { type: 'onDemand', stored: part(node.stored), layout: inside() }
    case 'firstOf':
      return {
        type: 'firstOf',
        cases: (node.child as UnionNode).cases.map((each) => ({ case: each.name, layout: part(each.node) })),
      }
    case 'stateful':
    case 'withLengths':
    case 'snapshotField':
      return around({})
    case 'versioned': {
      const { versions, acceptsNewer, header } = node
      if (context.version === undefined || (context.isVersioned && header)) {
        const settings = { versions: [...versions], acceptsNewer, ...(header && { header: part(header) }) }
        return around(settings, { version: undefined, isVersioned: true })
      }
      // What other versions there are is left out, so that adding one leaves this one's description alone.
      const version = versionTaken(node, context)
      const layout = inside({ version, isVersioned: true })
      return header ? { type: 'versioned', version, header: part(header), layout } : layout
    }
  }
}

/** Keeping changes no byte, so it does not show. */
function keptValueOf({ child }: FrameNode): Node {
  return ((child as StructNode).fields.at(-2) as PlainField).node
}

function describeSelect(node: SelectNode, context: Context): Layout {
  const { since, branches } = node
  if (context.version !== undefined) return describe(branches[branchAt(since, context.version)]!, context)
  return {
    type: 'byVersion',
    branches: branches.map((branch, index) => ({
      ...(index > 0 && { from: since[index - 1]! }),
      layout: describe(branch, context),
    })),
  }
}
