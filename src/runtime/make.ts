import { READING, under, WRITING } from '../bits/ambient.js'
import { demand, show } from '../bits/fault.js'
import { callOf } from '../schema/frames.js'
import type { Node, PlainField } from '../schema/node.js'
import type { AnyCodec, Codec, FillerCodec, OptionalCodec, Wrapped } from './codec.js'
import { engines, shareEngines } from './engines.js'
import { decoders, encoders } from './entries.js'
import { withOptions } from './with-options.js'

/** Wraps a node as a codec. `extras` become properties of it. Nothing checks that `T` is the node's type. */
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
    ...extras,
  }
  return Object.freeze(codec) as Codec<T> & Extras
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

/** Whether the codec, as a struct's field, is required, optional or a filler. */
export function presenceOf(codec: AnyCodec): PlainField['presence'] {
  return (codec as { presence?: PlainField['presence'] }).presence ?? 'required'
}

/** A codec for `node`, which has the same value as `inner`. It is optional or a filler if `inner` is. */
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
