import { fail } from '../../bits/fault.js'
import { CodecError } from '../../bits/issue.js'
import { u8, varuint } from '../../codecs/integers.js'
import { array } from '../../combinators/array.js'
import type { BitString } from '../../runtime/aside.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import { BitWriter } from '../../runtime/bit-writer.js'
import { delta, type Delta } from '../delta/delta.js'
import type { StoredCodec } from './catalog.js'
import { readValue, writeValue } from './entities.js'

// A replay stores a change as a delta of the value's bytes. A delta of the value could be applied only with the codec
// that made it, and a replay must still open after its field is removed or migrated.

/** Up to this size, each byte gets a flag. A longer value gets a list of edits. */
const MAX_SHORT_BYTES = 16

let deltas: { readonly byte: Delta<number>; readonly list: Delta<number[]> } | undefined

function byteDeltas(): NonNullable<typeof deltas> {
  return (deltas ??= { byte: delta(u8), list: delta(array(u8)) })
}

export function writeChange(
  writer: BitWriter,
  field: StoredCodec,
  before: BitString,
  after: BitString,
): void {
  const { byte, list } = byteDeltas()
  if (before.bytes.length <= MAX_SHORT_BYTES) {
    if (field.fixedBits === 0) writer.writeBool(before.bits === after.bits)
    if (before.bits !== after.bits) return writeValue(writer, field, after)
    return before.bytes.forEach((old, at) => byte.write(writer, old, after.bytes[at]!))
  }
  const edits = new BitWriter()
  list.write(edits, Array.from(before.bytes), Array.from(after.bytes))
  const isShorter = edits.blockOffset < after.bits
  writer.writeBool(isShorter)
  if (!isShorter) return writeValue(writer, field, after)
  if (field.fixedBits === 0) writer.write(varuint, after.bits)
  writeValue(
    writer,
    { ...field, fixedBits: edits.blockOffset },
    { bytes: edits.toBytes(), bits: edits.blockOffset },
  )
}

export function readChange(reader: BitReader, field: StoredCodec, before: BitString): BitString {
  const { byte, list } = byteDeltas()
  const isShort = before.bytes.length <= MAX_SHORT_BYTES
  const isDelta = (isShort && field.fixedBits > 0) || reader.readBool()
  if (!isDelta) return readValue(reader, field)
  if (isShort) return { bits: before.bits, bytes: before.bytes.map((old) => patched(byte, reader, old)) }
  const bits = field.fixedBits || reader.read(varuint)
  const bytes = Uint8Array.from(patched(list, reader, Array.from(before.bytes)))
  if (bytes.length !== Math.ceil(bits / 8)) fail('wrong_length', `a change does not give ${bits} bits`)
  return { bytes, bits }
}

function patched<T>({ read }: Delta<T>, reader: BitReader, baseline: T): T {
  const result = read(reader, baseline)
  if (result._tag === 'Left') throw new CodecError(result.left)
  return result.right
}
