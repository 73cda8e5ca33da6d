import type { BitCursor } from '../bits/cursor.js'
import { borrowReader, borrowWriter, returnReader, returnWriter } from '../bits/pool.js'
import type { BitWriter } from '../bits/writer.js'
import { backendOf } from './backend.js'
import type { Node } from './node.js'

// Side trips in the middle of a call, with the state of the cursor that the call is running on.

/** Writes a value into scratch memory, which is valid only while `use` runs. */
export function writeAside<R>(node: Node, value: unknown, outer: BitCursor, use: (aside: BitWriter) => R): R {
  const aside = borrowWriter().inherit(outer)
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
    aside.open(bytes, outer.options)
    aside.follow(outer)
    return backendOf(outer).readerOf(node)(aside)
  } finally {
    returnReader(aside)
  }
}

/** A value as its reader will see it. */
export function received(node: Node, value: unknown, outer: BitCursor): unknown {
  return writeAside(node, value, outer, (aside) => readAside(node, aside.toBytes(), outer))
}

/** A string that is the same for two values exactly when their bits are. */
export function signatureOf(node: Node, value: unknown, outer: BitCursor): string {
  return writeAside(node, value, outer, ({ bytes, byteLength, position }) => {
    let signature = String(position & 7)
    for (let i = 0; i < byteLength; i++) signature += String.fromCharCode(bytes[i]!)
    return signature
  })
}
