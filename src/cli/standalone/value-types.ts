import { childrenOf, nodesIn } from '../../schema/children.js'
import { arrayClassOf } from '../../schema/elements.js'
import {
  isDependent,
  type KnownCase,
  type KnownCases,
  type ListNode,
  type MapNode,
  type Node,
  type PlainField,
  type StructNode,
} from '../../schema/node.js'
import { axesOf } from '../../schema/packing.js'
import { valuesNamed } from '../../schema/switches.js'
import { primitiveText } from './literals.js'
import { sampledType } from './sampled-type.js'
import { objectType, unionText, type Property, type Type } from './type-text.js'

/** What `addressSpace` keeps. */
const FILE_LAYOUT =
  '{ targets: { pointer: number; gap?: string; overlap?: number; slack?: string; unaligned?: true; offsetBits?: number }[]; tail?: string }'

/** By name, the library's `custom` codecs whose types no samples would show. */
const CUSTOM_TYPES: Readonly<Record<string, Type>> = {
  rest: ['Uint8Array'],
  'unreal.gvas': ['{ header: object; body: unknown }'],
  'unreal.exactFString': ['{ text: string; width?: 8 | 16 | undefined }'],
}

/** Works out the TypeScript types of nodes' values, as `Infer` gives them for the codecs. */
export class ValueTypes {
  /** The types that have names, because they are used more than once. */
  readonly aliases = new Map<string, string>()
  private readonly names = new Map<Node, string>()

  constructor(roots: readonly (readonly [name: string, node: Node])[]) {
    const nameOf = new Map(roots.map(([name, node]) => [node, name]))
    const seen = new Set<Node>(nameOf.keys())
    const name = (node: Node): void => {
      if (this.names.has(node)) return
      const wanted = `${nameOf.get(node)}Value`
      const isFree = nameOf.has(node) && /^[A-Za-z_]\w*$/.test(wanted)
      this.names.set(node, isFree ? wanted : `Part${this.names.size + 1}`)
    }
    for (const node of new Set(roots.flatMap(([, root]) => nodesIn(root)))) {
      if (node.kind === 'lazy') name(node.target())
      for (const child of childrenOf(node)) {
        if (seen.has(child) && child.kind === 'struct') name(child)
        seen.add(child)
      }
    }
  }

  of(node: Node): Type {
    const name = this.names.get(node)
    if (!name) return this.spelledOut(node)
    if (!this.aliases.has(name)) {
      this.aliases.set(name, '')
      this.aliases.set(name, unionText(this.spelledOut(node)))
    }
    return [name]
  }

  private text(node: Node): string {
    return unionText(this.of(node))
  }

  private spelledOut(node: Node): Type {
    switch (node.kind) {
      case 'int':
      case 'varint':
      case 'float':
      case 'half':
      case 'grid':
      case 'detachedLength':
        return ['number']
      case 'bigint':
      case 'bigVarint':
        return ['bigint']
      case 'packed':
        return [objectType(axesOf(node).map((key) => ({ key, type: ['number'] })))]
      case 'table':
        return [...node.values.map(literalType), ...(node.open ? ['number'] : [])]
      case 'text':
        return ['string']
      case 'bytes':
        return ['Uint8Array']
      case 'delimited':
        return [node.encoding ? 'string' : 'Uint8Array']
      case 'charArray':
        return [node.junk === 'keep' ? '{ text: string; junk?: Uint8Array }' : 'string']
      case 'typedArray':
        return [arrayClassOf(node.element).name]
      case 'magic':
      case 'padding':
      case 'align':
      case 'lengthSlot':
        return ['undefined']
      case 'kept':
        return [FILE_LAYOUT]
      case 'struct':
        return this.ofStruct(node)
      case 'list':
        return [`Array<${this.text(node.item)}>`]
      case 'union':
        return node.cases.flatMap((each) => this.of(each.node))
      case 'map':
        return this.ofConversion(node)
      case 'frame':
        return this.of(node.child)
      case 'select': {
        // Where a version lacks the field, the value is a default, which has the type of the other versions.
        const newest = node.branches.findLast(
          (branch) => branch.kind !== 'map' || branch.conversion !== 'absent',
        )
        return this.of(newest!)
      }
      case 'lazy':
        return this.of(node.target())
      case 'custom':
        return CUSTOM_TYPES[node.name] ?? sampledType(node)
      case 'contextual':
        return ['unknown']
    }
  }

  private ofConversion(node: MapNode): Type {
    const { child } = node
    const part = (struct: Node, index: number): string =>
      this.text(((struct as StructNode).fields[index] as PlainField).node)
    const { item } = child as ListNode
    switch (node.conversion) {
      case 'normalized':
      case 'keyed':
      case 'quaternion':
        return this.of(child)
      case 'refinement':
        // Of the library's own tests, only `nonEmptyArray` has a type of its own.
        return child.kind === 'list'
          ? [`Array<${this.text(item)}> & { 0: ${this.text(item)} }`]
          : this.of(child)
      case 'map':
        return [`Map<${part(item, 0)}, ${part(item, 1)}>`]
      case 'set':
        return [`Set<${this.text(item)}>`]
      case 'record':
        return [`{ [key: string]: ${part(item, 1)} }`]
      case 'case': {
        const [key, name] = Object.entries(node.decode({}, undefined as never) as object)[0]!
        return [`${objectType([{ key, type: [literalType(name)] }])} & (${this.text(child)})`]
      }
      case 'fallback':
        return [`{ code: ${part(child, 0)} } & (${part(child, 1)})`]
      case 'number':
        return ['number']
      case 'reference':
        return ['object']
      case 'absent':
      case 'removed':
        return ['undefined']
      case 'general':
      case 'instance':
      case 'migration':
        return sampledType(node)
    }
  }

  private ofStruct(node: StructNode): Type {
    if (node.tuple)
      return [`[${node.fields.map((field) => this.text((field as PlainField).node)).join(', ')}]`]
    // Each switch on a named field splits the type into one object for each case.
    let objects: Property[][] = [[]]
    for (const field of node.fields) {
      if (!isDependent(field)) objects = objects.map((earlier) => [...earlier, ...this.propertyOf(field)])
      else if (!field.known) return sampledType(node)
      else objects = objects.flatMap((earlier) => this.switched(earlier, field.known!))
    }
    return objects.map(objectType)
  }

  private propertyOf({ key, node, presence }: PlainField): Property[] {
    if (presence === 'filler') return []
    const type = this.of(node)
    return [
      presence === 'required'
        ? { key, type }
        : { key, type: type.filter((each) => each !== 'undefined'), isOptional: true },
    ]
  }

  private switched(earlier: readonly Property[], known: KnownCases): Property[][] {
    const { cases, selector } = known
    if (isWhen(known)) return [[...earlier, ...this.propertyOf(cases[0]!)]]
    const tag = earlier.find(({ key }) => key === selector)
    const tagType = tag ? [...tag.type, ...(tag.isOptional ? ['undefined'] : [])] : []
    const named = cases.flatMap(({ name }) => selecting(tagType, name))
    return cases.flatMap((each) => {
      const type =
        each.name === undefined
          ? tagType.filter((one) => !named.includes(one))
          : selecting(tagType, each.name)
      if (tag && type.length === 0) return []
      const narrowed = earlier.map((property) => (property === tag ? { ...tag, type } : property))
      return [[...narrowed, ...this.propertyOf(this.asDeclared(each))]]
    })
  }

  /** If one case is optional, the node calls them all so, but the type does not. */
  private asDeclared(field: KnownCase): PlainField {
    return field.presence === 'optional' && !this.of(field.node).includes('undefined')
      ? { ...field, presence: 'required' }
      : field
  }
}

function literalType(value: unknown): string {
  return typeof value === 'number' && !Number.isFinite(value) ? 'number' : primitiveText(value)
}

/** The values of a selector's type that a case's name stands for. */
function selecting(type: Type, name: string | undefined): Type {
  if (name === undefined) return []
  return valuesNamed(name)
    .filter((value) => type.includes(literalType(value)) || type.includes(typeof value))
    .map(literalType)
}

/** `when` is the only switch that takes any value without having a case for all others. */
function isWhen({ cases, pick }: KnownCases): boolean {
  try {
    return cases[pick({})]!.name !== undefined
  } catch {
    return false
  }
}
