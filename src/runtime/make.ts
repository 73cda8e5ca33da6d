import { READING, under, WRITING } from '../bits/ambient.js'
import type { BitCursor } from '../bits/cursor.js'
import { demand, show, toError } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import { callOf } from '../schema/frames.js'
import { fixedBitsOf } from '../schema/measure.js'
import type { Node, PlainField } from '../schema/node.js'
import { attempt } from './attempt.js'
import { backendOf, type Backend, type Step } from './backend.js'
import type { AnyCodec, Codec, FillerCodec, OptionalCodec, Wrapped } from './codec.js'
import { compiler, warming } from './compiled.js'
import { engines, shareEngines } from './engines.js'
import { decoders, encoders } from './entries.js'
import { Job } from './job.js'
import { checkMessageEnd } from './message.js'
import { withOptions } from './with-options.js'

/** Wraps a node as a codec. `extras` become properties of it. The type is the caller's word. */
export function makeCodec<T, Extras extends object = object>(node: Node, extras?: Extras): Codec<T> & Extras {
  const { root, options } = callOf(node)
  const { encode, tryEncode, encodeInto } = encoders<T>(root, under(WRITING, options))
  const { decode, decodeOrThrow, decodePrefix } = decoders<T>(root, under(READING, options))
  const codec: Codec<T> = {
    encode,
    tryEncode,
    encodeInto,
    decode,
    decodeOrThrow,
    decodePrefix,
    pipe: (...operators: ((input: never) => unknown)[]) =>
      operators.reduce<unknown>((input, operator) => operator(input as never), codec),
    with: (more) => wrapCodec(codec, withOptions(node, more)) as Codec<T>,
    node,
    engines,
    writeWith: inSequence((backend) => backend.writerOf(node), checkMessageEnd),
    readWith: inSequence((backend) => backend.readerOf(node)) as (reader: BitReader) => T,
    fixedBits: () => fixedBitsOf(node),
    ...extras,
  }
  return Object.freeze(codec) as Codec<T> & Extras
}

/** Runs a codec on a public reader or writer, from the outside or from within a custom codec. */
function inSequence<C extends BitCursor>(
  stepOf: (backend: Backend) => Step<C>,
  check?: (cursor: C) => void,
): Step<C> {
  const job = new Job<C, unknown, unknown>((backend) => (cursor, value) => {
    // The codec may have been built for one call, so it has to earn its compilation.
    const result = stepOf(backend === compiler ? warming : backend)(cursor, value)
    check?.(cursor)
    return result
  })
  return (cursor, value) => {
    const backend = backendOf(cursor)
    if (backend) {
      shareEngines(engines, backend.engines, 'custom')
      return attempt(stepOf(backend), cursor, value, backend)
    }
    cursor.emptyItems = cursor.restLimit = 0
    try {
      return job.run(cursor, value)
    } catch (thrown) {
      throw toError(thrown, cursor.start)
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
  shareEngines((codec as Codec<unknown>).engines, engines, caller)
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

export function optionalCodec<T>(node: Node): OptionalCodec<T> {
  return makeCodec(node, { presence: 'optional' }) as AnyCodec as OptionalCodec<T>
}

export function fillerCodec(node: Node): FillerCodec {
  return makeCodec(node, { presence: 'filler' }) as AnyCodec as FillerCodec
}
