import { boundValue, withBinding, type Ambient } from '../bits/ambient.js'
import { runUnder, type BitCursor } from '../bits/cursor.js'
import { demand, show } from '../bits/fault.js'
import type { AnyCodec, Codec, Infer, Wrapped } from '../runtime/codec.js'
import { runBy, type Engine } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { lookBack } from '../runtime/look-back.js'
import { makeCodec, nodeOf, wrapCodec } from '../runtime/make.js'
import { demandType, knownOptions, noOptions } from '../runtime/options.js'
import { backendOf } from '../runtime/warming.js'
import { isPrimitive, nodeIn, remembered, type ContextKey, type Provided } from '../schema/contexts.js'
import { UNKNOWN_EXTENT } from '../schema/extent.js'
import type { ProvideNode } from '../schema/frames.js'
import { measureChild } from '../schema/measure.js'
import type { ContextualNode } from '../schema/node.js'

/** A value that a codec hands down to all that is inside it, such as a flag from a file's header. */
export interface Context<in out T> {
  /** Stands for it in errors, descriptions and fingerprints. */
  readonly name: string
  /** The value where none is provided, if there is one. */
  readonly fallback?: { readonly value: T } | undefined
  /** Never set. It exists so that the type checker tells contexts of different types apart. */
  readonly accepts?: (value: T) => void
}

/**
 * A new context. Where nothing provides it and it has no `default`, using it is `invalid_value`.
 *
 * @example const wide = context<boolean>('wide')
 */
export function context<T>(name: string, options: { readonly default?: T } = {}): Context<T> {
  demandType('context', 'the name', name, 'string')
  const hasDefault = 'default' in knownOptions(options, 'context', ['default'])
  return Object.freeze({ name, fallback: hasDefault ? { value: options.default as T } : undefined })
}

/**
 * A codec that is chosen by the value of a context. `choose` must be pure. Its result is remembered for each
 * primitive value and for the default, and for an object for as long as that is provided.
 *
 * @example const real = withContext(wide, (isWide) => (isWide ? f64 : f32))
 */
export function withContext<T, C extends AnyCodec>(
  key: Context<T>,
  choose: (value: T) => C,
): Codec<Infer<C>> {
  noOptions('withContext', arguments[2])
  checkContext(key, 'withContext')
  demand(typeof choose === 'function', 'withContext', "give a function from the context's value to a codec")
  return makeCodec(contextualNode(key, (value) => nodeOf(choose(value as T), 'withContext', 'the result')))
}

/** A cache, by codec and then by context, because `bind` calls `provide` again for every message. */
const provided = /* @__PURE__ */ new WeakMap<object, WeakMap<object, Map<unknown, unknown>>>()

/**
 * Gives a context a value for all of a codec, at any depth, through pointers and transforms. It adds no bits.
 *
 * @example const File = Header.pipe(bind('body', ({ version }) => provide(Body, wide, version >= 5)))
 */
export function provide<C extends AnyCodec, T>(codec: C, key: Context<T>, value: NoInfer<T>): Wrapped<C> {
  noOptions('provide', arguments[3])
  const child = nodeOf(codec, 'provide')
  checkContext(key, 'provide')
  const make = (): Wrapped<C> =>
    wrapCodec(codec, runBy(PROVIDE, { kind: 'frame', frame: 'provide', child, context: key, value }))
  if (!isPrimitive(value)) return make()
  const byContext = provided.get(codec) ?? provided.set(codec, new WeakMap()).get(codec)!
  return remembered(byContext.get(key) ?? byContext.set(key, new Map()).get(key)!, value, make) as Wrapped<C>
}

function checkContext(key: ContextKey, caller: string): void {
  demand(
    typeof key === 'object' && typeof key?.name === 'string',
    caller,
    `expected a context, got ${show(key)}`,
  )
}

const PROVIDE = /* @__PURE__ */ frameEngine<ProvideNode>(measureChild, ({ context, value: given }) => {
  const inside = ({ ambient }: BitCursor): Ambient =>
    withBinding(ambient, context, { value: given } satisfies Provided)
  return {
    write: (writer, value, writeChild) => runUnder(writer, inside(writer), writeChild, value),
    read: (reader, readChild) => runUnder(reader, inside(reader), readChild),
  }
})

/** @internal */
export function contextualNode(
  context: ContextKey,
  choose: ContextualNode['choose'],
  next?: ContextualNode['next'],
): ContextualNode {
  return runBy(CONTEXTUAL, { kind: 'contextual', context, choose, chosen: new Map(), ...(next && { next }) })
}

const CONTEXTUAL: Engine<ContextualNode> = {
  measure: () => UNKNOWN_EXTENT,
  writer: (node) => (writer, value) => {
    const { position } = writer
    const chosen = nodeIn(node, writer.ambient)
    const backend = backendOf(writer)
    backend.writerOf(chosen)(writer, value)
    // `next` must get the item as a reader will decode it.
    if (node.next)
      advance(
        node,
        writer,
        chosen.extent.exact ? value : lookBack(writer, position, backend.readerOf(chosen)),
      )
  },
  reader: (node) => (reader) => {
    const value = backendOf(reader).readerOf(nodeIn(node, reader.ambient))(reader)
    if (node.next) advance(node, reader, value)
    return value
  },
}

function advance({ context, next }: ContextualNode, { ambient }: BitCursor, item: unknown): void {
  const state = boundValue(ambient, context) as Provided
  state.value = next!(state.value, item)
  state.chosen = undefined
}
