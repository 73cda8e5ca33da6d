import type { IntegerRange, IntNode, Node, VarintNode } from '../../schema/node.js'
import type { Builder } from '../builder.js'
import type { ByteEmitters, LaneEmitters, Sink } from '../emitters.js'
import { emitLoop } from '../flow.js'
import {
  add,
  and,
  call,
  cond,
  div,
  eq,
  gt,
  lowBits,
  lt,
  mul,
  ne,
  not,
  or,
  sar,
  shl,
  shr,
  sub,
  type Expression,
} from '../form.js'
import { putWords, takeWords } from './words.js'

export const intEmitters: LaneEmitters<IntNode> = {
  suitsLanes: true,
  write(sink, node, value) {
    checkInteger(sink.code, node, value)
    putInteger(sink, node, value)
  },
  read(source, { min, max, bits, signed, order }) {
    const extend = (word: Expression, width: number): Expression =>
      signed ? sar(shl(word, 32 - width), 32 - width) : shr(word, 0)
    const [low, high] = takeWords(source, bits, order)
    const code = high ? add(mul(extend(high, bits - 32), 2 ** 32), shr(low, 0)) : extend(low, bits)
    const value = source.code.define('int', signed || min === 0 ? code : add(code, min))
    if (max - min < 2 ** bits - 1) source.code.failIf(gt(value, max))
    return value
  },
}

export const varintEmitters: ByteEmitters<VarintNode> = {
  write(sink, node, value) {
    const { code } = sink
    const { signed } = node
    checkInteger(code, node, value)
    const isNegative = lt(value, 0)
    const magnitude = signed ? code.define('magnitude', cond(isNegative, sub(-1, value), value)) : value
    const first = signed ? or(shl(and(magnitude, 63), 1), cond(isNegative, 1, 0)) : and(value, 127)
    const above = (number: Expression, bits: number): Expression =>
      cond(lt(number, 2 ** 31), sar(number, bits), call(Math.floor, div(number, 2 ** bits)))
    const rest = code.variable('rest', above(magnitude, signed ? 6 : 7))
    sink.put(or(first, cond(gt(rest, 0), 128, 0)), 8)
    emitLoop(sink, gt(rest, 0), () => {
      sink.put(or(and(rest, 127), cond(gt(rest, 127), 128, 0)), 8)
      code.assign(rest, above(rest, 7))
    })
  },
  read(source, { min, max, signed }) {
    const { code } = source
    const first = source.take(8)
    const byte = code.variable('byte', first)
    const magnitude = code.variable('magnitude', sar(and(first, 127), signed ? 1 : 0))
    const weight = code.variable('weight', signed ? 64 : 128)
    emitLoop(source, gt(byte, 127), () => {
      code.assign(byte, source.take(8))
      code.increase(magnitude, mul(and(byte, 127), weight))
      code.failIf(eq(byte, 0), gt(weight, 2 ** 53))
      code.assign(weight, mul(weight, 128))
    })
    const value = signed ? code.define('int', cond(and(first, 1), sub(-1, magnitude), magnitude)) : magnitude
    code.failIf(lt(value, min), gt(value, max))
    return value
  },
}

function checkInteger(code: Builder, { min, max }: IntegerRange, value: Expression): void {
  const isWord = min >= -(2 ** 31) && max < 2 ** 31
  if (min === 0 && max === 2 ** 32 - 1) code.failIf(ne(shr(value, 0), value))
  else if (isWord && min === 0 && (max & (max + 1)) === 0) code.failIf(ne(and(value, max), value))
  else {
    const isFraction = isWord ? ne(or(value, 0), value) : not(call(Number.isInteger, value))
    code.failIf(isFraction, lt(value, min), gt(value, max))
  }
}

/** Emits a code that the definition has checked against its tag already. */
export function emitTag(sink: Sink, tag: Node, code: Expression): void {
  if (tag.kind === 'int') putInteger(sink, tag, code)
  else sink.emit(tag, sink.code.define('tag', code))
}

function putInteger(sink: Sink, { min, bits, signed, order }: IntNode, value: Expression): void {
  const code = signed || min === 0 ? value : sub(value, min)
  if (bits <= 32) putWords(sink, bits, order, lowBits(code, bits))
  else putWords(sink, bits, order, or(code, 0), lowBits(call(Math.floor, div(code, 2 ** 32)), bits - 32))
}
