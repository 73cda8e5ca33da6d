import { formatPath, toIssue } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'
import type { ReadCursor } from '../bits/reader.js'
import { attempt } from '../runtime/attempt.js'
import { ITEM, TAG, type Backend, type ReadStep, type Slot } from '../runtime/backend.js'
import { engines } from '../runtime/engines.js'
import { buildReader, interpreter } from '../runtime/interpreter/index.js'
import { bytesAt } from '../runtime/look-back.js'
import { expectEnd } from '../runtime/message.js'
import type { FrameNode, TransformedNode } from '../schema/frames.js'
import { isDependent, type Field, type KnownCase, type Node } from '../schema/node.js'
import {
  CONTENT,
  endOf,
  isInLine,
  OTHERWISE,
  TARGET,
  UNREFERENCED,
  type Trace,
  type TraceField,
} from './model.js'
import { rawBits } from './raw-bits.js'
import { noteTarget, readQuietly, unreferencedSpans } from './targets.js'
import { typeName } from './type-name.js'

/** A field that is still being filled in. */
export type Draft = { -readonly [K in keyof TraceField]: K extends 'children' ? Draft[] : TraceField[K] }

/** A node that is being read, and the field that it fills. Conversions and frames share their child's field. */
interface Visit {
  readonly node: Node | undefined
  readonly field: Draft
  readonly depth: number
  readonly start: number
  /** Where the block around it starts. */
  readonly origin: number
  /** The items or the parts met so far. */
  count: number
  /** The case that a switch has just chosen for the next field. */
  switchCase?: string | undefined
  /** In a `custom` codec, the keys of the `within` calls that are running. */
  keys?: Path | undefined
}

const HIDING_PARTS: readonly Node['kind'][] = ['table', 'text', 'bytes', 'lengthSlot', 'detachedLength']

const SHARING_FIELD: readonly Node['kind'][] = ['map', 'select', 'lazy', 'contextual']

const MAX_RAW_BITS = 64

/** How much of a payload is recorded. */
export interface Limits {
  readonly foldAfter: number
  readonly maxFields: number
  /** Deeper fields are shown whole. Recording them would use up the stack sooner than decoding does. */
  readonly maxDepth: number
}

/** The interpreter, with a wrapper around each step that notes what the step read. */
export class Recorder implements Backend {
  readonly engines = engines
  readonly writerOf = interpreter.writerOf
  readonly readsAll = true
  /** The payload, or the content of the transform that is being read. */
  protected bytes: Uint8Array
  private readonly steps = new WeakMap<Node, ReadStep>()
  private readonly top: Draft = draft('', [], '', 0)
  protected visit: Visit = { node: undefined, field: this.top, depth: 0, start: 0, origin: 0, count: 0 }
  /** Inside `msbFirst`, where the group starts. Its fields are read from a reordered copy of its bits. */
  protected mirroredFrom: number | undefined
  private fieldsLeft: number

  constructor(
    protected reader: ReadCursor,
    private readonly limits: Limits,
  ) {
    this.bytes = reader.bytes
    this.fieldsLeft = limits.maxFields
  }

  /** Reads the whole payload. */
  record(node: Node): Trace {
    const { reader, bytes, top } = this
    try {
      expectEnd(attempt(this.readerOf(node), reader, undefined, this), reader)
      return { bytes, root: top.children[0]! }
    } catch (thrown) {
      return { bytes, root: top.children[0]!, issue: toIssue(thrown) }
    }
  }

  readerOf(node: Node, slot?: Slot): ReadStep {
    return (reader) => {
      if (reader !== this.reader) {
        if (this.isChildOf('msbFirst', node)) return this.readMirrored(node, reader)
        if (this.isChildOf('transformed', node)) return this.readTransformed(node, reader)
        // Any other reader is a side trip over other bytes, which has no place in the payload.
        return readQuietly(node, reader)
      }
      if (this.isHidden(slot)) return this.readHidden(node)
      if (this.isStored(node)) return this.readStored(node, slot)
      if (this.isElsewhere(slot)) return this.readTarget(node)
      if (this.isChildOf('addressSpace', node)) return this.readSpace(node)
      if (this.isIn('firstOf')) return this.readAlternative(node, slot)
      if (this.isSameField(node, slot)) return this.readInto(this.visit.field, node, slot)
      return slot === ITEM ? this.readItem(node) : this.readField(node, ...this.placeOf(slot))
    }
  }

  within<R>(key: string | number, work: () => R): R {
    const { visit } = this
    const { keys } = visit
    visit.keys = [...(keys ?? []), key]
    try {
      return work()
    } finally {
      visit.keys = keys
    }
  }

  protected get position(): number {
    return this.reader.position + (this.mirroredFrom ?? 0)
  }

  private isIn(frame: FrameNode['frame']): boolean {
    const parent = this.visit.node
    return parent?.kind === 'frame' && parent.frame === frame
  }

  private isChildOf(frame: FrameNode['frame'], node: Node): boolean {
    return this.isIn(frame) && node === (this.visit.node as FrameNode).child
  }

  /** Each case that is tried takes the place of the one before. */
  private readAlternative(node: Node, name: Slot | undefined): unknown {
    const { field, start } = this.visit
    field.children = field.children.filter((child) => child.bitOffset < start)
    field.case = String(name)
    return this.readInto(field, node, undefined)
  }

  private readMirrored(node: Node, copy: ReadCursor): unknown {
    const { field, start } = this.visit
    return this.readFrom(copy, this.bytes, start, () => this.readInto(field, node, undefined))
  }

  private isStored(node: Node): boolean {
    return this.isIn('transformed') && node === (this.visit.node as TransformedNode).stored
  }

  /** They go by the transform's name, such as `gzip`. It gets a copy, since it may change what it is given. */
  private readStored(node: Node, slot: Slot | undefined): unknown {
    const { name: type } = this.visit.node as TransformedNode
    return (this.readField(node, ...this.placeOf(slot), { type }) as Uint8Array).slice()
  }

  private readTransformed(node: Node, inner: ReadCursor): unknown {
    // The transform may use its memory again.
    const bytes = new Uint8Array(inner.bytes)
    const { path } = this.visit.field
    return this.readFrom(inner, bytes, undefined, () => this.readField(node, CONTENT, path, { bytes }))
  }

  private readFrom(
    reader: ReadCursor,
    bytes: Uint8Array,
    mirroredFrom: number | undefined,
    read: () => unknown,
  ): unknown {
    const outer = { reader: this.reader, bytes: this.bytes, mirroredFrom: this.mirroredFrom }
    Object.assign(this, { reader, bytes, mirroredFrom })
    try {
      return read()
    } finally {
      Object.assign(this, outer)
    }
  }

  /** Whether this is a pointer's target. In a custom codec, `readAt` shows by starting a block of its own. */
  private isElsewhere(slot: Slot | undefined): boolean {
    const { node, origin, start } = this.visit
    if (node?.kind === 'custom') return this.reader.origin !== origin || this.position < start
    return this.isIn('pointer') && slot === undefined
  }

  private readTarget(node: Node): unknown {
    const { node: parent, field } = this.visit
    const value = this.readField(node, TARGET, field.path, { elsewhere: true })
    const isBlock = parent?.kind === 'frame' && parent.frame === 'pointer' && parent.size !== undefined
    const target = field.children.at(-1)!
    this.close(target, target.bitOffset + noteTarget(this.reader, isBlock))
    return value
  }

  private readSpace(root: Node): unknown {
    const { field } = this.visit
    field.isSpace = true
    const value = this.readInto(field, root, undefined)
    const spans = unreferencedSpans(this.reader)
    // There may be padding after each of a million targets, so the largest runs are the ones to show.
    const shown = spans
      .sort((a, b) => b.end - b.start - (a.end - a.start))
      .slice(0, Math.min(this.limits.foldAfter, Math.max(this.fieldsLeft, 1)))
      .sort((a, b) => a.start - b.start)
    for (const { start, end } of shown) {
      const run = draft(UNREFERENCED, field.path, 'bytes', start + (this.mirroredFrom ?? 0))
      run.value = bytesAt(this.reader, start, (end - start) / 8)
      this.close(run, run.bitOffset + end - start)
      field.children.push(run)
    }
    this.fieldsLeft -= shown.length
    if (shown.length < spans.length) {
      const end = this.position + this.reader.remainingBits
      field.children.push({
        ...draft(UNREFERENCED, field.path, '', end),
        foldedItems: spans.length - shown.length,
      })
    }
    return value
  }

  /** Bits that read better as their owner's: an enumeration's code, a presence bit, a string's length. */
  private isHidden(slot: Slot | undefined): boolean {
    const { node } = this.visit
    if (node?.kind === 'union') return slot === TAG && node.by.rule === 'absence'
    return slot !== undefined && node !== undefined && HIDING_PARTS.includes(node.kind)
  }

  private readHidden(node: Node): unknown {
    const value = readQuietly(node, this.reader)
    if (this.visit.node?.kind === 'lengthSlot') this.visit.field.value = value
    return value
  }

  private isSameField(node: Node, slot: Slot | undefined): boolean {
    const parent = this.visit.node
    if (parent?.kind === 'union') return slot !== TAG
    if (parent?.kind === 'frame') return node === parent.child && slot === undefined
    return parent !== undefined && SHARING_FIELD.includes(parent.kind)
  }

  private placeOf(slot: Slot | undefined): [label: string, path: Path] {
    const { node, field, keys } = this.visit
    if (keys) return [formatPath(keys), [...field.path, ...keys]]
    if (slot === TAG && node?.kind === 'frame') return ['(version)', field.path]
    if (typeof slot === 'symbol') return [`(${slot.description})`, field.path]
    if (slot === undefined) return [node ? `(part ${this.visit.count++})` : '', field.path]
    if (node?.kind !== 'struct') return [`(${slot})`, field.path]
    return [typeof slot === 'number' ? `[${slot}]` : slot, [...field.path, slot]]
  }

  protected readItem(node: Node): unknown {
    const { field: list } = this.visit
    const index = this.visit.count++
    const start = this.position
    if (index >= this.limits.foldAfter || this.fieldsLeft <= 0) {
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
    if (folded.raw.length < MAX_RAW_BITS) this.close(folded, this.position)
    else folded.bitLength = this.position - folded.bitOffset
  }

  private readField(node: Node, label: string, path: Path, marks?: Partial<Draft>): unknown {
    const { field: parent, switchCase } = this.visit
    const field = draft(label, path, typeName(node), this.position)
    if (marks) Object.assign(field, marks)
    if (switchCase !== undefined) field.switchCase = switchCase
    this.visit.switchCase = undefined
    if (isInLine(field)) dropPeeked(parent, this.position)
    parent.children.push(field)
    this.fieldsLeft--
    let value: unknown
    try {
      value = this.readContent(field, node)
    } catch (thrown) {
      const last = field.children.findLast(isInLine)
      field.value = undefined
      field.stopped = true
      this.close(field, Math.max(this.position, last ? endOf(last) : field.bitOffset))
      throw thrown
    }
    // A detached length and a removed field give no value, and have noted the one that they read.
    if (value !== undefined) field.value = value
    if (field.children.some(isStopped)) field.children = field.children.filter((child) => !child.stopped)
    dropPeeked(field, this.position)
    this.close(field, this.position)
    nameTag(parent, field)
    return value
  }

  private readContent(field: Draft, node: Node): unknown {
    if (this.visit.depth >= this.limits.maxDepth) return readQuietly(node, this.reader)
    if (this.fieldsLeft < 0) {
      try {
        return readQuietly(node, this.reader)
      } catch {
        // The way to the failure is always shown.
      }
    }
    return this.readInto(field, node, undefined)
  }

  protected readInto(field: Draft, node: Node, slot: Slot | undefined): unknown {
    const outer = this.visit
    if (outer.node?.kind === 'union' && outer.node.by.rule !== 'absence' && field === outer.field) {
      field.case ??= String(slot)
    }
    if (outer.node?.kind === 'select' || outer.node?.kind === 'lazy' || outer.node?.kind === 'contextual')
      field.type = typeName(node)
    let step = this.steps.get(node)
    if (!step) this.steps.set(node, (step = buildReader(this.watchingSwitches(node), this)))
    this.visit = {
      node,
      field,
      depth: outer.depth + (field === outer.field ? 0 : 1),
      start: this.position,
      origin: this.reader.origin,
      count: 0,
    }
    try {
      const value = step(this.reader)
      if (outer.node?.kind === 'map' && outer.node.conversion === 'removed') field.value = value
      return value
    } finally {
      this.visit = outer
    }
  }

  /** Cases may share a codec, so only the choice itself tells which one it was. */
  private watchingSwitches(node: Node): Node {
    if (node.kind !== 'struct') return node
    const watched = (field: Field): Field => {
      if (!isDependent(field) || !field.known) return field
      const choose: typeof field.choose = (previous) => {
        const chosen = field.choose(previous) as KnownCase
        this.visit.switchCase = chosen.name ?? OTHERWISE
        return chosen
      }
      return { ...field, choose }
    }
    return node.fields.some(isDependent) ? { ...node, fields: node.fields.map(watched) } : node
  }

  private close(field: Draft, end: number): void {
    field.bitLength = end - field.bitOffset
    if (this.mirroredFrom !== undefined) field.mirroredFrom = this.mirroredFrom
    field.raw = this.rawBetween(field.bitOffset, end)
  }

  protected rawBetween(start: number, end: number): string {
    return rawBits(this.bytes, start, Math.min(end, start + MAX_RAW_BITS), this.mirroredFrom)
  }
}

/** A union's key takes no bits, because the tag before it carries it. The two read better as one field. */
function nameTag(union: Draft, field: Draft): void {
  const tag = union.children[0]
  if (tag?.label !== '(tag)' || field.type !== 'literal' || field.value !== union.case) return
  union.children.pop()
  union.children[0] = { ...tag, label: field.label, path: field.path, value: field.value }
}

function isStopped({ stopped }: TraceField): boolean {
  return stopped === true
}

/** What was only peeked at gives way to what is read in its place. */
function dropPeeked({ children }: Draft, position: number): void {
  for (let at = children.length - 1; at >= 0; at--) {
    if (!isInLine(children[at]!)) continue
    if (endOf(children[at]!) <= position) return
    children.splice(at, 1)
  }
}

export function draft(label: string, path: Path, type: string, bitOffset: number): Draft {
  return { label, path, type, bitOffset, bitLength: 0, raw: '', value: undefined, children: [] }
}
