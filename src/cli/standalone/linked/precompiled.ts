import { Ambient, READING, WRITING } from '../../../bits/ambient.js'
import type { BitCursor } from '../../../bits/cursor.js'
import type { CodecOptions } from '../../../bits/options.js'
import type { Backend, Step } from '../../../runtime/backend.js'
import type { Codec } from '../../../runtime/codec.js'
import type { ReadWhole, WriteInPlace, WriteToScratch } from '../../../runtime/direct.js'
import { engines } from '../../../runtime/engines.js'
import { decoders, encoders } from '../../../runtime/entries.js'
import { buildReader, buildWriter } from '../../../runtime/interpreter/index.js'
import { planOf } from '../../../runtime/plan.js'
import type { Node } from '../../../schema/node.js'

// This runs in a standalone module, where it takes the compiler's place: it looks functions up instead of making them.

export type StandaloneCodec<T> = Pick<Codec<T>, 'encode' | 'encodeInto' | 'decode' | 'decodeOrThrow'>

/** The bits of a variant's index. */
export const ALIGNED = 1
export const HAS_VIEW = 2
export const BIG_ENDIAN = 4

/** A node's compiled functions, by the index of their variant. */
type Variants = Readonly<Record<number, Step<BitCursor>>>

export interface DirectFunctions {
  readonly toScratch?: WriteToScratch
  readonly byView?: WriteInPlace
  readonly byBytes?: WriteInPlace
  readonly read?: ReadWhole
}

// Kept apart from the nodes, because the runtime may make changed copies of those.
const variantsOf = /* @__PURE__ */ new WeakMap<Node, readonly [write: Variants, read: Variants]>()
const directOf = /* @__PURE__ */ new WeakMap<Ambient, DirectFunctions>()

export function withVariants(node: Node, write: Variants, read: Variants): Node {
  variantsOf.set(node, [write, read])
  return node
}

export function standaloneCodec(
  node: Node,
  options: CodecOptions,
  direct: DirectFunctions,
): StandaloneCodec<unknown> {
  const writing = new Ambient(WRITING, options)
  const reading = new Ambient(READING, options)
  directOf.set(writing, direct).set(reading, direct)
  const { encode, encodeInto } = encoders(node, writing)
  const { decode, decodeOrThrow } = decoders(node, reading)
  return Object.freeze({ encode, encodeInto, decode, decodeOrThrow })
}

/** Stands in for `compiler`. */
export const precompiled: Backend = {
  engines,
  writerOf: (node) =>
    (planOf(node).compiledWrite ??= byVariant(variantsOf.get(node)?.[0], () =>
      buildWriter(node, precompiled),
    )),
  readerOf: (node) =>
    (planOf(node).compiledRead ??= byVariant(variantsOf.get(node)?.[1], () =>
      buildReader(node, precompiled),
    )),
}

/** A function that assumes less also serves where more holds. The interpreter's step serves where none does. */
function byVariant<C extends BitCursor>(variants: Variants | undefined, build: () => Step<C>): Step<C> {
  if (!variants) return build()
  let built: Step<C> | undefined
  return (cursor, value) => {
    const order = cursor.ambient.bigEndian ? BIG_ENDIAN : 0
    const aligned = ((cursor.position | cursor.origin) & 7) === 0 ? ALIGNED : 0
    const step =
      variants[order | aligned | (cursor.view ? HAS_VIEW : 0)] ?? variants[order] ?? (built ??= build())
    return step(cursor, value)
  }
}

/** Stands in for `directWriting`. */
export function directWriter(_node: Node, ambient: Ambient, _host: unknown, target: unknown): unknown {
  return directOf.get(ambient)?.[target === true ? 'byView' : target ? 'toScratch' : 'byBytes']
}

/** Stands in for `directReading`. */
export function directReader(_node: Node, ambient: Ambient): unknown {
  return directOf.get(ambient)?.read
}

/** Stands in for `tryEvaluating`: compiled functions are to be had, whatever the host allows. */
export function always(): boolean {
  return true
}
