import { boundValue, withBinding } from '../bits/ambient.js'
import { carryCounts, type BitCursor } from '../bits/cursor.js'
import { demand, fail, Fault, show, toFault, within } from '../bits/fault.js'
import { isUint8Array } from '../bits/input.js'
import type { IssueCode } from '../bits/issue.js'
import { countInflated, refuseInflation } from '../bits/limits.js'
import type { ReadCursor } from '../bits/reader.js'
import { sameBytes } from '../bits/runs.js'
import type { WriteCursor } from '../bits/writer.js'
import { lengthOf, type Length } from '../codecs/sizing.js'
import { withReader, withWriter } from '../runtime/aside.js'
import type { ReadStep, WriteStep } from '../runtime/backend.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { BYTES } from '../runtime/kinds.js'
import { makeCodec, nodeOf, wrapCodec } from '../runtime/make.js'
import { checkMessageEnd, expectEnd } from '../runtime/message.js'
import { demandType, knownOptions } from '../runtime/options.js'
import { draftOf, SPACE } from '../runtime/space.js'
import { backendOf } from '../runtime/warming.js'
import { hasFreePointer } from '../schema/children.js'
import { checkObject } from '../schema/codes.js'
import type { TransformedNode } from '../schema/frames.js'
import { FIND_KEPT, withKept, type FindKept } from './kept.js'
import { nextFinding } from './passes.js'

/** A conversion of whole bytes, such as compression or encryption. Its functions must be synchronous and pure. */
export interface ByteTransform {
  /** Stands for the functions in errors, descriptions and fingerprints. */
  readonly name: string
  /** From the stored bytes to those that the codec reads. It should stop at `maxBytes`, by throwing a `RangeError`. */
  readonly decode: (bytes: Uint8Array<ArrayBuffer>, limits: { readonly maxBytes: number }) => Uint8Array
  /** From the bytes that the codec wrote to those that are stored. */
  readonly encode: (bytes: Uint8Array<ArrayBuffer>) => Uint8Array
  /** How the count of the stored bytes is known, as for `bytes`. Default: `'rest'`. */
  readonly length?: Length | Codec<bigint> | undefined
}

/** The value of {@link transformed} with `keep`. */
export interface WithStored<T> {
  /** The content. */
  value: T
  /** The bytes as they were read. They are written again for as long as they stand for `value`. */
  stored?: Uint8Array
}

/**
 * Like `transformed` without `keep`, but the value holds the stored bytes too, since compressing again rarely gives
 * the same ones.
 */
export function transformed<C extends AnyCodec>(
  codec: C,
  transform: ByteTransform & { readonly keep: true },
): Codec<WithStored<Infer<C>>>
/**
 * Content that is stored compressed, encrypted or otherwise converted. An exception from the functions is
 * `invalid_value`. All the transforms of one call may give `maxBytes` together, and more is `limit_exceeded`.
 *
 * @example
 * const Save = transformed(Level, {
 *   name: 'gzip',
 *   decode: (bytes, { maxBytes }) => gunzipSync(bytes, { maxOutputLength: maxBytes }),
 *   encode: gzipSync,
 * })
 */
export function transformed<C extends AnyCodec>(
  codec: C,
  transform: ByteTransform & { readonly keep?: false | undefined },
): Wrapped<C>
export function transformed(
  codec: AnyCodec,
  transform: ByteTransform & { readonly keep?: boolean | undefined },
): AnyCodec {
  const content = nodeOf(codec, 'transformed')
  const {
    name,
    decode,
    encode,
    length = 'rest',
    keep: keeps = false,
  } = knownOptions(transform, 'transformed', ['name', 'decode', 'encode', 'length', 'keep'])
  demandType('transformed', 'name', name, 'string')
  demandType('transformed', 'keep', keeps, 'boolean')
  demand(
    typeof decode === 'function' && typeof encode === 'function',
    'transformed',
    'give decode and encode',
  )
  demand(
    !hasFreePointer(content),
    'transformed',
    'a pointer cannot point out of it: wrap the content in addressSpace',
  )
  const node = runBy(TRANSFORMED, {
    kind: 'frame',
    frame: 'transformed',
    child: keeps ? withKept(content, 'stored', 'transformed') : content,
    stored: runBy(BYTES, {
      kind: 'bytes',
      length: lengthOf(length, Infinity, 'transformed'),
      maxLength: Infinity,
    }),
    name,
    keeps,
    decode: decode as TransformedNode['decode'],
    encode: encode as TransformedNode['encode'],
  })
  return keeps ? makeCodec(node) : wrapCodec(codec, node)
}

/** @internal The slot of the stored bytes, which a trace shows beside the content. */
export const STORED = 'stored'

const TRANSFORMED = /* @__PURE__ */ frameEngine<TransformedNode>(
  ({ stored, child }) => ({ ...stored.extent, exact: child.extent.exact }),
  (node) => ({
    write: (writer, value, writeContent) => writeTransformed(node, writer, value, writeContent),
    read: (reader, readContent) => readTransformed(node, reader, readContent),
  }),
)

/** What a pass made of the content. */
interface Result {
  readonly encode: TransformedNode['encode']
  readonly plain: Uint8Array
  readonly given: Uint8Array | undefined
  readonly stored: Uint8Array
}

function writeTransformed(
  node: TransformedNode,
  writer: WriteCursor,
  value: unknown,
  writeContent: WriteStep,
): void {
  const finding = nextFinding<Result>(writer.ambient, 'transformed')
  const given = node.keeps ? checkStored(checkObject(value).stored) : undefined
  const plain = withWriter(writer, (inner) => {
    try {
      return inside(writer, inner, () => {
        writeContent(inner, value)
        checkMessageEnd(inner)
        return inner.toBytes()
      })
    } catch (thrown) {
      // The content has no offset in the file, so the issue gets that of the stored bytes.
      throw Object.assign(toFault(thrown), { bitOffset: undefined })
    }
  })
  countInflated(writer, plain.length)
  // An enclosing frame may be writing for a second time, and compressing is the slowest step of all.
  if (!finding.value || !stillHolds(finding.value, node, plain, given)) {
    const stored = given && standsFor(node, given, plain) ? given : deflate(node, plain)
    finding.value = { encode: node.encode, plain, given, stored }
  }
  backendOf(writer).writerOf(node.stored, STORED)(writer, finding.value.stored)
}

function stillHolds(last: Result, node: TransformedNode, plain: Uint8Array, given: unknown): boolean {
  if (last.given !== given || !sameBytes(last.plain, plain)) return false
  // `bind` may build the functions anew for each pass.
  return last.encode === node.encode || standsFor(node, last.stored, plain)
}

function deflate(node: TransformedNode, plain: Uint8Array): Uint8Array {
  let result: unknown
  try {
    result = node.encode(plain.slice())
  } catch (thrown) {
    throw failureOf(node, thrown)
  }
  return checkResult(node, result)
}

function readTransformed(node: TransformedNode, reader: ReadCursor, readContent: ReadStep): unknown {
  const start = reader.position
  const stored = backendOf(reader).readerOf(node.stored, STORED)(reader) as Uint8Array
  try {
    // The function may change what it is given.
    const plain = inflate(node, node.keeps ? stored.slice() : stored, reader)
    return withReader(plain, reader, (inner) => {
      if (node.keeps) inner.ambient = withBinding(inner.ambient, FIND_KEPT, (() => stored) satisfies FindKept)
      try {
        return inside(reader, inner, () => expectEnd(readContent(inner), inner))
      } catch (thrown) {
        const fault = toFault(thrown, 0)
        const place = `at byte ${Math.floor(fault.bitOffset! / 8)} of what ${node.name} gives`
        throw Object.assign(fault, { reason: `${fault.reason} (${place})`, bitOffset: start })
      }
    })
  } catch (thrown) {
    // The block is all here, so more input would not help.
    reader.wanted = -Infinity
    throw thrown
  }
}

/** Runs the content on a cursor of its own, which is outside any address space but within the call's limits. */
function inside<R>(outer: BitCursor, inner: BitCursor, work: () => R): R {
  if (boundValue(inner.ambient, SPACE) && !draftOf(inner)?.isTrial)
    inner.ambient = withBinding(inner.ambient, SPACE, undefined)
  carryCounts(outer, inner)
  const result = work()
  carryCounts(inner, outer)
  return result
}

function inflate(node: TransformedNode, stored: Uint8Array, reader: ReadCursor): Uint8Array {
  // zlib takes no limit of 0.
  const maxBytes = Math.min(Math.max(Math.floor(reader.ambient.maxBytes - reader.inflated), 1), 2 ** 32 - 1)
  let result: unknown
  try {
    result = node.decode(stored, { maxBytes })
  } catch (thrown) {
    const { code, name } = Object(thrown) as { code?: unknown; name?: unknown }
    // Node's zlib throws this code at `maxOutputLength`.
    if (code === 'ERR_BUFFER_TOO_LARGE') refuseInflation(reader)
    throw failureOf(node, thrown, name === 'RangeError' && code === undefined ? 'limit_exceeded' : undefined)
  }
  const plain = checkResult(node, result)
  countInflated(reader, plain.length)
  return plain
}

function checkStored(given: unknown): Uint8Array | undefined {
  if (given === undefined || isUint8Array(given)) return given
  throw within(new Fault('wrong_type', `expected a Uint8Array, got ${show(given)}`), 'stored')
}

function standsFor(node: TransformedNode, stored: Uint8Array, plain: Uint8Array): boolean {
  try {
    return sameBytes(
      checkResult(node, node.decode(new Uint8Array(stored), { maxBytes: plain.length + 1 })),
      plain,
    )
  } catch {
    return false
  }
}

function checkResult({ name }: TransformedNode, result: unknown): Uint8Array {
  if (isUint8Array(result)) return result
  return fail('wrong_type', `${name} must give a Uint8Array, and at once, but gave ${show(result)}`)
}

function failureOf({ name }: TransformedNode, thrown: unknown, code?: IssueCode): Fault {
  const fault = toFault(thrown)
  return new Fault(code ?? fault.code, `${name}: ${fault.reason}`)
}
