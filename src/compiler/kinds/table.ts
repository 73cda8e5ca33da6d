import type { TableNode } from '../../schema/node.js'
import type { LaneEmitters } from '../emitters.js'
import { add, and, cond, constant, eq, item, method, mul, not, or, type Expression } from '../form.js'
import { emitTag } from './integers.js'

/** Up to this many comparisons beat a lookup. */
const MAX_COMPARED_VALUES = 8

export const tableEmitters: LaneEmitters<TableNode> = {
  suitsLanes: true,
  write(sink, node, value) {
    const { tag, values, codes } = node
    const { code } = sink
    if (node.open) {
      // A name's code cannot be given as a number. The tag checks any other.
      const known = code.define('known', lookUp(values, codes, value))
      const isOther = eq(known, constant(undefined))
      code.failIf(and(isOther, method(constant(new Set(codes)), 'has', value)))
      return sink.emit(tag, code.define('code', cond(isOther, value, known)))
    }
    if (values.length > MAX_COMPARED_VALUES) {
      const found = code.define('code', lookUp(values, codes, value))
      code.failIf(eq(found, constant(undefined)))
      return emitTag(sink, tag, found)
    }
    // Arithmetic instead of branches, which a processor cannot predict for flags.
    const matches = values.map((known) => code.define('match', or(eq(value, constant(known)), 0)))
    code.failIf(eq(or(...matches), 0))
    emitTag(sink, tag, add(...matches.map((match, index) => mul(match, codes[index]!))))
  },
  read(source, node) {
    const { tag, values, codes } = node
    const { code } = source
    const found = source.emit(tag)
    if (node.open) {
      const known = code.define('known', lookUp(codes, values, found))
      return code.define('entry', cond(eq(known, constant(undefined)), found, known))
    }
    if (values.length <= 2) {
      code.failIf(not(or(...codes.map((known) => eq(found, known)))))
      return code.define('entry', cond(eq(found, codes[0]!), constant(values[0]), constant(values.at(-1))))
    }
    const isDense = tag.kind === 'int' && codes.every((known, index) => known === index)
    const entry = code.define('entry', isDense ? item(constant(values), found) : lookUp(codes, values, found))
    code.failIf(eq(entry, constant(undefined)))
    return entry
  },
}

function lookUp(keys: readonly unknown[], results: readonly unknown[], key: Expression): Expression {
  return method(constant(new Map(keys.map((each, index) => [each, results[index]]))), 'get', key)
}
