import { carryCounts } from '../../bits/cursor.js'
import { fail, toFault } from '../../bits/fault.js'
import { checkBytes, checkRest } from '../../bits/limits.js'
import { putZeros, type WriteCursor } from '../../bits/writer.js'
import { withWriter } from '../../runtime/aside.js'
import type { Backend, WriteStep } from '../../runtime/backend.js'
import { writeLength } from '../../runtime/interpreter/counts.js'
import { checkMessageEnd } from '../../runtime/message.js'
import { draftOf, NEEDS_SPACE, type Draft, type DraftTarget } from '../../runtime/space.js'
import { targetOf, type PointerNode } from '../../schema/frames.js'

/**
 * @internal Writes the target into a buffer of its own, for the address space to place, and writes here its offset from
 * the previous pass.
 */
export function pointerWriter(node: PointerNode, backend: Backend): WriteStep {
  const { offset, size, unit, absent } = node
  const writeOffset = typeof offset === 'object' && backend.writerOf(offset, 'offset')
  const writeSize = size && backend.writerOf(size, 'size')
  const writeTarget = backend.writerOf(targetOf(node))
  return (writer, value) => {
    const draft = draftOf(writer) ?? fail('invalid_value', NEEDS_SPACE)
    const { targets, holder } = draft
    const { position } = writer
    const target: DraftTarget = {
      node,
      position,
      bits: 0,
      bytes: undefined,
      restLimit: 0,
      writer: undefined,
      pointers: undefined,
      holder,
    }
    const index = targets.push(target) - 1
    ;(holder.pointers ??= []).push(target)
    writer.ambient.journal!.push((draft.forgetTarget ??= forgetting(draft)))
    if (absent === undefined || value !== undefined) draftTarget(draft, target, writer, writeTarget, value)

    const place = target.bytes ? draft.offsets?.[index] : absent
    if (writeOffset && place === undefined) {
      const { minBits, maxBits } = offset.extent
      putZeros(writer, Math.max(Math.min(draft.plan?.guessOffsetBits(index) ?? 0, maxBits), minBits))
    } else if (writeOffset) writeLength(writeOffset, writer, place!, 'offset')
    if (writeSize) {
      const byteCount = target.bytes ? (draft.plan?.sizeOf(target, index) ?? blockSizeOf(target)) : 0
      writeLength(writeSize, writer, byteCount / unit, 'size')
      checkRest(target, byteCount * 8)
    }
    target.bits = writer.position - position
  }
}

function forgetting(draft: Draft): () => void {
  return () => {
    const { bytes, holder } = draft.targets.pop()!
    draft.byteCount -= bytes?.length ?? 0
    holder.pointers!.pop()
  }
}

function draftTarget(
  draft: Draft,
  target: DraftTarget,
  outer: WriteCursor,
  write: WriteStep,
  value: unknown,
): void {
  const { holder } = draft
  draft.holder = target
  try {
    withWriter(outer, (writer) => {
      carryCounts(outer, (target.writer = writer))
      write(writer, value)
      checkMessageEnd(writer)
      carryCounts(writer, outer)
      target.bytes = copyOf(writer, draft)
      target.restLimit = writer.restLimit
    })
  } catch (thrown) {
    // The target has no offset yet, so the issue gets the pointer's.
    throw Object.assign(toFault(thrown), { bitOffset: undefined })
  } finally {
    draft.holder = holder
    target.writer = undefined
  }
  checkBytes((draft.byteCount += target.bytes!.length), outer.ambient.maxBytes)
}

/** Up to this size, V8 keeps an array's bytes on its own heap. Beyond it, a buffer costs more than copying it. */
const MAX_HEAP_BYTES = 64
const MAX_SLAB_BYTES = 1 << 16

/** Targets of a middling size share slabs, which grow with the draft. */
function copyOf(writer: WriteCursor, draft: Draft): Uint8Array {
  const { byteLength } = writer
  if (byteLength <= MAX_HEAP_BYTES || byteLength > MAX_SLAB_BYTES / 8) return writer.toBytes()
  if (!draft.slab || draft.slab.used + byteLength > draft.slab.bytes.length)
    draft.slab = { bytes: new Uint8Array(Math.min(draft.byteCount + byteLength, MAX_SLAB_BYTES)), used: 0 }
  const { slab } = draft
  const copy = slab.bytes.subarray(slab.used, (slab.used += byteLength))
  copy.set(writer.bytes.subarray(0, byteLength))
  return copy
}

/** @internal The bytes that a target takes up. A block takes whole units. */
export function blockSizeOf({ node: { size, unit }, bytes }: DraftTarget): number {
  return size ? Math.ceil(bytes!.length / unit) * unit : bytes!.length
}
