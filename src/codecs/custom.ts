import type { BitCursor } from '../bits/cursor.js'
import { demand, demandInteger, fail, isFault } from '../bits/fault.js'
import type { WriteCursor } from '../bits/writer.js'
import { BitReader } from '../runtime/bit-reader.js'
import { BitWriter } from '../runtime/bit-writer.js'
import type { Codec } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { lookBack } from '../runtime/look-back.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { demandType, knownOptions } from '../runtime/options.js'
import { fixedExtent, repetition } from '../schema/extent.js'
import type { CustomNode } from '../schema/node.js'

/** A hand-written codec. Its functions must be pure: after a failure they run again, to find its place. */
export interface CustomDefinition<T> {
  /** Writes one value. */
  readonly write: (writer: BitWriter, value: T) => void
  /** Reads exactly the bits that `write` wrote. */
  readonly read: (reader: BitReader) => T
  /** Stands for the layout in descriptions and fingerprints, which cannot see into functions. Default: `'custom'`. */
  readonly name?: string | undefined
  /** Default: 0. A value that takes fewer bits is `invalid_value`. */
  readonly minBits?: number | undefined
  /** Default: `Infinity`. A value that takes more bits is `invalid_value`. */
  readonly maxBits?: number | undefined
  /** If it rounds: how far each number in a value may arrive from what was sent. `checkLaws` allows that much. */
  readonly maxError?: number | undefined
  /** Values for property tests to use, besides those that they get by decoding random bytes. */
  readonly examples?: readonly NoInfer<T>[] | undefined
  /**
   * For `interpolator` and playbacks: the value that lies `share` of the way, 0 to 1, from one value to another.
   * It must change neither. Default: the earlier value is held.
   */
  readonly blend?: ((from: NoInfer<T>, to: NoInfer<T>, share: number) => NoInfer<T>) | undefined
  /**
   * For `bitloom/json`: a codec whose JSON the values have, such as `f32`, or two functions. The codec's bits do not
   * matter. Default: plain data is shown as it is, and any other value as the bytes that `write` gives.
   */
  readonly json?: Codec<NoInfer<T>> | CustomJson<NoInfer<T>> | undefined
}

/** A custom codec's own JSON form. The functions must be pure. Refuse bad input with `failWith`. */
export interface CustomJson<T> {
  /** Gives data that `JSON.stringify` writes without loss. */
  readonly to: (value: T, parts: JsonParts) => unknown
  /** Gives a value that writes the same bits as the one that `to` got. The JSON may have been edited. */
  readonly from: (json: unknown, parts: JsonParts) => T
}

/** Converts the parts of a custom codec's value with their own codecs. A `key` is added to the path of an issue. */
export interface JsonParts {
  /** Like `toJson`, under the version and the contexts in force. */
  readonly toJson: <P>(codec: Codec<P>, value: NoInfer<P>, key?: string | number) => unknown
  /** Like `fromJson`, but it gives the value itself. An issue ends the whole conversion. */
  readonly fromJson: <P>(codec: Codec<P>, json: unknown, key?: string | number) => P
}

/**
 * A codec from a `read` and a `write` function. Refuse bad input with the cursor's `fail`; any other
 * exception becomes `invalid_value`.
 *
 * @example
 * const percent = custom<number>({
 *   minBits: 7,
 *   maxBits: 7,
 *   write: (writer, value) => writer.writeBits(Math.round(value * 100), 7),
 *   read: (reader) => reader.readBits(7) / 100,
 * })
 */
export function custom<T>(definition: CustomDefinition<T>): Codec<T> {
  const {
    read,
    write,
    name = 'custom',
    minBits = 0,
    maxBits = Infinity,
    maxError = 0,
    examples = [],
    blend,
    json,
  } = knownOptions(definition, 'custom', [
    'read',
    'write',
    'name',
    'minBits',
    'maxBits',
    'maxError',
    'examples',
    'blend',
    'json',
  ])
  demand(
    typeof read === 'function' && typeof write === 'function',
    'custom',
    'give a read and a write function',
  )
  demand(blend === undefined || typeof blend === 'function', 'custom', 'blend must be a function')
  demandType('custom', 'name', name, 'string')
  demand(Array.isArray(examples), 'custom', 'examples must be an array')
  demand(maxError >= 0, 'custom', 'maxError must be at least 0')
  demandInteger('custom', 'minBits', minBits, 0)
  if (maxBits !== Infinity) demandInteger('custom', 'maxBits', maxBits, minBits)
  const form = json && (hasFunctions(json) ? json : nodeOf(json, 'custom', 'json, without to and from,'))
  const functions = { read, write, blend, json: form } as unknown as Pick<
    CustomNode,
    'read' | 'write' | 'blend' | 'json'
  >
  return makeCodec(
    runBy(CUSTOM, { kind: 'custom', name, minBits, maxBits, maxError, examples, ...functions }),
  )
}

function hasFunctions<T>(json: Codec<T> | Partial<CustomJson<T>>): json is CustomJson<T> {
  return (
    typeof (json as CustomJson<T>).to === 'function' && typeof (json as CustomJson<T>).from === 'function'
  )
}

const CUSTOM: Engine<CustomNode> = {
  measure: ({ minBits, maxBits }) => repetition(fixedExtent(1, false), minBits, maxBits),
  writer: (node) => (writer, value) => {
    const { position, restLimit } = writer
    node.write(asPublic(writer, BitWriter), value)
    checkSize(node, writer.position - position)
    // It may write with a `'rest'` codec, and yet read the same bytes by a length of its own.
    if (writer.restLimit !== restLimit && !readsRest(node, writer, position)) writer.restLimit = restLimit
  },
  reader: (node) => (reader) => {
    const { position } = reader
    const value = node.read(asPublic(reader, BitReader))
    checkSize(node, reader.position - position)
    return value
  },
}

/**
 * Adds the public methods to a pooled cursor when a custom codec first uses it, so that bundles without `custom` need
 * not hold them.
 */
function asPublic<C extends BitCursor>(cursor: C, { prototype }: { readonly prototype: NoInfer<C> }): C {
  return 'align' in cursor ? cursor : Object.setPrototypeOf(cursor, prototype)
}

/** Compiled code and markers rely on the bounds, so a wrong claim must not get through. */
function checkSize({ name, minBits, maxBits }: CustomNode, bits: number): void {
  if (bits >= minBits && bits <= maxBits) return
  fail('invalid_value', `${name} took ${bits} bits, but declares ${minBits} to ${maxBits}`)
}

function readsRest({ read }: CustomNode, writer: WriteCursor, start: number): boolean {
  return lookBack(writer, start, (reader) => {
    try {
      read(asPublic(reader, BitReader))
    } catch (thrown) {
      // A codec that is only ever written need not be able to read. But if a nested read failed, the cause may be that
      // a `'rest'` codec swallowed what follows it.
      if (isFault(thrown) && thrown.bitOffset !== undefined) return true
    }
    return reader.restLimit > 0
  })
}
