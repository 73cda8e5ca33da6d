import type { BitCursor } from '../bits/cursor.js'
import { float64, halfCode } from '../bits/ieee.js'
import { checkRest, descend } from '../bits/limits.js'
import type { WriteCursor } from '../bits/writer.js'
import { casePicker, checkArray, checkInt, checkNumber, checkObject, gridCode } from '../schema/codes.js'
import { nodeIn } from '../schema/contexts.js'
import { isPassable } from '../schema/frames.js'
import { isDependent, type Node, type PlainField, type StructNode } from '../schema/node.js'
import { branchAt } from '../schema/versions.js'
import { writeAside, type BitString } from './aside.js'

export type SameBits = (a: unknown, b: unknown, cursor: BitCursor) => boolean

/**
 * Tells whether two values would write the same bits, and stops at the first difference. It runs in the
 * middle of a call, on that call's cursor. It may throw for a value that does not fit, but need not.
 * `sameDependent` compares the structs that have a field of `bind`.
 */
export function sameBits(node: Node, sameDependent: (node: StructNode) => SameBits = byEncoding): SameBits {
  const of = (child: Node): SameBits => sameBits(child, sameDependent)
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
      return node.fields.some(isDependent) ? sameDependent(node) : sameFields(node, of)
    case 'list': {
      const same = of(node.item)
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
      const cases = node.cases.map((each) => of(each.node))
      return (a, b, cursor) => {
        const index = pick(a)
        return index === pick(b) && cases[index]!(a, b, cursor)
      }
    }
    case 'map': {
      const same = of(node.child)
      return (a, b, cursor) => same(node.encode(a, cursor), node.encode(b, cursor), cursor)
    }
    case 'select': {
      const branches = node.branches.map(of)
      return (a, b, cursor) => branches[branchAt(node.since, cursor.ambient.version)]!(a, b, cursor)
    }
    case 'lazy': {
      let same: SameBits | undefined
      return (a, b, cursor) => {
        descend(cursor)
        const result = (same ??= of(node.target()))(a, b, cursor)
        cursor.depth--
        return result
      }
    }
    case 'contextual':
      return (a, b, cursor) => of(nodeIn(node, cursor.ambient))(a, b, cursor)
    case 'frame':
      return isPassable(node) ? of(node.child) : byEncoding(node)
    case 'magic':
    case 'padding':
    case 'align':
    case 'lengthSlot':
    case 'kept':
      return () => true
    case 'bytes':
    case 'bigVarint':
    case 'delimited':
    case 'charArray':
    case 'typedArray':
    case 'packed':
    case 'detachedLength':
    case 'custom':
      return byEncoding(node)
  }
}

/** Runs a comparison. A value that does not fit counts as different, instead of throwing. */
export function surely(same: SameBits, a: unknown, b: unknown, cursor: BitCursor): boolean {
  const { depth } = cursor
  try {
    return same(a, b, cursor)
  } catch {
    cursor.depth = depth
    return false
  }
}

/** Whether the writer's content is exactly these bits. Any bytes after them in `bytes` are ignored. */
export function holds(writer: WriteCursor, { bytes, bits }: BitString): boolean {
  if (writer.position !== bits) return false
  const { bytes: written, byteLength } = writer
  for (let at = 0; at < byteLength; at++) if (written[at] !== bytes[at]) return false
  return true
}

/** Like `writeAside`, but fails if the bits would decode as a different value. */
export function writeToCompare<R>(
  node: Node,
  value: unknown,
  outer: BitCursor,
  use: (aside: WriteCursor) => R,
): R {
  return writeAside(node, value, outer, (aside) => {
    checkRest(aside, aside.position)
    return use(aside)
  })
}

function sameFields({ fields, tuple }: StructNode, of: (child: Node) => SameBits): SameBits {
  const valued = (fields as readonly PlainField[]).filter(({ presence }) => presence !== 'filler')
  const tests = valued.map((field) => of(field.node))
  return (a, b, cursor) => {
    const [first, second] = [checkObject(a), checkObject(b)]
    if (tuple && checkArray(a).length !== checkArray(b).length) return false
    return valued.every(({ key }, index) => tests[index]!(first[key], second[key], cursor))
  }
}

function byEncoding(node: Node): SameBits {
  return (a, b, cursor) =>
    writeToCompare(node, a, cursor, ({ bytes, position: bits }) =>
      writeToCompare(node, b, cursor, (second) => holds(second, { bytes, bits })),
    )
}

function halfCodeOf(value: unknown): number {
  float64[0] = checkNumber(value)
  return halfCode()
}
