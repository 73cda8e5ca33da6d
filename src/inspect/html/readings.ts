import { isUint8Array } from '../../bits/input.js'
import { sameBytes } from '../../bits/runs.js'
import { isBigEndian } from '../../schema/codes.js'
import { isDependent, type Node } from '../../schema/node.js'
import { endOf } from '../model.js'
import { preview, valueText } from '../printable.js'
import type { Reading, TextEncoding } from './format.js'
import type { PageField } from './page-field.js'
import { Trie } from './trie.js'
import { bytesOf, numberAt, textOf, type Bits } from './values.js'

/** How the viewer gets a field's value: the fields of a shape, and any text for the stream. */
export interface Recipe {
  readonly reading: number
  readonly lead: number
  readonly trail: number
  readonly stored?: string
}

/** Up to this size, a table of the values that were met is smaller than a value for each field. */
const MAX_TABLE_BITS = 16

const ENCODINGS: readonly TextEncoding[] = ['latin1', 'utf-8', 'utf-16le', 'utf-16be']
const NONE = -1
const BYTES = ENCODINGS.length
const STORED = BYTES + 1
/** The forms in which a `custom` codec is likely to have read a number. */
const PLAIN_NUMBERS = /* @__PURE__ */ [false, true].flatMap((bigEndian) => [
  { kind: 'float', bigEndian } as const,
  { kind: 'int', signed: true, min: '0', bigEndian } as const,
  { kind: 'int', signed: false, min: '0', bigEndian } as const,
])
const word = /* @__PURE__ */ new Uint8Array(8)
const wordView = /* @__PURE__ */ new DataView(word.buffer)

/** Chooses the way to each value that adds least to the page. */
export class Readings {
  readonly all: Reading[] = [
    ...ENCODINGS.map((encoding): Reading => ({ kind: 'text', encoding })),
    { kind: 'bytes' },
    { kind: 'stored' },
    ...PLAIN_NUMBERS,
  ]
  private readonly byJson = new Map<string, number>()
  /** For little-endian surroundings, and for big-endian ones. */
  private readonly byNode = [new WeakMap<Node, number>(), new WeakMap<Node, number>()] as const
  private readonly tables = new Trie<number>()

  /** `undefined` if there is no value to show, or the field's children show it. */
  recipeFor(field: PageField, bytes: Uint8Array): Recipe | undefined {
    const { value, children, bitLength } = field
    if (field.stopped) return undefined
    if (children.length > 0 && isShownByChildren(field)) return undefined
    const direct = this.asNumber(field) ?? asRun(field, bytes) ?? asPlainNumber(field, bytes)
    if (direct) return direct
    const text = value === undefined ? missingText(field) : wholeText(value)
    if (text === '')
      return bitLength > 0 && bitLength % 8 === 0 ? { reading: BYTES, lead: 0, trail: 0 } : undefined
    return this.fromTable(field, bytes, text) ?? { reading: STORED, lead: 0, trail: 0, stored: text }
  }

  private asNumber(field: PageField): Recipe | undefined {
    const { inner, value } = field
    if (!inner || value === undefined || inner.mirroredFrom !== field.mirroredFrom) return undefined
    const isUnchanged =
      Object.is(inner.value, value) ||
      inner.node.kind === 'lengthSlot' ||
      (typeof inner.value === 'bigint' && Number(inner.value) === value)
    const reading = isUnchanged ? this.ofNode(inner.node, inner.bigEndian) : NONE
    if (reading === NONE) return undefined
    return { reading, lead: inner.start - field.bitOffset, trail: endOf(field) - inner.end }
  }

  private ofNode(node: Node, bigEndian: boolean): number {
    const known = this.byNode[bigEndian ? 1 : 0]
    let index = known.get(node)
    if (index === undefined) {
      const reading = readingOf(node, bigEndian)
      // `bind` may build the same node again for each item.
      const json = JSON.stringify(reading)
      if (reading && !this.byJson.has(json)) this.byJson.set(json, this.all.push(reading) - 1)
      known.set(node, (index = this.byJson.get(json) ?? NONE))
    }
    return index
  }

  /** Fields with one label, type and size share a table, for as long as the same bits give the same value. */
  private fromTable(field: PageField, bytes: Uint8Array, text: string): Recipe | undefined {
    const { label, type, bitOffset, bitLength, mirroredFrom } = field
    if (bitLength > MAX_TABLE_BITS) return undefined
    const table = this.tables
      .at(type)
      .at(bitLength)
      .at(label.startsWith('[') ? '' : label)
    table.value ??= this.all.push({ kind: 'int', signed: false, min: '0', bigEndian: false, names: {} }) - 1
    const names = this.all[table.value]!.names!
    const code = numberAt({ bytes, start: bitOffset, count: bitLength, mirroredFrom }, 0, bitLength)
    return (names[code] ??= text) === text ? { reading: table.value, lead: 0, trail: 0 } : undefined
  }
}

function isShownByChildren({ type, value, children }: PageField): boolean {
  if (type === 'pointer?' && !children.some((child) => child.elsewhere)) return false
  if (value === undefined || children.some((child) => child.elsewhere && child.value === value)) return true
  if (typeof value === 'object' && value !== null && !isUint8Array(value) && !(value instanceof Date))
    return (
      children.some((child) => child.children.length > 0 || !child.label.startsWith('(')) || isEmpty(value)
    )
  return children.some((child) => child.bytes && child.value === value)
}

function isEmpty(value: object): boolean {
  return !Array.isArray(value) && Object.keys(value).length === 0 && !('size' in value || 'length' in value)
}

/** `presentIf` and `when` put a table of no bits in the place of a field that is not there. */
function missingText(field: PageField): string {
  return field.bitLength === 0 && field.inner?.node.kind === 'table' ? 'absent' : valueText(field)
}

function wholeText(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value)
  if (typeof value === 'bigint' || (typeof value === 'number' && value !== 0)) return String(value)
  return preview(value, true)
}

/** How to read a node whose value follows from its own bits. */
function readingOf(node: Node, inForce: boolean): Reading | undefined {
  const bigEndian = 'order' in node && isBigEndian(node.order, { bigEndian: inForce })
  switch (node.kind) {
    case 'int':
      return { kind: 'int', signed: node.signed, min: String(node.min), bigEndian }
    case 'bigint':
      return { kind: 'int', signed: node.signed, min: String(node.range?.min ?? 0), bigEndian }
    case 'varint':
    case 'bigVarint':
      return { kind: 'varint', signed: node.signed }
    case 'float':
    case 'half':
      return { kind: 'float', bigEndian }
    case 'grid': {
      const { min, max, steps, multiples } = node
      return { kind: 'grid', min, max, steps, ...(multiples && { multiples }) }
    }
    case 'packed':
      return { kind: 'packed', packing: node.packing.name, bits: node.bits, widths: node.widths }
    case 'table': {
      const tag = readingOf(node.tag, inForce)
      const names = Object.fromEntries(node.codes.map((code, index) => [code, wholeText(node.values[index])]))
      return tag && !tag.names ? { ...tag, names } : undefined
    }
    case 'lengthSlot':
      return readingOf(node.length.stored, inForce)
    default:
      return undefined
  }
}

/** Finds text or bytes among the field's bits: after a length, before a terminator, or before padding. */
function asRun(field: PageField, bytes: Uint8Array): Recipe | undefined {
  const { value, bitOffset, mirroredFrom } = field
  const { start, end } = field.inner ?? { start: bitOffset, end: endOf(field) }
  const find = (reading: number, byteCount: number, isValue: (bits: Bits) => boolean): Recipe | undefined => {
    const count = byteCount * 8
    const at = [end - count, end - count - 8, end - count - 16, start].find(
      (at) => at >= start && at + count <= end && isValue({ bytes, start: at, count, mirroredFrom }),
    )
    return at === undefined ? undefined : { reading, lead: at - bitOffset, trail: endOf(field) - at - count }
  }
  if (isUint8Array(value)) return find(BYTES, value.length, (bits) => sameBytes(bytesOf(bits), value))
  if (typeof value !== 'string') return undefined
  for (const [reading, encoding] of ENCODINGS.entries()) {
    const byteCount =
      encoding === 'utf-8'
        ? new TextEncoder().encode(value).length
        : value.length * (encoding === 'latin1' ? 1 : 2)
    const found = find(reading, byteCount, (bits) => textOf(bits, encoding) === value)
    if (found) return found
  }
  return undefined
}

/** Finds a number that a user's function made of 32 or 64 bits in one of the usual ways. */
function asPlainNumber(field: PageField, bytes: Uint8Array): Recipe | undefined {
  const { value, bitOffset: start, bitLength: count, mirroredFrom } = field
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined
  if ((count !== 32 && count !== 64) || mirroredFrom !== undefined) return undefined
  word.set(bytesOf({ bytes, start, count, mirroredFrom }))
  const index = PLAIN_NUMBERS.findIndex((form) => {
    const isLittle = !form.bigEndian
    if (form.kind === 'float')
      return Object.is(value, wordView[count === 32 ? 'getFloat32' : 'getFloat64'](0, isLittle))
    if (count === 32) return Object.is(value, wordView[form.signed ? 'getInt32' : 'getUint32'](0, isLittle))
    return String(value) === String(wordView[form.signed ? 'getBigInt64' : 'getBigUint64'](0, isLittle))
  })
  return index < 0 ? undefined : { reading: STORED + 1 + index, lead: 0, trail: 0 }
}

/** Whether every value of a node has one shape, and is read from its bits alone. */
export function isUniform(node: Node): boolean {
  if (node.extent.minBits !== node.extent.maxBits) return false
  switch (node.kind) {
    case 'struct':
      return node.maskBits === 0 && node.fields.every((field) => !isDependent(field) && isUniform(field.node))
    case 'list':
      return node.length.rule === 'fixed' && isUniform(node.item)
    case 'frame':
      return (node.frame === 'byteOrder' || node.frame === 'msbFirst') && isUniform(node.child)
    case 'table':
      return !node.values.includes(undefined) && readingOf(node, false) !== undefined
    case 'padding':
    case 'magic':
      return true
    default:
      return node.kind !== 'lengthSlot' && readingOf(node, false) !== undefined
  }
}
