import type { BitCursor } from '../bits/cursor.js'
import { float64, halfCode } from '../bits/ieee.js'
import { descend } from '../bits/limits.js'
import { signatureOf } from './aside.js'
import { branchAt, casePicker, checkArray, checkInt, checkNumber, checkObject, gridCode } from './codes.js'
import { isDependent, type Node, type PlainField, type StructNode } from './node.js'

export type SameBits = (a: unknown, b: unknown, cursor: BitCursor) => boolean

/**
 * Tells whether two values would write the same bits, and stops at the first difference. It runs in the
 * middle of a call, on that call's cursor. It may throw for a value that does not fit, but need not.
 */
export function sameBits(node: Node): SameBits {
  switch (node.kind) {
    case 'int':
      return (a, b) => checkInt(node, a) === b
    case 'table':
      return (a, b) => a === b
    case 'grid':
      return (a, b) => (gridCode(node, a) ^ gridCode(node, b)) << (32 - node.bits) === 0
    case 'float':
      if (node.bits === 16) return (a, b) => halfCodeOf(a) === halfCodeOf(b)
      if (node.bits === 64) return Object.is
      return (a, b) => Object.is(Math.fround(checkNumber(a)), Math.fround(checkNumber(b)))
    case 'struct':
      return node.fields.some(isDependent) ? byEncoding(node) : sameFields(node)
    case 'list': {
      const same = sameBits(node.item)
      return (a, b, cursor) => {
        const [first, second] = [checkArray(a), checkArray(b)]
        if (first.length !== second.length) return false
        for (let index = 0; index < first.length; index++) {
          if (!same(first[index], second[index], cursor)) return false
        }
        return true
      }
    }
    case 'union': {
      const pick = casePicker(node)
      const cases = node.cases.map((each) => sameBits(each.node))
      return (a, b, cursor) => {
        const index = pick(a)
        return index === pick(b) && cases[index]!(a, b, cursor)
      }
    }
    case 'map': {
      const same = sameBits(node.child)
      return (a, b, cursor) => same(node.encode(a, cursor), node.encode(b, cursor), cursor)
    }
    case 'select': {
      const branches = node.branches.map(sameBits)
      return (a, b, cursor) => branches[branchAt(node, cursor.activeVersion)]!(a, b, cursor)
    }
    case 'lazy': {
      let same: SameBits | undefined
      return (a, b, cursor) => {
        descend(cursor)
        const result = (same ??= sameBits(node.target()))(a, b, cursor)
        cursor.depth--
        return result
      }
    }
    // A frame that sets the version decides which of its child's fields count.
    case 'frame':
      return node.setsVersion ? byEncoding(node) : sameBits(node.child)
    case 'custom': {
      const same = byEncoding(node)
      return node.extent.exact
        ? (a, b, cursor) => (typeof a === 'object' ? same(a, b, cursor) : a === b)
        : same
    }
    case 'packed':
      return byEncoding(node)
  }
}

function sameFields({ fields, tuple }: StructNode): SameBits {
  const valued = (fields as readonly PlainField[]).filter(({ presence }) => presence !== 'filler')
  const tests = valued.map((field) => sameBits(field.node))
  return (a, b, cursor) => {
    const [first, second] = [checkObject(a), checkObject(b)]
    if (tuple && checkArray(a).length !== checkArray(b).length) return false
    return valued.every(({ key }, index) => tests[index]!(first[key], second[key], cursor))
  }
}

function byEncoding(node: Node): SameBits {
  return (a, b, cursor) => signatureOf(node, a, cursor) === signatureOf(node, b, cursor)
}

function halfCodeOf(value: unknown): number {
  float64[0] = checkNumber(value)
  return halfCode()
}
