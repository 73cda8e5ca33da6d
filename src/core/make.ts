import type { BitCursor } from '../bits/cursor.js'
import { demand, show, toIssue } from '../bits/fault.js'
import { CodecError } from '../bits/issue.js'
import type { BitReader } from '../bits/reader.js'
import { backendOf, type Backend } from './backend.js'
import type { AnyCodec, Codec, Wrapped } from './codec.js'
import { compiler, warming } from './compiler/index.js'
import { decoders, encoders } from './entries.js'
import { fixedBitsOf } from './extent.js'
import { attempt, Job } from './job.js'
import type { Node, PlainField, Step } from './node.js'

/** Wraps a node as a codec. `extras` become properties of it. The type is the caller's word. */
export function makeCodec<T, Extras extends object = object>(node: Node, extras?: Extras): Codec<T> & Extras {
  const { encode, tryEncode, encodeInto } = encoders<T>(node)
  const { decode, decodeOrThrow, decodePrefix } = decoders<T>(node)
  const codec: Codec<T> = {
    encode,
    tryEncode,
    encodeInto,
    decode,
    decodeOrThrow,
    decodePrefix,
    pipe: (...operators: ((input: never) => unknown)[]) =>
      operators.reduce<unknown>((input, operator) => operator(input as never), codec),
    node,
    writeTo: inSequence((backend) => backend.writerOf(node)),
    readFrom: inSequence((backend) => backend.readerOf(node)) as (reader: BitReader) => T,
    fixedBits: () => fixedBitsOf(node),
    ...extras,
  }
  return Object.freeze(codec) as Codec<T> & Extras
}

/** Runs a codec on a public reader or writer, from the outside or from within a custom codec. */
function inSequence<C extends BitCursor>(stepOf: (backend: Backend) => Step<C>): Step<C> {
  // The codec may have been built for one call, so it has to earn its compilation.
  const job = new Job<C, unknown, unknown>((backend) =>
    backend === compiler ? (cursor, value) => stepOf(warming)(cursor, value) : stepOf(backend),
  )
  return (cursor, value) => {
    if (cursor.backend) return attempt(stepOf(backendOf(cursor)), cursor, value, backendOf(cursor))
    cursor.emptyItems = 0
    try {
      return job.run(cursor, value)
    } catch (thrown) {
      throw new CodecError(toIssue(thrown, cursor.start))
    }
  }
}

/** A codec's node. Refuses anything else, naming the function and the argument. */
export function nodeOf(codec: AnyCodec, caller: string, name = 'the argument'): Node {
  const node = (codec as Partial<Codec<unknown>> | undefined)?.node
  if (node?.kind === undefined) {
    const hint = typeof codec === 'function' ? ' (is a call missing?)' : ''
    demand(false, caller, `${name} must be a codec, got ${show(codec)}${hint}`)
  }
  return node
}

/** How a codec shows in the value of a struct that has it as a field. */
export function presenceOf(codec: AnyCodec): PlainField['presence'] {
  return (codec as { presence?: PlainField['presence'] }).presence ?? 'required'
}

/** A codec for `node`, which has the same value as `inner` and so shows in a struct as `inner` does. */
export function wrapCodec<C extends AnyCodec>(inner: C, node: Node): Wrapped<C> {
  const presence = presenceOf(inner)
  return makeCodec(node, presence === 'required' ? {} : { presence }) as AnyCodec as Wrapped<C>
}
