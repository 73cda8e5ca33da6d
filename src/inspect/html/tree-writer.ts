import { endOf, isInLine, isWhereReadingStopped, type Trace } from '../model.js'
import { draft } from '../recorder.js'
import { typeName } from '../type-name.js'
import { ByteList } from './byte-list.js'
import { ChildList } from './child-list.js'
import { END, type PageData, type Shape } from './format.js'
import type { PageField, WrittenItems } from './page-field.js'
import { Readings } from './readings.js'
import { childrenToShow } from './regroup.js'
import { Trie } from './trie.js'

/** Children in a shape cost nothing for each field, but their combinations may be endless. So both are limited. */
const MAX_SHAPES_WITH_CHILDREN = 2048
const MAX_CHILDREN_IN_SHAPE = 64

/** Where a child is, as seen from its parent. */
export interface Place {
  /** The payload, or the content around it. */
  readonly bytes: Uint8Array
  /** The length of the parent's path. */
  readonly depth: number
  /** The end of the child before. */
  position: number
  /** The index that the next item has. */
  index: number
}

/** Turns fields into shapes and a stream. */
export class TreeWriter {
  private readonly shapes: Shape[] = []
  private readonly shapeIndexes = new Trie<number>()
  private shapesWithChildren = 0
  private readonly readings = new Readings()
  private readonly stream = new ByteList()
  private readonly spareList = new ChildList()
  private readonly bytes = new ByteList()
  private readonly sizes: number[] = []
  private readonly stops: Record<number, number> = {}

  constructor(payload: Uint8Array) {
    this.addBytes(payload)
  }

  finish({ bytes, root, issue }: Trace): PageData {
    const shape = this.write(root, { bytes, depth: root.path.length, position: 0, index: -1 })
    const { shapes, sizes, stops } = this
    if (issue) stops[0] = issue.bitOffset
    const outline = { shapes, readings: this.readings.all, root: shape, sizes, stops }
    return { outline, stream: this.stream.view(), bytes: this.bytes.view() }
  }

  /** Writes an item ahead of its list, so that it need not be kept. Gives its shape if that says all about it. */
  writeItem(item: PageField, place: Place, items: WrittenItems): number | undefined {
    const { stream } = this
    const start = stream.length
    const shape = this.write(item, place)
    const isAllInShape = stream.length === start
    items.list.add(shape, stream, start, stream.length)
    items.count++
    items.hasTargets ||= this.shapes[shape]!.hasTargets === true
    stream.length = start
    return isAllInShape ? shape : undefined
  }

  /** Adds a field's part to the stream, moves `place` past it, and gives the index of its shape. */
  private write(field: PageField, place: Place): number {
    const { stream } = this
    const { bitOffset, path, inner, mirroredFrom } = field
    const bytes = field.bytes ?? place.bytes
    if (field.bytes) stream.pushNumber(this.addBytes(field.bytes, stopIn(field)))
    else if (field.elsewhere) stream.pushNumber(bitOffset)
    const children =
      inner?.node.kind === 'typedArray' ? this.withElements(field, bytes) : childrenToShow(field)
    const recipe = this.readings.recipeFor(
      children === field.children ? field : { ...field, children },
      bytes,
    )
    if (recipe?.stored !== undefined) {
      const text = new TextEncoder().encode(recipe.stored)
      stream.pushNumber(text.length)
      stream.append(text)
    }

    const inside: Place = { bytes, depth: path.length, position: bitOffset, index: 0 }
    const starts = [stream.length]
    const childShapes: number[] = []
    let hasTargets = false
    for (const child of children) {
      const shape = child.written ? skipWritten(child, inside) : this.write(child, inside)
      hasTargets ||= (child.elsewhere ?? (child.written ?? this.shapes[shape]!).hasTargets) === true
      childShapes.push(shape)
      starts.push(stream.length)
    }

    const isItem = path.length === place.depth + 1 && path[place.depth] === place.index && !field.foldedItems
    const type = innerType(field)
    const shape = {
      label: isItem ? undefined : field.label,
      keys: isItem || path.length <= place.depth ? undefined : path.slice(place.depth),
      type,
      wrapper: type === field.type ? undefined : field.type,
      case: caseOf(field),
      place: field.bytes ? 'content' : field.elsewhere ? 'target' : undefined,
      stopped: field.stopped && (children.length === 0 ? 'here' : 'inside'),
      gap: (isInLine(field) && bitOffset - place.position) || undefined,
      tail: endOf(field) - inside.position || undefined,
      phase: mirroredFrom === undefined ? undefined : (bitOffset - mirroredFrom) % 8,
      reading: recipe?.reading,
      lead: recipe?.lead || undefined,
      trail: recipe?.trail || undefined,
      hasTargets: hasTargets || undefined,
    } satisfies Shape
    if (isItem) place.index++
    if (isInLine(field)) place.position = endOf(field)

    const variants = this.variantsOf(shape)
    if (children.length === 0) return (variants.value ??= this.shapes.push(shape) - 1)
    const listing = this.shapeListing(childShapes, shape, variants)
    if (listing !== undefined) return listing
    this.moveToStream(children, childShapes, starts)
    return (variants.at('in stream').value ??= this.shapes.push({ ...shape, children: 'in stream' }) - 1)
  }

  /** The shapes that differ from this one only in their children. What varies most comes last. */
  private variantsOf(shape: Shape): Trie<number> {
    return this.shapeIndexes
      .at(shape.place)
      .at(shape.stopped)
      .at(shape.hasTargets)
      .at(shape.phase)
      .at(shape.wrapper)
      .at(shape.type)
      .at(shape.case)
      .at(shape.reading)
      .at(shape.gap)
      .at(shape.lead)
      .at(shape.trail)
      .at(shape.label)
      .at(shape.keys?.length === 1 ? shape.keys[0] : JSON.stringify(shape.keys))
      .at(shape.tail)
  }

  /** The shape that lists these children, unless that would be one too many. */
  private shapeListing(children: number[], shape: Shape, variants: Trie<number>): number | undefined {
    if (children.length > MAX_CHILDREN_IN_SHAPE || children.includes(WRITTEN)) return undefined
    const mayAdd = this.shapesWithChildren < MAX_SHAPES_WITH_CHILDREN
    let found: Trie<number> | undefined = variants
    for (const child of children) found = mayAdd ? found?.at(child) : found?.find(child)
    if (mayAdd && found && found.value === undefined) {
      found.value = this.shapes.push({ ...shape, children }) - 1
      this.shapesWithChildren++
    }
    return found?.value
  }

  /** Puts the index of each child's shape before its part of the stream. */
  private moveToStream(children: readonly PageField[], shapes: number[], starts: number[]): void {
    const { stream, spareList } = this
    const pieces: ChildList[] = [spareList]
    spareList.clear()
    children.forEach(({ written }, index) => {
      if (written) pieces.push(written.list, new ChildList())
      else pieces.at(-1)!.add(shapes[index]!, stream, starts[index]!, starts[index + 1]!)
    })
    stream.length = starts[0]!
    for (const piece of pieces) piece.copyTo(stream)
    stream.pushNumber(END)
  }

  /** A typed array is read as one block, but its numbers are shown like any list's items. */
  private withElements(field: PageField, bytes: Uint8Array): readonly PageField[] {
    const { node, end, bigEndian, mirroredFrom, value } = field.inner!
    const numbers = value as ArrayLike<unknown> | undefined
    if (node.kind !== 'typedArray' || !numbers?.length) return childrenToShow(field)
    const { item } = node
    const start = end - numbers.length * item.bits
    const first: PageField = {
      ...draft('', [...field.path, 0], node.element, start),
      ...(mirroredFrom !== undefined && { mirroredFrom }),
      bitLength: item.bits,
      value: numbers[0],
      inner: { node: item, bigEndian, mirroredFrom, start, end: start + item.bits, value: numbers[0] },
    }
    const written = { list: new ChildList(), count: numbers.length - 1, hasTargets: false, shape: undefined }
    const shape = this.write(first, { bytes, depth: field.path.length, position: start, index: 0 })
    written.list.repeat(shape, written.count)
    const rest = { ...draft('', field.path, '', endOf(first)), bitLength: end - endOf(first), written }
    const before = field.children.filter(({ bitOffset }) => bitOffset <= start)
    return [...before, first, rest, ...childrenToShow(field).slice(before.length)]
  }

  private addBytes(bytes: Uint8Array, stop?: number): number {
    if (stop !== undefined) this.stops[this.sizes.length] = stop
    this.bytes.append(bytes)
    return this.sizes.push(bytes.length) - 1
  }
}

/** In place of a shape, for items that are already written. */
const WRITTEN = -1

function skipWritten(entry: PageField, place: Place): number {
  place.position = endOf(entry)
  place.index += entry.written!.count
  return WRITTEN
}

/** Where reading stopped in a content's own bytes, if it did. */
function stopIn(field: PageField): number | undefined {
  const next = field.children.find(({ stopped, bytes }) => stopped && !bytes)
  if (next) return stopIn(next)
  if (!field.stopped) return undefined
  return isWhereReadingStopped(field) && field.children.length > 0 ? endOf(field) : field.bitOffset
}

/** What is inside a frame such as `withLengths` says more about a field than the frame does. */
function innerType({ type, inner, children }: PageField): string {
  const isFrame = inner !== undefined && FRAMES_THAT_SAY_LITTLE.has(type)
  return isFrame && (children.length > 0 || inner.node.kind !== 'table') ? typeName(inner.node) : type
}

const FRAMES_THAT_SAY_LITTLE: ReadonlySet<string> = /* @__PURE__ */ new Set([
  ...['withLengths', 'lengthPrefixed', 'fixedSize', 'checksummed', 'addressSpace', 'atVersion', 'versioned'],
  'msbFirst',
])

/** A tag that is text, such as a PNG's `IHDR`, is what people know a case by. A fallback has it as its `code`. */
function caseOf({ case: name, switchCase, children }: PageField): string | undefined {
  if (name === undefined) return switchCase
  const tag = children.find(({ value, label }) => value === name || label === '(tag)' || label === 'code')
    ?.inner?.value
  return typeof tag === 'string' && tag !== name ? `${tag} (${name})` : name
}
