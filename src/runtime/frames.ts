import { runUnder } from '../bits/cursor.js'
import type { ReadCursor } from '../bits/reader.js'
import type { WriteCursor } from '../bits/writer.js'
import type { Emitters } from '../compiler/emitters.js'
import { scopeEmitters } from '../compiler/kinds/wrappers.js'
import type { Extent } from '../schema/extent.js'
import { ambientInside, type FrameNode, type ScopeNode } from '../schema/frames.js'
import { measureChild } from '../schema/measure.js'
import type { Node } from '../schema/node.js'
import type { ReadStep, WriteStep } from './backend.js'
import { engineOf, type Engine } from './engines.js'

/** Wraps a child's step in what the frame adds. Deltas wrap the step for a change in the same way. */
export interface Around {
  readonly write: (writer: WriteCursor, value: unknown, writeChild: WriteStep) => void
  readonly read: (reader: ReadCursor, readChild: ReadStep) => unknown
}

export interface FrameEngine<N> extends Engine<N> {
  readonly around: (node: N) => Around
}

export function frameEngine<N extends FrameNode>(
  measure: (node: N) => Extent,
  around: (node: N) => Around,
  emitters?: Emitters<N>,
): FrameEngine<N> {
  return {
    measure,
    around,
    emitters,
    writer(node, backend) {
      const { write } = around(node)
      const writeChild = backend.writerOf(node.child)
      return (writer, value) => write(writer, value, writeChild)
    },
    reader(node, backend) {
      const { read } = around(node)
      const readChild = backend.readerOf(node.child)
      return (reader) => read(reader, readChild)
    },
  }
}

export function aroundOf(node: FrameNode): Around {
  return (engineOf(node) as FrameEngine<Node>).around(node)
}

export const SCOPE = /* @__PURE__ */ frameEngine<ScopeNode>(
  measureChild,
  (node) => ({
    write: (writer, value, writeChild) =>
      runUnder(writer, ambientInside(node, writer.ambient), writeChild, value),
    read: (reader, readChild) => runUnder(reader, ambientInside(node, reader.ambient), readChild),
  }),
  scopeEmitters,
)
