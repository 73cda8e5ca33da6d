import { padding } from '../../codecs/fillers.js'
import { writeBlock } from '../../combinators/block.js'
import type { Output } from '../../core/compiler/output.js'
import { FRAME } from '../../core/engines.js'
import { fixedBitsOf, UNKNOWN_EXTENT } from '../../core/extent.js'
import type { FrameNode, Node, PlainField } from '../../core/node.js'
import { wordsFor } from './layout.js'

/** A field as a snapshot has it: filled up to whole words, and behind a word for its size if that varies. */
export function inWords(field: PlainField): PlainField[] {
  const bits = fixedBitsOf(field.node)
  if (bits === undefined) return [{ ...field, node: sized(field.node) }]
  return [field, { key: field.key, node: padding(wordsFor(bits) * 32 - bits).node, presence: 'filler' }]
}

function sized(child: Node): FrameNode {
  return {
    kind: 'frame',
    engine: { ...FRAME, emitters: { write: emitSized, read: neverRead } },
    description: { type: 'snapshotField' },
    child,
    extent: ({ maxBits }) => ({
      ...UNKNOWN_EXTENT,
      maxBits: 32 + Math.ceil(maxBits / 32) * 32,
      wholeBytes: true,
    }),
    write(writer, value, writeChild) {
      const start = writer.position
      writer.put(0, 32)
      const bits = writeBlock(writer, value, writeChild, 1)
      writer.putZeros(writer.gapTo(32))
      writer.view!.setUint32(start / 8, bits, true)
    },
    read: neverRead,
  }
}

/** It may store one word past the field's end. */
function emitSized(out: Output, { child }: FrameNode, value: string): void {
  const { source } = out
  out.put('0', 32)
  out.flush()
  const start = source.define('start', 'at')
  if (!out.variant.standalone) source.add(`cursor.origin = ${start} * 8`)
  out.emit(child, value)
  out.flush()
  out.need(32)
  const bits = source.define('bits', `${out.position} - ${start} * 8`)
  source.add(`view.setUint32(${start} - 4, ${bits}, true); view.setInt32(at, carry & (1 << held) - 1, true)`)
  source.add(`at = ${start} + (${bits} + 31 >>> 5) * 4; held = carry = 0`)
  out.phase = 0
}

function neverRead(): never {
  throw new TypeError('a snapshot is copied, never decoded')
}
