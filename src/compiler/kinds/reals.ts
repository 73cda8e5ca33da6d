import { float64, halfCode, halfValue, NAN_64_HIGH } from '../../bits/ieee.js'
import { EXACT_TURNS, gridScale, isBigEndian } from '../../schema/codes.js'
import type { FloatNode, GridNode, HalfNode, PackedNode } from '../../schema/node.js'
import { axesOf, centreOf, components, packedLanes } from '../../schema/packing.js'
import type { LaneEmitters } from '../emitters.js'
import { float32Code, floatValue, scratchWord } from '../floats.js'
import {
  add,
  allOf,
  call,
  cond,
  constant,
  div,
  eq,
  gt,
  isNot,
  item,
  le,
  lowBits,
  member,
  mul,
  ne,
  not,
  or,
  rem,
  shr,
  sub,
  type Expression,
} from '../form.js'
import { putWords, takeWords } from './words.js'

export const floatEmitters: LaneEmitters<FloatNode> = {
  suitsLanes: true,
  write(sink, { bits, order }, value) {
    const { code } = sink
    code.failIf(isNot('number', value))
    if (bits === 32) {
      if (isBigEndian(order, sink)) return putWords(sink, 32, order, float32Code(code, value))
      return sink.putFloat32(value)
    }
    code.assign(item(constant(float64), 0), value)
    const word = (index: number, nan: number): Expression => cond(eq(value, value), scratchWord(index), nan)
    putWords(sink, 64, order, word(0, 0), word(1, NAN_64_HIGH))
  },
  read(source, { bits, order }) {
    if (bits === 32 && !isBigEndian(order, source)) return source.takeFloat32()
    const { code } = source
    return code.define('float', floatValue(code, ...(takeWords(source, bits, order) as Expression[])))
  },
}

export const halfEmitters: LaneEmitters<HalfNode> = {
  suitsLanes: true,
  write(sink, { order }, value) {
    sink.code.failIf(isNot('number', value))
    sink.code.assign(item(constant(float64), 0), value)
    putWords(sink, 16, order, call(halfCode))
  },
  read: (source, { order }) => source.code.define('half', call(halfValue, takeWords(source, 16, order)[0])),
}

export const gridEmitters: LaneEmitters<GridNode> = {
  suitsLanes: true,
  write(sink, node, given) {
    const { code } = sink
    const { bits, steps, min, max, multiples, outside } = node
    const scale = gridScale(node)
    const rounded = (value: Expression): Expression => call(Math.floor, add(mul(value, scale), 0.5))
    const clamped = (value: Expression, low: number, high: number): Expression =>
      call(Math.min, call(Math.max, value, low), high)
    code.failIf(isNot('number', given))
    if (outside === 'wrap') {
      const angle = code.variable('angle', given)
      code.when(not(le(call(Math.abs, given), max * EXACT_TURNS)), () => {
        code.assign(angle, rem(given, max))
        code.failIf(ne(angle, angle))
      })
      return sink.put(lowBits(rounded(angle), bits), bits)
    }
    const value = outside === 'clamp' ? code.define('clamped', clamped(given, min, max)) : given
    code.failIf(not(allOf(le(min, value), le(value, max))))
    // The sum is never negative, so truncating it is rounding down.
    if (!multiples) return sink.put(or(add(mul(sub(value, min), scale), 0.5), 0), bits)
    const step = sub(rounded(value), multiples.first)
    const endsRoundInside = [min, max].every(
      (end, index) => Math.floor(end * scale + 0.5) - multiples.first === index * steps,
    )
    sink.put(or(endsRoundInside ? step : clamped(step, 0, steps), 0), bits)
  },
  read(source, { bits, steps, min, max, multiples }) {
    const { code } = source
    const step = shr(source.take(bits), 0)
    if (steps < 2 ** bits - 1) code.failIf(gt(step, steps))
    if (multiples) {
      const { first, numerator, denominator } = multiples
      return code.define('real', div(mul(add(step, first), numerator), denominator))
    }
    const share = code.define('share', div(step, steps))
    return code.define('real', add(mul(min, sub(1, share)), mul(max, share)))
  },
}

export const packedEmitters: LaneEmitters<PackedNode> = {
  suitsLanes: true,
  write(sink, node, value) {
    const { code } = sink
    code.failIf(isNot('object', value))
    // All are read before any is stored, since a getter could encode something else.
    const parts = axesOf(node).map((axis) => code.define(axis, member(value, axis)))
    code.failIf(...parts.map((part) => isNot('number', part)))
    parts.forEach((part, index) => code.assign(item(constant(components), index), part))
    code.run(call(node.packing.pack, constant(packedLanes), centreOf(node)))
    node.widths.forEach((bits, lane) => sink.put(item(constant(packedLanes), lane), bits))
  },
  read(source, node) {
    const { code } = source
    const lanes = node.widths.map((bits) => source.take(bits))
    lanes.forEach((lane, index) => code.assign(item(constant(packedLanes), index), lane))
    code.run(call(node.packing.unpack, constant(packedLanes), centreOf(node)))
    return code.define('unit', [
      'object',
      axesOf(node).map((axis, at) => [axis, item(constant(components), at)]),
    ])
  },
}
