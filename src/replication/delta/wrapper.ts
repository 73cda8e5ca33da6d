import type { BitCursor } from '../../bits/cursor.js'
import { descend } from '../../bits/limits.js'
import { aroundOf } from '../../runtime/frames.js'
import { withOuterPath } from '../../runtime/interpreter/wrapper.js'
import { backendOf } from '../../runtime/warming.js'
import { nodeIn } from '../../schema/contexts.js'
import { framingOf, type FrameNode } from '../../schema/frames.js'
import type { ContextualNode, LazyNode, MapNode } from '../../schema/node.js'
import type { DeltaSteps, Walk } from './walk.js'

export function mapSteps({ child, encode, decode, outerPath }: MapNode, walk: Walk): DeltaSteps {
  const change = walk.change(child)
  return {
    write(writer, baseline, target) {
      const after = encode(target, writer)
      const before = encode(baseline, writer)
      try {
        return change.write(writer, before, after)
      } catch (thrown) {
        throw withOuterPath(thrown, outerPath, target)
      }
    },
    read(reader, baseline) {
      try {
        return decode(change.read(reader, encode(baseline, reader)), reader)
      } catch (thrown) {
        throw withOuterPath(thrown, outerPath, undefined)
      }
    },
  }
}

/** A frame that sets ambient state wraps a change as it wraps a value. Any other frame is left out of the delta. */
export function frameSteps(node: FrameNode, walk: Walk): DeltaSteps {
  const change = walk.change(node.child)
  if (framingOf(node) !== 'ambient') return change
  const around = aroundOf(node)
  return {
    write(writer, baseline, target) {
      let changed = false
      around.write(writer, target, () => (changed = change.write(writer, baseline, target)))
      return changed
    },
    read: (reader, baseline) => around.read(reader, () => change.read(reader, baseline)),
  }
}

export function lazySteps({ target: definition }: LazyNode, walk: Walk): DeltaSteps {
  let change: DeltaSteps | undefined
  return {
    write(writer, baseline, target) {
      descend(writer)
      const changed = (change ??= walk.change(definition())).write(writer, baseline, target)
      writer.depth--
      return changed
    },
    read(reader, baseline) {
      descend(reader)
      const value = (change ??= walk.change(definition())).read(reader, baseline)
      reader.depth--
      return value
    },
  }
}

export function contextualSteps(node: ContextualNode, walk: Walk): DeltaSteps {
  const stepsIn = (cursor: BitCursor): DeltaSteps =>
    walk.on(backendOf(cursor)).change(nodeIn(node, cursor.ambient))
  return {
    write: (writer, baseline, target) => stepsIn(writer).write(writer, baseline, target),
    read: (reader, baseline) => stepsIn(reader).read(reader, baseline),
  }
}
