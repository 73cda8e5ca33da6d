import type { Path } from '../bits/issue.js'
import type { ReadCursor } from '../bits/reader.js'
import { attempt } from '../runtime/attempt.js'
import { ITEM, TAG, type Backend, type ReadStep, type Slot } from '../runtime/backend.js'
import { engines } from '../runtime/engines.js'
import { buildReader, interpreter } from '../runtime/interpreter/index.js'
import type { Node } from '../schema/node.js'
import type { TraceField } from './model.js'
import { rawBits } from './raw-bits.js'
import { typeName } from './type-name.js'

type Draft = { -readonly [K in keyof TraceField]: K extends 'children' ? Draft[] : TraceField[K] }

/** A node that is being read, and the field that it fills. Conversions and frames share their child's field. */
interface Visit {
  readonly node: Node | undefined
  readonly field: Draft
  readonly depth: number
  readonly start: number
  /** The items or the parts met so far. */
  count: number
}

const HIDING_PARTS: readonly Node['kind'][] = ['table', 'text', 'bytes', 'lengthSlot', 'detachedLength']

const MAX_RAW_BITS = 64

/** Deeper fields are shown whole. Recording them would use up the stack sooner than decoding does. */
const MAX_DEPTH = 48

/** The interpreter, with a wrapper around each step that notes what the step read. */
export class Recorder implements Backend {
  readonly engines = engines
  readonly writerOf = interpreter.writerOf
  private readonly bytes: Uint8Array
  private readonly steps = new WeakMap<Node, ReadStep>()
  private readonly top: Draft = draft('', [], '', 0)
  private visit: Visit = { node: undefined, field: this.top, depth: 0, start: 0, count: 0 }
  /** Inside `msbFirst`, where the group starts. Its fields are read from a reordered copy of its bits. */
  private mirroredFrom: number | undefined

  constructor(
    private reader: ReadCursor,
    private readonly foldAfter: number,
    private fieldsLeft: number,
  ) {
    this.bytes = reader.bytes
  }

  get root(): TraceField {
    return this.top.children[0]!
  }

  readerOf(node: Node, slot?: Slot): ReadStep {
    return (reader) => {
      if (reader !== this.reader && this.isMirrored(node)) return this.readMirrored(node, reader)
      // Any other reader is a side trip over other bytes, which has no place in the payload.
      if (reader !== this.reader || this.isHidden(slot)) return readQuietly(node, reader)
      if (this.isSameField(node, slot)) return this.readInto(this.visit.field, node, slot)
      return slot === ITEM ? this.readItem(node) : this.readField(node, ...this.placeOf(slot))
    }
  }

  private get position(): number {
    return this.reader.position + (this.mirroredFrom ?? 0)
  }

  private isMirrored(node: Node): boolean {
    const parent = this.visit.node
    return parent?.kind === 'frame' && parent.frame === 'msbFirst' && node === parent.child
  }

  private readMirrored(node: Node, copy: ReadCursor): unknown {
    const { reader, visit } = this
    this.reader = copy
    this.mirroredFrom = visit.start
    try {
      return this.readInto(visit.field, node, undefined)
    } finally {
      this.reader = reader
      this.mirroredFrom = undefined
    }
  }

  /** Bits that read better as their owner's: an enumeration's code, a presence bit, a string's length. */
  private isHidden(slot: Slot | undefined): boolean {
    const { node } = this.visit
    if (node?.kind === 'union') return slot === TAG && node.by.rule === 'absence'
    return slot !== undefined && node !== undefined && HIDING_PARTS.includes(node.kind)
  }

  private isSameField(node: Node, slot: Slot | undefined): boolean {
    const parent = this.visit.node
    if (parent?.kind === 'union') return slot !== TAG
    if (parent?.kind === 'frame') return node === parent.child && slot === undefined
    return parent?.kind === 'map' || parent?.kind === 'select' || parent?.kind === 'lazy'
  }

  private placeOf(slot: Slot | undefined): [label: string, path: Path] {
    const { node, field } = this.visit
    if (slot === TAG && node?.kind === 'frame') return ['(version)', field.path]
    if (typeof slot === 'symbol') return [`(${slot.description})`, field.path]
    if (slot === undefined) return [node ? `(part ${this.visit.count++})` : '', field.path]
    if (node?.kind !== 'struct') return [`(${slot})`, field.path]
    return [typeof slot === 'number' ? `[${slot}]` : slot, [...field.path, slot]]
  }

  private readItem(node: Node): unknown {
    const { field: list } = this.visit
    const index = this.visit.count++
    const start = this.position
    if (index >= this.foldAfter || this.fieldsLeft <= 0) {
      try {
        const value = readQuietly(node, this.reader)
        this.fold(list, index, start)
        return value
      } catch {
        // The item where reading stops is always shown, so it is read again below.
      }
    }
    return this.readField(node, `[${index}]`, [...list.path, index])
  }

  private fold(list: Draft, index: number, start: number): void {
    if (list.children.at(-1)?.foldedItems === undefined) {
      list.children.push({ ...draft(`[${index}…]`, [...list.path, index], '', start), foldedItems: 0 })
    }
    const folded = list.children.at(-1)!
    folded.foldedItems!++
    if (folded.raw.length < MAX_RAW_BITS) this.close(folded)
    else folded.bitLength = this.position - folded.bitOffset
  }

  private readField(node: Node, label: string, path: Path): unknown {
    const siblings = this.visit.field.children
    // What was only peeked at gives way to what is read in its place.
    while (siblings.length > 0 && endOf(siblings.at(-1)!) > this.position) siblings.pop()
    const field = draft(label, path, typeName(node), this.position)
    siblings.push(field)
    this.fieldsLeft--
    try {
      field.value = this.readContent(field, node)
      field.children = field.children.filter((child) => !child.stopped)
      nameTag(this.visit.field, field)
      return field.value
    } catch (thrown) {
      field.stopped = true
      throw thrown
    } finally {
      this.close(field)
    }
  }

  private readContent(field: Draft, node: Node): unknown {
    if (this.visit.depth >= MAX_DEPTH) return readQuietly(node, this.reader)
    if (this.fieldsLeft < 0) {
      try {
        return readQuietly(node, this.reader)
      } catch {
        // The way to the failure is always shown.
      }
    }
    return this.readInto(field, node, undefined)
  }

  private readInto(field: Draft, node: Node, slot: Slot | undefined): unknown {
    const outer = this.visit
    if (outer.node?.kind === 'union' && outer.node.by.rule !== 'absence' && field === outer.field) {
      field.case ??= String(slot)
    }
    if (outer.node?.kind === 'select' || outer.node?.kind === 'lazy') field.type = typeName(node)
    let step = this.steps.get(node)
    if (!step) this.steps.set(node, (step = buildReader(node, this)))
    this.visit = {
      node,
      field,
      depth: outer.depth + (field === outer.field ? 0 : 1),
      start: this.position,
      count: 0,
    }
    try {
      return step(this.reader)
    } finally {
      this.visit = outer
    }
  }

  private close(field: Draft): void {
    const last = field.children.at(-1)
    const end = Math.max(this.position, last ? endOf(last) : field.bitOffset)
    field.bitLength = end - field.bitOffset
    if (this.mirroredFrom !== undefined) field.mirroredFrom = this.mirroredFrom
    field.raw = rawBits(
      this.bytes,
      field.bitOffset,
      Math.min(end, field.bitOffset + MAX_RAW_BITS),
      this.mirroredFrom,
    )
  }
}

/** A union's key takes no bits, because the tag before it carries it. The two read better as one field. */
function nameTag(union: Draft, field: Draft): void {
  const tag = union.children[0]
  if (tag?.label !== '(tag)' || field.type !== 'literal' || field.value !== union.case) return
  union.children.pop()
  union.children[0] = { ...tag, label: field.label, path: field.path, value: field.value }
}

/** Reads without recording, and moves nothing if it fails. */
function readQuietly(node: Node, reader: ReadCursor): unknown {
  return attempt(interpreter.readerOf(node), reader, undefined, interpreter)
}

function draft(label: string, path: Path, type: string, bitOffset: number): Draft {
  return { label, path, type, bitOffset, bitLength: 0, raw: '', value: undefined, children: [] }
}

export function endOf({ bitOffset, bitLength }: TraceField): number {
  return bitOffset + bitLength
}
