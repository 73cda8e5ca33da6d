import { isUint8Array } from '../../bits/input.js'
import { loadBytes } from '../../bits/runs.js'
import { storeShortUtf8 } from '../../bits/text/utf8.js'
import type { BytesNode, TextNode } from '../../schema/node.js'
import { loadText, shortLimitOf, storedText, terminatedUnits } from '../../schema/text.js'
import type { ByteSink } from '../byte-sink.js'
import type { ByteSource } from '../byte-source.js'
import type { ByteEmitters } from '../emitters.js'
import { emitIf } from '../flow.js'
import {
  add,
  allOf,
  call,
  constant,
  div,
  gt,
  isNot,
  le,
  member,
  method,
  mul,
  ne,
  not,
  sub,
  type Expression,
} from '../form.js'
import { readCount } from './list.js'

// Text and bytes: a count, and then that many units.

export const textEmitters: ByteEmitters<TextNode> = {
  inlines: isInlined,
  write(sink, node, value) {
    const { code } = sink
    const { encoding } = node
    const writeAny = (): void => {
      const text = code.define('text', call(storedText, constant(node), value))
      const units = code.define('units', call(encoding.measure, text))
      const count = writeCount(sink, node, units, encoding.unitBytes)
      code.run(call(encoding.encode, text, 'bytes', 'at', count))
      sink.settle(count)
    }
    const shortLimit = shortLimitOf(node)
    if (shortLimit < 0) return writeAny()
    code.failIf(isNot('string', value))
    sink.flush()
    const length = member(value, 'length')
    const surelyFits = allOf(le(length, shortLimit), le(add(sink.position, mul(length, 24), 8), 'end'))
    const writeShort = (): void =>
      sink.settle(code.define('count', call(storeShortUtf8, value, 'bytes', 'at')))
    emitIf(sink, surelyFits, writeShort, writeAny)
  },
  read: (source, node) =>
    readRun(source, node, node.encoding.unitBytes, (units) =>
      call(loadText, constant(node), 'bytes', source.position, units),
    ),
}

export const bytesEmitters: ByteEmitters<BytesNode> = {
  inlines: isInlined,
  write(sink, node, value) {
    const { code } = sink
    code.failIf(not(call(isUint8Array, value)))
    const count = writeCount(sink, node, code.define('units', member(value, 'length')), 1)
    code.run(method('bytes', 'set', value, 'at'))
    sink.settle(count)
  },
  read: (source, node) =>
    readRun(source, node, 1, (units) => call(loadBytes, 'bytes', source.position, units)),
}

/** Taking the rest has to be noted on the cursor, where there is one. */
function isInlined({ length }: TextNode | BytesNode, isDirect: boolean): boolean {
  return isDirect || length.rule !== 'rest'
}

/** Emits the count and a check of the room. Gives the content's size in bytes. */
function writeCount(
  sink: ByteSink,
  node: TextNode | BytesNode,
  units: Expression,
  unitBytes: number,
): Expression {
  const { length, maxLength } = node
  if (length.rule === 'fixed') sink.code.failIf(ne(units, length.count))
  else if (length.rule !== 'terminated') sink.code.failIf(gt(units, maxLength))
  if (length.rule === 'prefix') sink.emit(length.node, units)
  sink.flush()
  sink.need(mul(units, unitBytes * 8))
  return mul(units, unitBytes)
}

function readRun(
  source: ByteSource,
  node: TextNode | BytesNode,
  unitBytes: number,
  load: (units: Expression) => Expression,
): Expression {
  const { code, position } = source
  const { length, maxLength } = node
  let units: Expression
  if (length.rule === 'terminated') {
    source.flush()
    units = code.define('units', call(terminatedUnits, constant(node), 'bytes', position, 'end'))
  } else if (length.rule === 'rest') {
    source.flush()
    units = code.define('units', call(Math.floor, div(sub('end', position), unitBytes * 8)))
    code.failIf(gt(units, maxLength))
  } else units = readCount(source, length, maxLength)
  source.need(mul(units, unitBytes * 8))
  const value = code.define('run', load(units))
  source.skipBytes(mul(units, unitBytes))
  return value
}
