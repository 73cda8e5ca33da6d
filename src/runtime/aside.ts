import { follow, type BitCursor } from '../bits/cursor.js'
import { borrowReader, borrowWriter, returnReader, returnWriter } from '../bits/pool.js'
import { inherit, type WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import { backendOf } from './warming.js'

// Side trips in the middle of a call, with the state of the cursor that the call is running on.

/** Writes a value into scratch memory, which is valid only while `use` runs. */
export function writeAside<R>(
  node: Node,
  value: unknown,
  outer: BitCursor,
  use: (aside: WriteCursor) => R,
): R {
  const aside = inherit(borrowWriter(), outer)
  try {
    backendOf(outer).writerOf(node)(aside, value)
    return use(aside)
  } finally {
    returnWriter(aside)
  }
}

/** Reads a value from bytes other than the cursor's own. */
export function readAside(node: Node, bytes: Uint8Array, outer: BitCursor): unknown {
  const aside = borrowReader()
  try {
    aside.open(bytes, outer.ambient)
    follow(aside, outer)
    return backendOf(outer).readerOf(node)(aside)
  } finally {
    returnReader(aside)
  }
}

/** A value as its reader will see it. */
export function received(node: Node, value: unknown, outer: BitCursor): unknown {
  return writeAside(node, value, outer, (aside) => readAside(node, aside.toBytes(), outer))
}

/** Bits in the order of the wire, from bit 0 on. */
export interface BitString {
  readonly bytes: Uint8Array
  readonly bits: number
}

export function bitsOf(node: Node, value: unknown, outer: BitCursor): BitString {
  return writeAside(node, value, outer, (aside) => ({ bytes: aside.toBytes(), bits: aside.position }))
}
