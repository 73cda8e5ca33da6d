import type { BitCursor } from '../../bits/cursor.js'
import { sameBytes } from '../../bits/runs.js'
import { readAside, writeAside } from '../../runtime/aside.js'
import { traitsOf } from '../../schema/conversions.js'
import { framingOf } from '../../schema/frames.js'
import { extentOf } from '../../schema/measure.js'
import { isDependent, isOpen, type ListNode, type MapNode, type Node } from '../../schema/node.js'
import type { DeltaSteps, Walk } from './walk.js'

// A reader finds its baseline's codes by encoding it again. Where a user's function takes part, that may give
// other codes than the writer's baseline has. So there the writer tries the round trip, and sends the whole value
// unless the bits survive it. Inside, the reader rebuilds what did not change from its bits, so the functions get
// just what decoding would give them, and no error builds up from delta to delta. The outermost such part answers
// for all within it, which keeps recursive values linear.

/** Whether a node runs a user's function, or has a rule that only writing all of it enforces. */
export function needsCheck(node: Node): boolean {
  switch (node.kind) {
    case 'struct':
      return node.fields.some(isDependent)
    case 'list':
      return isOpen(node.length)
    case 'union':
      return node.by.rule === 'function'
    case 'map':
      return !isFaithful(node)
    case 'frame':
      return framingOf(node) !== 'ambient'
    default:
      return false
  }
}

function isFaithful(node: MapNode): boolean {
  // An object reorders its keys, should they arrive as other ones.
  if (node.conversion === 'record') return extentOf((node.child as ListNode).key!.node).exact
  return traitsOf(node).isFaithful === true
}

/** A bit for whether a change follows, or else the whole value. `inside` is the walk within checked parts. */
export function checkedSteps(node: Node, inside: Walk): DeltaSteps {
  const change = inside.change(node)
  const writeWhole = inside.backend.writerOf(node)
  const readWhole = inside.backend.readerOf(node)
  return {
    write(writer, baseline, target) {
      const before = bytesOf(node, () => baseline, writer)
      const after = bytesOf(node, () => target, writer)
      if (areSame(before, after)) return false
      const start = writer.position
      if (survives(node, before, writer) && survives(node, after, writer)) {
        writer.put(1, 1)
        if (change.write(writer, baseline, target)) return true
        writer.rewind(start)
      }
      writer.put(0, 1)
      writeWhole(writer, target)
      return true
    },
    read(reader, baseline) {
      if (reader.take(1) === 0) return readWhole(reader)
      const value = change.read(reader, baseline)
      return writeAside(node, value, reader, () => value)
    },
  }
}

function survives(node: Node, bytes: Uint8Array | undefined, cursor: BitCursor): boolean {
  const again = bytes && bytesOf(node, () => readAside(node, bytes, cursor), cursor)
  return areSame(bytes, again)
}

/** Gives `undefined` on any failure. If the target is at fault, writing it whole reports that in its place. */
function bytesOf(node: Node, value: () => unknown, cursor: BitCursor): Uint8Array | undefined {
  try {
    return writeAside(node, value(), cursor, (aside) => aside.toBytes())
  } catch {
    return undefined
  }
}

function areSame(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a !== undefined && b !== undefined && sameBytes(a, b)
}
