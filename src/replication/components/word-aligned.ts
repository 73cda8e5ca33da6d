import { putZeros } from '../../bits/writer.js'
import { padding } from '../../codecs/fillers.js'
import { writeBlock } from '../../combinators/block.js'
import type { ByteSink } from '../../compiler/byte-sink.js'
import { add, and, constant, member, method, mul, shl, shr, sub, type Expression } from '../../compiler/form.js'
import { runBy } from '../../runtime/engines.js'
import { frameEngine } from '../../runtime/frames.js'
import { fixedExtent, sequence } from '../../schema/extent.js'
import type { SnapshotFieldNode } from '../../schema/frames.js'
import { fixedBitsOf, padded } from '../../schema/measure.js'
import type { Node, PlainField } from '../../schema/node.js'
import { wordsFor } from './layout.js'

/** A field as a snapshot has it: filled up to whole words, and behind a word for its size if that varies. */
export function inWords(field: PlainField): PlainField[] {
  const bits = fixedBitsOf(field.node)
  if (bits === undefined) return [{ ...field, node: sized(field.node) }]
  return [field, { key: field.key, node: padding(wordsFor(bits) * 32 - bits).node, presence: 'filler' }]
}

function sized(child: Node): Node {
  return runBy(SNAPSHOT_FIELD, { kind: 'frame', frame: 'snapshotField', child })
}

const SNAPSHOT_FIELD = /* @__PURE__ */ frameEngine<SnapshotFieldNode>(
  ({ child }) => sequence(fixedExtent(32), padded(child, 32)),
  () => ({
    write(writer, value, writeChild) {
      const start = writer.position
      writer.put(0, 32)
      const bits = writeBlock(writer, value, writeChild, 1)
      putZeros(writer, writer.gapTo(32))
      writer.view!.setUint32(start / 8, bits, true)
    },
    read: neverRead,
  }),
  { write: emitSized, read: neverRead },
)

/** It may store one word past the field's end. */
function emitSized(sink: ByteSink, { child }: SnapshotFieldNode, value: Expression): void {
  const { code } = sink
  sink.put(0, 32)
  sink.flush()
  const start = code.define('start', 'at')
  if (!sink.ambient) code.assign(member('cursor', 'origin'), mul(start, 8))
  sink.emit(child, value)
  sink.flush()
  sink.need(32)
  const bits = code.define('bits', sub(sink.position, mul(start, 8)))
  code.run(method('view', 'setUint32', sub(start, 4), bits, constant(true)))
  code.run(method('view', 'setInt32', 'at', and('carry', sub(shl(1, 'held'), 1)), constant(true)))
  code.assign('at', add(start, mul(shr(add(bits, 31), 5), 4)))
  code.assign('held', 0)
  code.assign('carry', 0)
  sink.phase = 0
}

function neverRead(): never {
  throw new TypeError('a snapshot is copied, never decoded')
}
