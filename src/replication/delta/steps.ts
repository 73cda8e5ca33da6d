import { received } from '../../runtime/aside.js'
import type { Backend } from '../../runtime/backend.js'
import { extentOf } from '../../schema/measure.js'
import type { Node } from '../../schema/node.js'
import { checkedSteps, needsCheck } from './checked.js'
import { listSteps } from './list.js'
import { gridSteps, intSteps, packedSteps } from './numbers.js'
import { structSteps } from './struct.js'
import { selectSteps, unionSteps } from './union.js'
import { takeBack, type DeltaRead, type DeltaSteps, type DeltaWrite, type Walk } from './walk.js'
import { isSentWhole, wholeSteps } from './whole.js'
import { contextualSteps, frameSteps, lazySteps, mapSteps } from './wrapper.js'

/**
 * Writes a bit for whether `target` differs from `baseline`, and then how. Like any step, it runs in a `Job`.
 * The reader's baseline may be the writer's own, or what that decodes to.
 */
export function deltaWriter(node: Node, backend: Backend): DeltaWrite {
  return walkOf(backend, false).flagged(node).write
}

/** Reads what `deltaWriter` wrote. The result shares its unchanged parts with the baseline, which it leaves alone. */
export function deltaReader(node: Node, backend: Backend): DeltaRead {
  return walkOf(backend, false).flagged(node).read
}

const walks = /* @__PURE__ */ new WeakMap<Backend, readonly [outside: Walk, inside: Walk]>()

function walkOf(backend: Backend, isChecked: boolean): Walk {
  let pair = walks.get(backend)
  if (!pair) walks.set(backend, (pair = [createWalk(backend, false), createWalk(backend, true)]))
  return pair[isChecked ? 1 : 0]
}

function createWalk(backend: Backend, isChecked: boolean): Walk {
  const walk: Walk = {
    backend,
    isChecked,
    change: remembered((node) => changeSteps(node, walk)),
    flagged: remembered((node) => flaggedSteps(node, walk)),
    keep: (node) =>
      isChecked ? (reader, baseline) => received(node, baseline, reader) : (_, baseline) => baseline,
    on: (other) => walkOf(other, isChecked),
  }
  return walk
}

function remembered(build: (node: Node) => DeltaSteps): (node: Node) => DeltaSteps {
  const built = new WeakMap<Node, DeltaSteps>()
  return (node) => {
    let steps = built.get(node)
    if (!steps) built.set(node, (steps = build(node)))
    return steps
  }
}

function changeSteps(node: Node, walk: Walk): DeltaSteps {
  if (isSentWhole(node)) return wholeSteps(node, walk.backend)
  if (!walk.isChecked && needsCheck(node)) return checkedSteps(node, walkOf(walk.backend, true))
  switch (node.kind) {
    case 'int':
    case 'varint':
      return intSteps(node, walk.backend)
    case 'grid':
      return gridSteps(node)
    case 'packed':
      return packedSteps(node)
    case 'struct':
      return structSteps(node, walk)
    case 'list':
      return listSteps(node, walk)
    case 'union':
      return unionSteps(node, walk)
    case 'select':
      return selectSteps(node, walk.change)
    case 'map':
      return mapSteps(node, walk)
    case 'frame':
      return frameSteps(node, walk)
    case 'lazy':
      return lazySteps(node, walk)
    case 'contextual':
      return contextualSteps(node, walk)
  }
}

function flaggedSteps(node: Node, walk: Walk): DeltaSteps {
  if (node.kind === 'select') return selectSteps(node, walk.flagged)
  if (extentOf(node).maxBits === 0) return constantSteps(node, walk.backend)
  const change = walk.change(node)
  const keep = walk.keep(node)
  return {
    write(writer, baseline, target) {
      if (!Object.is(baseline, target)) {
        const { position, restLimit } = writer
        writer.put(1, 1)
        if (change.write(writer, baseline, target)) return true
        takeBack(writer, position, restLimit)
      }
      writer.put(0, 1)
      return false
    },
    read: (reader, baseline) => (reader.take(1) === 1 ? change.read : keep)(reader, baseline),
  }
}

/** A value of no bits cannot change, so it needs no flag. Writing it still checks it. */
function constantSteps(node: Node, backend: Backend): DeltaSteps {
  const write = backend.writerOf(node)
  const read = backend.readerOf(node)
  return {
    write(writer, _, target) {
      write(writer, target)
      return false
    },
    read: (reader) => read(reader),
  }
}
