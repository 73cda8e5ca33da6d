import type { BitCursor } from '../bits/cursor.js'
import { float64, halfCode } from '../bits/ieee.js'
import { descend } from '../bits/limits.js'
import { casePicker, checkArray, checkInt, checkNumber, checkObject, gridCode } from '../schema/codes.js'
import { setsVersion } from '../schema/frames.js'
import { isDependent, type Node, type PlainField, type StructNode } from '../schema/node.js'
import { branchAt } from '../schema/versions.js'
import { writeAside } from './aside.js'

export type SameBits = (a: unknown, b: unknown, cursor: BitCursor) => boolean

/**
 * Tells whether two values would write the same bits, and stops at the first difference. It runs in the
 * middle of a call, on that call's cursor. It may throw for a value that does not fit, but need not.
 */
export function sameBits(node: Node): SameBits {
  switch (node.kind) {
    case 'int':
    case 'varint':
      return (a, b) => checkInt(node, a) === b
    case 'table':
    case 'bigint':
    case 'text':
      return (a, b) => a === b
    case 'grid':
      return (a, b) => (gridCode(node, a) ^ gridCode(node, b)) << (32 - node.bits) === 0
    case 'half':
      return (a, b) => halfCodeOf(a) === halfCodeOf(b)
    case 'float':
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
      return (a, b, cursor) => branches[branchAt(node.since, cursor.ambient.version)]!(a, b, cursor)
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
    // What such a frame sets decides which of its child's fields count, and which references.
    case 'frame':
      return setsVersion(node) || node.frame === 'options' ? byEncoding(node) : sameBits(node.child)
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
      return () => true
    case 'bytes':
    case 'packed':
    case 'detachedLength':
    case 'custom':
      return byEncoding(node)
  }
}

/** Runs a comparison, and takes a value that does not fit for a different one. */
export function surely(same: SameBits, a: unknown, b: unknown, cursor: BitCursor): boolean {
  const { depth } = cursor
  try {
    return same(a, b, cursor)
  } catch {
    cursor.depth = depth
    return false
  }
}

/** A string that is the same for two values exactly when their bits are. */
export function signatureOf(node: Node, value: unknown, outer: BitCursor): string {
  return writeAside(node, value, outer, ({ bytes, byteLength, position }) => {
    let signature = String(position & 7)
    for (let i = 0; i < byteLength; i++) signature += String.fromCharCode(bytes[i]!)
    return signature
  })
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
