import { follow, type BitCursor } from '../bits/cursor.js'
import { borrowReader, borrowWriter, returnReader, returnWriter } from '../bits/pool.js'
import type { ReadCursor } from '../bits/reader.js'
import { inherit, putBits, type WriteCursor } from '../bits/writer.js'
import type { Node } from '../schema/node.js'
import { beginTrial, type Draft } from './space.js'
import { backendOf } from './warming.js'

// Encoding and decoding on temporary cursors in the middle of a call, with that call's settings and limits.

/** Writes a part of the message into scratch memory, which is valid only while `use` runs. */
export function writeApart<R>(
  node: Node,
  value: unknown,
  outer: BitCursor,
  use: (apart: WriteCursor) => R,
): R {
  return withWriter(outer, (apart) => {
    backendOf(outer).writerOf(node)(apart, value)
    return use(apart)
  })
}

/** Like `writeApart`, for a trial encoding that will not go into the message. Pointers' targets are appended to it. */
export function writeAside<R>(
  node: Node,
  value: unknown,
  outer: BitCursor,
  use: (aside: WriteCursor) => R,
): R {
  return tryOut(node, value, outer, (aside, draft) => {
    for (const { bytes } of draft?.targets ?? []) {
      if (!bytes) continue
      aside.put(bytes.length, 32)
      putBits(aside, bytes, 0, bytes.length * 8)
    }
    return use(aside)
  })
}

function tryOut<R>(
  node: Node,
  value: unknown,
  outer: BitCursor,
  use: (aside: WriteCursor, draft?: Draft) => R,
): R {
  return withWriter(outer, (aside) => {
    // With nothing bound, there is no address space to keep out of.
    const draft = outer.ambient.bindings && beginTrial(aside)
    backendOf(outer).writerOf(node)(aside, value)
    return use(aside, draft)
  })
}

/** Runs `use` with an empty pooled writer that has the settings of `outer`'s call. */
export function withWriter<R>(outer: BitCursor, use: (writer: WriteCursor) => R): R {
  const writer = inherit(borrowWriter(), outer)
  try {
    return use(writer)
  } finally {
    returnWriter(writer)
  }
}

/** Runs `use` with a pooled reader of `bytes` that has the settings of `outer`'s call. */
export function withReader<R>(bytes: Uint8Array, outer: BitCursor, use: (reader: ReadCursor) => R): R {
  const reader = borrowReader()
  try {
    reader.open(bytes, outer.ambient)
    return use(follow(reader, outer))
  } finally {
    returnReader(reader)
  }
}

/** Reads a value from bytes other than the cursor's own. */
export function readAside(node: Node, bytes: Uint8Array, outer: BitCursor): unknown {
  return withReader(bytes, outer, backendOf(outer).readerOf(node))
}

/** Encodes and decodes a value, to get it as a reader will see it. */
export function received(node: Node, value: unknown, outer: BitCursor): unknown {
  return tryOut(node, value, outer, (aside) => readAside(node, aside.toBytes(), aside))
}

/** Bits in the order of the wire, from bit 0 on. */
export interface BitString {
  readonly bytes: Uint8Array
  readonly bits: number
}

export function bitsOf(node: Node, value: unknown, outer: BitCursor): BitString {
  return writeAside(node, value, outer, (aside) => ({ bytes: aside.toBytes(), bits: aside.position }))
}
