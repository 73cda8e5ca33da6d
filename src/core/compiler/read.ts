import type { Backend } from '../backend.js'
import { tableDecoder } from '../codes.js'
import { extentOf } from '../extent.js'
import type { ListNode, Node, PlainField, StructNode, TableNode, UnionNode } from '../node.js'
import { Input } from './input.js'
import { readFloat, readGrid, readInt, readPacked } from './read-scalar.js'
import { checkCount, emitItems, emitSelect, emitSwitch, isCalled } from './shared.js'
import { Source } from './source.js'
import type { Variant } from './stream.js'

/** Emits the reading of a node, and gives the name of its value. */
type Emit = (node: Node) => string

/** Lists up to this long are allocated whole. Longer ones, and those in a recursion, grow as they are read. */
const MAX_PREALLOCATED_ITEMS = 65536

/** Each optional field doubles the object literals. Past this many, keys are added one by one. */
const MAX_LITERAL_OPTIONALS = 2

export function emitReader(root: Node, variant: Variant, backend: Backend): Input {
  const source = new Source()
  const input = new Input(source, variant)
  const emit: Emit = (node) => {
    if (!isCalled(input, node)) {
      switch (node.kind) {
        case 'int':
          return readInt(input, node)
        case 'float':
          return readFloat(input, node)
        case 'grid':
          return readGrid(input, node)
        case 'packed':
          return readPacked(input, node)
        case 'table':
          return readTable(input, node, emit)
        case 'struct':
          return readStruct(input, node, emit)
        case 'list':
          return readList(input, node, emit)
        case 'union':
          return readUnion(input, node, emit)
        case 'map':
          return source.define('outer', `${source.constant(node.decode)}(${emit(node.child)}, cursor)`)
        case 'select': {
          const value = source.variable('selected')
          emitSelect(input, node, (branch) => source.add(`${value} = ${emit(branch)}`))
          return value
        }
      }
    }
    return input.call(node, `${source.constant(backend.readerOf(node))}(cursor)`)
  }
  const value = emit(root)
  input.flush()
  if (variant.standalone) source.failIf('at !== bytes.length')
  else input.save()
  source.add(`return ${value}`)
  return input
}

function readTable({ source }: Input, node: TableNode, emit: Emit): string {
  const { values, codes } = node
  const code = emit(node.tag)
  if (values.length <= 2) {
    source.failIf(codes.map((known) => `${code} !== ${known}`).join(' && '))
    const [first, last] = [values[0], values.at(-1)].map((value) => source.constant(value))
    return source.define('entry', `${code} === ${codes[0]} ? ${first} : ${last}`)
  }
  if (codes.some((known, index) => known !== index)) {
    return source.define('entry', `${source.constant(tableDecoder(node))}(${code})`)
  }
  source.failIf(`!(${code} in ${source.constant(values)})`)
  return source.define('entry', `${source.constant(values)}[${code}]`)
}

function readStruct(input: Input, node: StructNode, emit: Emit): string {
  const { source } = input
  const fields = node.fields as readonly PlainField[]
  const maskBits = fields.map((field) => field.byDefault && input.take(1))
  for (let spare = node.maskBits - maskBits.filter(Boolean).length; spare > 0; spare -= 32) {
    source.failIf(`${input.take(Math.min(spare, 32))} !== 0`)
  }
  const entries = fields.map((field, index): Entry => {
    if (!field.byDefault) return { ...field, value: emit(field.node) }
    const { create } = field.byDefault
    const value = source.variable('field')
    input.flush()
    input.branches([
      [`if (${maskBits[index]} === 1)`, () => source.add(`${value} = ${emit(field.node)}`)],
      ['else', () => source.add(`${value} = ${source.constant(create)}(cursor)`)],
    ])
    return { ...field, value }
  })
  if (node.tuple) return source.define('tuple', `[${entries.map(({ value }) => value).join(', ')}]`)
  return buildObject(
    source,
    entries.filter(({ presence }) => presence !== 'filler'),
  )
}

interface Entry extends Pick<PlainField, 'key' | 'presence'> {
  readonly value: string
}

function buildObject(source: Source, entries: readonly Entry[]): string {
  const optionals = entries.filter(({ presence }) => presence === 'optional')
  const inLiteral = entries.slice(
    0,
    optionals.length > MAX_LITERAL_OPTIONALS ? entries.indexOf(optionals[0]!) : undefined,
  )
  const object = source.define('object', literalOf(inLiteral))
  for (const { key, presence, value } of entries.slice(inLiteral.length)) {
    const guard = presence === 'optional' ? `if (${value} !== undefined) ` : ''
    source.add(`${guard}${object}[${JSON.stringify(key)}] = ${value}`)
  }
  return object
}

/** An object literal for each combination of optional fields, so that every object is born whole. */
function literalOf(entries: readonly Entry[]): string {
  const optional = entries.find(({ presence }) => presence === 'optional')
  if (!optional)
    return `{ ${entries.map(({ key, value }) => `${JSON.stringify(key)}: ${value}`).join(', ')} }`
  const without = literalOf(entries.filter((entry) => entry !== optional))
  const whole = literalOf(
    entries.map((entry) => (entry === optional ? { ...entry, presence: 'required' } : entry)),
  )
  return `(${optional.value} === undefined ? ${without} : ${whole})`
}

function readList(input: Input, node: ListNode, emit: Emit): string {
  const { source } = input
  const { length, item } = node
  const count = length.rule === 'prefix' ? emit(length.node) : String(length.rule === 'fixed' && length.count)
  checkCount(input, node, count)
  const whole = `${count} <= ${MAX_PREALLOCATED_ITEMS} && cursor.depth === 0 ? new Array(${count}) : []`
  const items = source.define('items', extentOf(item).minBits > 0 ? whole : '[]')
  emitItems(input, node, count, (index) => source.add(`${items}[${index}] = ${emit(item)}`))
  return items
}

function readUnion(input: Input, { tag, cases, fallback }: UnionNode, emit: Emit): string {
  const { source } = input
  const value = source.variable('case')
  const arms = cases.map(({ code, node }) => [code, () => source.add(`${value} = ${emit(node)}`)] as const)
  emitSwitch(input, emit(tag), arms, fallback)
  return value
}
