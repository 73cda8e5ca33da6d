import { checkRest } from '../../bits/limits.js'
import { putZeros } from '../../bits/writer.js'
import { padding } from '../../codecs/fillers.js'
import type { ByteSink } from '../../compiler/byte-sink.js'
import { emitLoop } from '../../compiler/flow.js'
import { and, constant, member, method, mul, sub, type Expression } from '../../compiler/form.js'
import { runBy } from '../../runtime/engines.js'
import { frameEngine } from '../../runtime/frames.js'
import { hidesChildren, nodesIn } from '../../schema/children.js'
import { fixedExtent, sequence } from '../../schema/extent.js'
import type { SnapshotFieldNode } from '../../schema/frames.js'
import { extentOf, fixedBitsOf, padded } from '../../schema/measure.js'
import type { Node, PlainField } from '../../schema/node.js'
import { isVisible, OWNER, STRANGER, TEAMMATE } from './audience.js'
import { wordsFor, type LayoutField, type UpdateLayout } from './layout.js'

interface SizedNode extends SnapshotFieldNode {
  /**
   * Set if `bind` could choose a `'rest'` length inside the field: the most bits that can follow the field in an
   * update.
   */
  readonly followingBits: number | undefined
}

/** What can fill up an update's last byte. */
const MAX_PADDING_BITS = 7

/** A field's size in a snapshot, or `undefined` if it is behind a word that holds its size. */
export function snapshotBitsOf({ node }: PlainField): number | undefined {
  return mayChooseRest(node) ? undefined : fixedBitsOf(node)
}

/** A field as a snapshot has it: filled up to whole words, and behind a word for its size if that varies. */
export function inWords(field: LayoutField, { fields }: UpdateLayout): PlainField[] {
  const { key, node: child } = field
  const bits = snapshotBitsOf(field)
  if (bits !== undefined)
    return [field, { key, node: padding(wordsFor(bits) * 32 - bits).node, presence: 'filler' }]
  const isFollowed = fields.some((other) => canFollow(other, field))
  const followingBits = mayChooseRest(child) ? (isFollowed ? Infinity : MAX_PADDING_BITS) : undefined
  return [{ ...field, node: runBy(SIZED, { kind: 'frame', frame: 'snapshotField', child, followingBits }) }]
}

/** `component` has checked the place of every other `'rest'`. */
function mayChooseRest(node: Node): boolean {
  return nodesIn(node, (part) => !hidesChildren(part)).some(
    (part) => part.kind === 'custom' || hidesChildren(part),
  )
}

function canFollow(later: LayoutField, field: LayoutField): boolean {
  const sharesRecipient = [OWNER | TEAMMATE, STRANGER].some(
    (audience) => isVisible(later, audience) && isVisible(field, audience),
  )
  return later.index > field.index && sharesRecipient && extentOf(later.node).maxBits > 0
}

const SIZED = /* @__PURE__ */ frameEngine<SizedNode>(
  ({ child }) => sequence(fixedExtent(32), padded(child, 32)),
  ({ followingBits }) => ({
    write(writer, value, writeChild) {
      writer.put(0, 32)
      const start = (writer.origin = writer.position)
      writer.restLimit = 0
      writeChild(writer, value)
      if (followingBits !== undefined) checkRest(writer, writer.position + followingBits)
      writer.view!.setUint32(start / 8 - 4, writer.position - start, true)
      putZeros(writer, writer.gapTo(32))
    },
    read: neverRead,
  }),
  { inlines: ({ followingBits }) => followingBits === undefined, write: emitSized, read: neverRead },
)

function emitSized(sink: ByteSink, { child }: SizedNode, value: Expression): void {
  const { code } = sink
  sink.put(0, 32)
  sink.flush()
  const start = code.define('start', 'at')
  if (!sink.ambient) code.assign(member('cursor', 'origin'), mul(start, 8))
  sink.emit(child, value)
  sink.flush()
  sink.need(and(sub(0, sink.position), 31))
  code.run(method('view', 'setUint32', sub(start, 4), sub(sink.position, mul(start, 8)), constant(true)))
  code.assign('at', sink.close())
  sink.phase = 0
  sink.seek(mul('at', 8))
  const { checked } = sink
  sink.checked = true
  emitLoop(sink, and('at', 3), () => sink.put(0, 8))
  sink.checked = checked
}

function neverRead(): never {
  throw new TypeError('a snapshot is copied, never decoded')
}
