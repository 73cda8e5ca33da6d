import { withBinding } from '../bits/ambient.js'
import { runUnder, type BitCursor } from '../bits/cursor.js'
import { demand } from '../bits/fault.js'
import type { ExtendedLengthOptions } from '../codecs/sizing.js'
import { received } from '../runtime/aside.js'
import type { AnyCodec, Codec, Infer } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { knownOptions } from '../runtime/options.js'
import type { Provided } from '../schema/contexts.js'
import { statefulItemOf, type StatefulNode } from '../schema/frames.js'
import { measureChild } from '../schema/measure.js'
import type { ContextualNode, Node } from '../schema/node.js'
import { listNode } from './array.js'
import { contextualNode } from './context.js'

/** Settings for {@link arrayWithState}. */
export interface ArrayWithStateOptions<State, T> extends ExtendedLengthOptions {
  /** Makes the state before the first item. It is called each time that the list is read or written. */
  readonly initial: () => State
  /** Gives the state after an item, which it sees as the reader will. It may change the old state and give it back. */
  readonly next: (state: State, item: T) => State
}

/**
 * A list whose items' codecs depend on the items before them, through a state such as a table of names.
 * The functions must depend on nothing else.
 *
 * @example
 * const Names = arrayWithState((seen: Set<string>) => (seen.size < 256 ? Short : Long), {
 *   initial: () => new Set<string>(),
 *   next: (seen, item) => seen.add(item.name),
 * })
 */
export function arrayWithState<State, C extends AnyCodec>(
  item: (state: State) => C,
  options: ArrayWithStateOptions<State, NoInfer<Infer<C>>>,
): Codec<Infer<C>[]> {
  demand(typeof item === 'function', 'arrayWithState', "give a function from the state to an item's codec")
  const { initial, next, ...lengths } = knownOptions(options, 'arrayWithState', [
    'initial',
    'next',
    'length',
    'maxLength',
  ])
  demand(
    typeof initial === 'function' && typeof next === 'function',
    'arrayWithState',
    'initial and next must be functions',
  )
  const choose = (state: unknown): Node => nodeOf(item(state as State), 'arrayWithState', 'the item')
  const each = contextualNode({ name: 'state' }, choose, next as ContextualNode['next'])
  const child = listNode(each, lengths, 'arrayWithState')
  return makeCodec(runBy(STATEFUL, { kind: 'frame', frame: 'stateful', child, initial }))
}

const STATEFUL = /* @__PURE__ */ frameEngine<StatefulNode>(measureChild, (node) => {
  const start = (): Provided => ({ value: node.initial() })
  const { context } = statefulItemOf(node)
  return {
    write: (writer, value, writeList) =>
      runUnder(writer, withBinding(writer.ambient, context, start()), writeList, value),
    read: (reader, readList) => runUnder(reader, withBinding(reader.ambient, context, start()), readList),
  }
})

/** @internal Visits each item with its node, for walks over values. Gives the node that a further item would have. */
export function eachItem(
  frame: StatefulNode,
  items: readonly unknown[],
  cursor: BitCursor,
  visit?: (node: Node, index: number) => void,
): () => Node {
  const { choose, next } = statefulItemOf(frame)
  let state = frame.initial()
  items.forEach((item, index) => {
    const node = choose(state)
    visit?.(node, index)
    state = next!(state, received(node, item, cursor))
  })
  return () => choose(state)
}
