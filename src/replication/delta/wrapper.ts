import { descend } from '../../bits/limits.js'
import { withOuterPath } from '../../core/interpreter/wrapper.js'
import type { FrameNode, LazyNode, MapNode } from '../../core/node.js'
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

/** Whether a frame only sets the version or the byte order, and so can stand around a change as around a value. */
export function isTransparent({ setsVersion, description }: FrameNode): boolean {
  return setsVersion === true || description.type === 'byteOrder'
}

/** Any other frame, such as a length or a checksum, is about the whole value's bits, and is left out. */
export function frameSteps(node: FrameNode, walk: Walk): DeltaSteps {
  const change = walk.change(node.child)
  if (!isTransparent(node)) return change
  return {
    write(writer, baseline, target) {
      let changed = false
      node.write(writer, target, () => (changed = change.write(writer, baseline, target)))
      return changed
    },
    read: (reader, baseline) => node.read(reader, () => change.read(reader, baseline)),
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
