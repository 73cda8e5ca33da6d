import { END, FIRST_SHAPE, REPEAT, type Outline, type PageData, type Shape } from '../html/format.js'
import { readValue, type Bits } from '../html/values.js'

/** One field of the payload. These are made as they are needed, so compare them with `isSame`. */
export interface Field {
  readonly shape: Shape
  readonly parent: Field | undefined
  /** Among its parent's children. */
  readonly position: number
  /** For an item, its index in the list. */
  readonly index: number
  /** The index of the payload or content that it lies in. */
  readonly source: number
  /** In bits. */
  readonly start: number
  readonly end: number
  /** Where its stored value and its children are in the stream. */
  readonly at: number
}

/** A place among a field's children. */
interface Cursor {
  position: number
  index: number
  /** The end of the child before. */
  bit: number
  at: number
  /** The shape of the next children, and how many more have it. */
  shape: number
  left: number
}

/** What one pass over a field's children finds. */
export interface Children {
  readonly count: number
  /** The position of the first item, or else `count`. */
  readonly firstItem: number
  readonly items: number
  /** Cursors along the way, so that a child is found without passing all those before it. */
  readonly marks: readonly Cursor[]
  /** The cursor after the last child. */
  readonly last: Cursor
}

const RUNS_BETWEEN_MARKS = 128

/** A field that takes more of the stream than this is passed over only once. */
const REMEMBERED_BYTES = 2048

/** The fields of a page, worked out on demand from its shapes and its stream. */
export class Tree {
  readonly outline: Outline
  readonly root: Field
  /** The payload, and each transform's content. */
  readonly sources: readonly Uint8Array[]
  private readonly stream: Uint8Array
  /** The size of each shape that has nothing in the stream. */
  private readonly fixedBits: (number | undefined)[] = []
  /** By their place in the stream. Children there start with a number, so no two lists of them share a place. */
  private readonly remembered = new Map<number, Children>()

  constructor({ outline, stream, bytes }: PageData) {
    this.outline = outline
    this.stream = stream
    let end = 0
    this.sources = outline.sizes.map((size) => bytes.subarray(end, (end += size)))
    for (const shape of outline.shapes) this.fixedBits.push(this.fixedBitsOf(shape))
    this.root = this.take(undefined, { position: 0, index: 0, bit: 0, at: 0, shape: outline.root, left: 1 })
  }

  /** The children from a position on. Those whose shape is not wanted cost next to nothing. */
  *children(parent: Field, from = 0, isWanted?: (shape: Shape) => boolean): Generator<Field, void> {
    const cursor = this.seek(parent, from > 0, ({ position }) => position <= from)
    while (this.hasNext(parent.shape, cursor)) {
      if (cursor.position < from) this.skip(cursor, from - cursor.position)
      else if (isWanted?.(this.outline.shapes[cursor.shape]!) === false) this.skip(cursor, Infinity)
      else yield this.take(parent, cursor)
    }
  }

  childAt(parent: Field, position: number): Field | undefined {
    return this.children(parent, position).next().value ?? undefined
  }

  /** The children that lie in their parent, and have any of the bits from `start` up to `end`. */
  *childrenBetween(parent: Field, start: number, end: number): Generator<Field, void> {
    const cursor = this.seek(parent, true, ({ bit }) => bit <= start)
    while (cursor.bit < end && this.hasNext(parent.shape, cursor)) {
      const { gap = 0, place } = this.outline.shapes[cursor.shape]!
      const size = this.fixedBits[cursor.shape]
      const passed = size === undefined ? 0 : Math.floor((start - cursor.bit) / (gap + size))
      if (place || size === 0 || passed > 0) this.skip(cursor, passed > 0 ? passed : Infinity)
      else {
        const child = this.take(parent, cursor)
        if (child.end > start && child.start < end) yield child
      }
    }
  }

  survey({ shape, at }: Field): Children {
    return this.surveyAt(shape, this.afterValue(shape, at))
  }

  /** The value as text, or `''` if it has none of its own. */
  valueOf(field: Field, maxBytes = Infinity): string {
    const { reading: index, lead = 0, trail = 0 } = field.shape
    if (index === undefined) return ''
    const reading = this.outline.readings[index]!
    if (reading.kind !== 'stored')
      return readValue(reading, this.bitsOf(field, field.start + lead, field.end - trail), maxBytes)
    const cursor = { at: field.at }
    const length = this.number(cursor)
    const text = new TextDecoder().decode(
      this.stream.subarray(cursor.at, cursor.at + Math.min(length, maxBytes)),
    )
    return length > maxBytes ? `${text}…` : text
  }

  /** Some of a field's bits. */
  bitsOf(field: Field, start: number, end: number): Bits {
    const { phase } = field.shape
    const mirroredFrom = phase === undefined ? undefined : field.start - phase
    return { bytes: this.sources[field.source]!, start, count: end - start, mirroredFrom }
  }

  private fixedBitsOf(shape: Shape): number | undefined {
    const { place, children = [], tail = 0 } = shape
    if (place || children === 'in stream' || this.isStored(shape)) return undefined
    const { shapes } = this.outline
    const bits = children.reduce(
      (sum, at) => sum + (shapes[at]!.gap ?? 0) + (this.fixedBits[at] ?? NaN),
      tail,
    )
    return Number.isNaN(bits) ? undefined : bits
  }

  private isStored({ reading }: Shape): boolean {
    return reading !== undefined && this.outline.readings[reading]!.kind === 'stored'
  }

  private number(cursor: { at: number }): number {
    for (let value = 0, weight = 1; ; weight *= 128) {
      const byte = this.stream[cursor.at++]!
      value += (byte & 127) * weight
      if (!(byte >= 128)) return value
    }
  }

  private afterValue(shape: Shape, at: number): number {
    if (!this.isStored(shape)) return at
    const cursor = { at }
    return this.number(cursor) + cursor.at
  }

  /** A cursor at the first child, or with `useMarks` at the last mark that is early enough. */
  private seek(parent: Field, useMarks: boolean, isEarlyEnough: (mark: Cursor) => boolean): Cursor {
    const placed = (mark: Cursor): Cursor => ({ ...mark, bit: parent.start + mark.bit })
    const marks = useMarks ? this.survey(parent).marks : []
    let [low, high] = [0, marks.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (isEarlyEnough(placed(marks[middle]!))) low = middle + 1
      else high = middle
    }
    return placed(marks[low - 1] ?? cursorAt(this.afterValue(parent.shape, parent.at)))
  }

  /** Finds the shape of the next child. After it has given `false`, the cursor is used up. */
  private hasNext({ children }: Shape, cursor: Cursor): boolean {
    if (cursor.left > 0) return true
    if (children !== 'in stream') {
      if (cursor.position >= (children?.length ?? 0)) return false
      cursor.shape = children![cursor.position]!
      cursor.left = 1
      return true
    }
    const token = this.number(cursor)
    if (token === END) return false
    cursor.left = token === REPEAT ? this.number(cursor) : 1
    cursor.shape = (token === REPEAT ? this.number(cursor) : token) - FIRST_SHAPE
    return true
  }

  /** Passes the next children of one shape, but no more than `most`. Gives the size of one. */
  private skip(cursor: Cursor, most: number): number {
    const shape = this.outline.shapes[cursor.shape]!
    const count = Math.min(cursor.left, most)
    let size = this.fixedBits[cursor.shape]
    if (size === undefined) {
      if (shape.place) this.number(cursor)
      size = shape.tail ?? 0
      cursor.at = this.afterValue(shape, cursor.at)
      if (shape.children) {
        const last = this.passChildren(shape, cursor.at)
        size += last.bit
        cursor.at = last.at
      }
    }
    if (!shape.place) cursor.bit += count * ((shape.gap ?? 0) + size)
    if (shape.label === undefined) cursor.index += count
    cursor.position += count
    cursor.left -= count
    return size
  }

  private passChildren(shape: Shape, at: number): Cursor {
    if (shape.children === 'in stream') return this.surveyAt(shape, at).last
    const cursor = cursorAt(at)
    while (this.hasNext(shape, cursor)) this.skip(cursor, Infinity)
    return cursor
  }

  private surveyAt(shape: Shape, at: number): Children {
    const isInStream = shape.children === 'in stream'
    const known = isInStream && this.remembered.get(at)
    if (known) return known
    const last = cursorAt(at)
    const marks: Cursor[] = []
    let firstItem = 0
    for (let runs = 1; this.hasNext(shape, last); runs++) {
      if (runs % RUNS_BETWEEN_MARKS === 0) marks.push({ ...last })
      this.skip(last, Infinity)
      if (last.index === 0) firstItem = last.position
    }
    const children = { count: last.position, firstItem, items: last.index, marks, last }
    if (isInStream && last.at - at > REMEMBERED_BYTES) this.remembered.set(at, children)
    return children
  }

  private take(parent: Field | undefined, cursor: Cursor): Field {
    const { position, index, bit } = cursor
    const shape = this.outline.shapes[cursor.shape]!
    const own = { at: cursor.at }
    const where = shape.place ? this.number(own) : bit + (shape.gap ?? 0)
    const source = shape.place === 'content' ? where : (parent?.source ?? 0)
    const start = shape.place === 'content' ? 0 : where
    return { shape, parent, position, index, source, start, end: start + this.skip(cursor, 1), at: own.at }
  }
}

/** Its bits count from the start of the parent. */
function cursorAt(at: number): Cursor {
  return { position: 0, index: 0, bit: 0, at, shape: 0, left: 0 }
}

export function isSame(a: Field | undefined, b: Field | undefined): boolean {
  return a === b || (!!a && !!b && a.position === b.position && isSame(a.parent, b.parent))
}

/** The fields from the root down to this one. */
export function lineageOf(field: Field): Field[] {
  return field.parent ? [...lineageOf(field.parent), field] : [field]
}
