import { boundValue } from '../bits/ambient.js'
import { isFault, type Fault } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import { attempt } from '../runtime/attempt.js'
import type { Backend, ReadStep } from '../runtime/backend.js'
import { engines } from '../runtime/engines.js'
import { buildReader, interpreter } from '../runtime/interpreter/index.js'
import { SPACE, type Region } from '../runtime/space.js'
import type { PointerNode } from '../schema/frames.js'
import type { Node } from '../schema/node.js'
import { Coverage, type Span } from './coverage.js'

// Where the pointers of an address space lead. Those in folded fields count too, or their targets would pass for
// bytes that nothing points at.

const targetsBySpace = /* @__PURE__ */ new WeakMap<Region, Span[]>()
const quietSteps = /* @__PURE__ */ new WeakMap<Node, ReadStep>()

/** The interpreter, but it notes the targets of pointers. */
const quiet: Backend = {
  engines,
  writerOf: (node) => interpreter.writerOf(node),
  readerOf(node) {
    if (!quietSteps.has(node)) {
      const isPointer = node.kind === 'frame' && node.frame === 'pointer'
      quietSteps.set(node, buildReader(node, isPointer ? notingTarget(node) : quiet))
    }
    return quietSteps.get(node)!
  },
}

function notingTarget(pointer: PointerNode): Backend {
  return {
    ...quiet,
    readerOf(node, slot) {
      const read = quiet.readerOf(node)
      if (slot !== undefined) return read
      return (reader) => {
        const value = read(reader)
        noteTarget(reader, pointer.size !== undefined)
        return value
      }
    },
  }
}

/** Reads without recording fields, and moves nothing if it fails. */
export function readQuietly(node: Node, reader: ReadCursor): unknown {
  let bitOffset: number | undefined
  const read = (): unknown => {
    try {
      return quiet.readerOf(node)(reader)
    } catch (thrown) {
      bitOffset = isFault(thrown) ? thrown.bitOffset : undefined
      throw thrown
    }
  }
  try {
    return attempt(read, reader, undefined, quiet)
  } catch (thrown) {
    // `attempt` gives a place to a fault that has none, where `decode` leaves that to the field around it.
    throw Object.assign(thrown as Fault, { bitOffset })
  }
}

/** Notes the target that has just been read, and gives its size in bits: that of its block, or else whole bytes. */
export function noteTarget({ ambient, origin, position, end }: ReadCursor, isBlock: boolean): number {
  const bits = isBlock ? end - origin : Math.ceil((position - origin) / 8) * 8
  const space = boundValue(ambient, SPACE) as Region | undefined
  if (!space) return bits
  const targets = targetsBySpace.get(space) ?? targetsBySpace.set(space, []).get(space)!
  targets.push({ start: origin, end: origin + bits })
  ambient.journal!.push(() => targets.pop())
  return bits
}

/** The bytes that nothing points at, in the space whose root has just been read. */
export function unreferencedSpans({ ambient, position }: ReadCursor): Span[] {
  const space = boundValue(ambient, SPACE) as Region
  const coverage = new Coverage()
  // In order, each claim is an append.
  const targets = [...(targetsBySpace.get(space) ?? [])].sort((a, b) => a.start - b.start)
  for (const { start, end } of targets) coverage.claim(start, end)
  const rootEnd = space.start + Math.ceil((position - space.start) / 8) * 8
  return coverage.claim(rootEnd, space.start + space.size * 8)
}
