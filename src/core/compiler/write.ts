import type { Backend } from '../backend.js'
import { tableEncoder } from '../codes.js'
import type { ListNode, Node, PlainField, StructNode, TableNode, UnionNode } from '../node.js'
import { Output } from './output.js'
import { checkCount, emitItems, emitSelect, emitSwitch, isCalled } from './shared.js'
import { Source } from './source.js'
import type { Variant } from './stream.js'
import { writeFloat, writeGrid, writeInt, writePacked } from './write-scalar.js'

/** Emits the writing of the value named `value`. */
type Emit = (node: Node, value: string) => void

/** Up to this many comparisons beat a lookup. */
const MAX_COMPARED_VALUES = 8

export function emitWriter(root: Node, variant: Variant, backend: Backend): Output {
  const source = new Source()
  const out = new Output(source, variant)
  const emit: Emit = (node, value) => {
    if (isCalled(out, node)) {
      out.call(node, `${source.constant(backend.writerOf(node))}(cursor, ${value})`)
      return
    }
    switch (node.kind) {
      case 'int':
        return writeInt(out, node, value)
      case 'float':
        return writeFloat(out, node, value)
      case 'grid':
        return writeGrid(out, node, value)
      case 'packed':
        return writePacked(out, node, value)
      case 'table':
        return writeTable(out, node, value, emit)
      case 'struct':
        return writeStruct(out, node, value, emit)
      case 'list':
        return writeList(out, node, value, emit)
      case 'union':
        return writeUnion(out, node, value, emit)
      case 'map':
        return emit(node.child, source.define('inner', `${source.constant(node.encode)}(${value}, cursor)`))
      case 'select':
        return emitSelect(out, node, (branch) => emit(branch, value))
    }
  }
  emit(root, 'value')
  out.save()
  return out
}

function writeTable({ source }: Output, node: TableNode, value: string, emit: Emit): void {
  if (node.values.length > MAX_COMPARED_VALUES) {
    return emit(node.tag, source.define('code', `${source.constant(tableEncoder(node))}(${value})`))
  }
  const tests = node.values.map((known) => `${value} === ${source.constant(known)}`)
  source.failIf(`!(${tests.join(' || ')})`)
  const choices = tests.slice(0, -1).map((test, index) => `${test} ? ${node.codes[index]} : `)
  emit(node.tag, source.define('code', `${choices.join('')}${node.codes.at(-1)}`))
}

function writeStruct(out: Output, node: StructNode, value: string, emit: Emit): void {
  const { source } = out
  const fields = node.fields as readonly PlainField[]
  if (node.tuple) source.failIf(`!Array.isArray(${value}) || ${value}.length !== ${fields.length}`)
  else source.failIf(`typeof ${value} !== 'object' || ${value} === null`)
  const itemOf = ({ key, presence }: PlainField): string =>
    presence === 'filler' ? 'undefined' : `${value}[${JSON.stringify(key)}]`

  let spareBits = node.maskBits
  const differences = fields.map((field) => {
    if (!field.byDefault) return undefined
    const differs = source.define(
      'differs',
      `!${source.constant(field.byDefault.matches)}(${itemOf(field)}, cursor)`,
    )
    out.put(`${differs} ? 1 : 0`, 1)
    spareBits--
    return differs
  })
  for (; spareBits > 0; spareBits -= 32) out.put('0', Math.min(spareBits, 32))

  fields.forEach((field, index) => {
    const writeField = (): void => emit(field.node, source.define('field', itemOf(field)))
    if (!differences[index]) return writeField()
    out.flush()
    out.branches([
      [`if (${differences[index]})`, writeField],
      ['else', () => {}],
    ])
  })
}

function writeList(out: Output, node: ListNode, value: string, emit: Emit): void {
  const { source } = out
  const { length } = node
  source.failIf(`!Array.isArray(${value})`)
  const count = source.define('count', `${value}.length`)
  if (length.rule === 'fixed') source.failIf(`${count} !== ${length.count}`)
  if (length.rule === 'prefix') emit(length.node, count)
  checkCount(out, node, count)
  emitItems(out, node, count, (index) => emit(node.item, source.define('item', `${value}[${index}]`)))
}

function writeUnion(out: Output, { tag, cases, by }: UnionNode, value: string, emit: Emit): void {
  const { source } = out
  const arms = cases.map(({ code, node }) => () => {
    emit(tag, source.define('tag', source.constant(code)))
    emit(node, value)
  })
  // The run so far continues into both arms, so a presence bit costs no bounds check of its own.
  if (by.rule === 'absence') {
    return out.branches([
      [`if (${value} === ${by.absent})`, arms[0]!],
      ['else', arms[1]!],
    ])
  }
  if (by.rule === 'function') {
    return emitSwitch(
      out,
      `${source.constant(by.pick)}(${value})`,
      arms.map((arm, index) => [index, arm]),
    )
  }
  source.failIf(`typeof ${value} !== 'object'`)
  emitSwitch(
    out,
    `${value}[${JSON.stringify(by.key)}]`,
    arms.map((arm, index) => [cases[index]!.name, arm]),
  )
}
