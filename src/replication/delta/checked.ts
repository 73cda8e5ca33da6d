import type { BitCursor } from '../../bits/cursor.js'
import type { WriteCursor } from '../../bits/writer.js'
import { readAside, type BitString } from '../../runtime/aside.js'
import { holds, writeToCompare } from '../../runtime/same.js'
import { traitsOf } from '../../schema/conversions.js'
import { framingOf } from '../../schema/frames.js'
import { extentOf } from '../../schema/measure.js'
import { isDependent, isOpen, type ListNode, type MapNode, type Node } from '../../schema/node.js'
import { withArrivals } from './arrival.js'
import { takeBack, type DeltaSteps, type Walk } from './walk.js'

// Checked parts. To apply a delta, a reader encodes its baseline to get the codes that the delta refers to. If a user's
// function is involved, those may differ from the writer's codes. So for such a part the writer first tests that the
// baseline's bits survive a round trip, and sends the whole value if they do not.
//
// Inside a checked part, the reader rebuilds unchanged children from their bits. The user's functions then get just
// what decoding would give them, and errors cannot build up over many deltas. Only the outermost such part is checked,
// which keeps recursive values linear.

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
  // An object orders integer-like keys by itself, so keys that decode differently may come back in another order.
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
      const before = unlessFailing(() => writeToCompare(node, baseline, writer, encodingOf))
      const after = unlessFailing(() =>
        writeToCompare(node, target, writer, (aside) =>
          before && holds(aside, before) ? before : encodingOf(aside),
        ),
      )
      if (before && after === before) return false
      if (before && after && survives(node, before, writer) && survives(node, after, writer)) {
        const { position, restLimit } = writer
        writer.put(1, 1)
        const changed = withArrivals(writer, () => change.write(writer, baseline, target))
        // A change leaves blocks out and adds bits of its own, so a 'rest' in it may not end where it should.
        const isContained =
          writer.restLimit === restLimit || (after.takesRest && writer.position < writer.restLimit)
        if (changed && isContained) return true
        takeBack(writer, position, restLimit)
      }
      writer.put(0, 1)
      writeWhole(writer, target)
      return true
    },
    read(reader, baseline) {
      if (reader.take(1) === 0) return readWhole(reader)
      const value = change.read(reader, baseline)
      return writeToCompare(node, value, reader, () => value)
    },
  }
}

interface Encoding extends BitString {
  readonly takesRest: boolean
}

function encodingOf(writer: WriteCursor): Encoding {
  return { bytes: writer.toBytes(), bits: writer.position, takesRest: writer.restLimit > 0 }
}

function survives(node: Node, encoding: Encoding, cursor: BitCursor): boolean {
  const isSame = unlessFailing(() =>
    writeToCompare(node, readAside(node, encoding.bytes, cursor), cursor, (again) => holds(again, encoding)),
  )
  return isSame === true
}

/**
 * Gives `undefined` on any failure. If the target is invalid, writing it whole then reports the error with its path.
 */
function unlessFailing<R>(work: () => R): R | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
