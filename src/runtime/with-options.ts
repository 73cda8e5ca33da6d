import { Ambient } from '../bits/ambient.js'
import { runUnder, type BitCursor } from '../bits/cursor.js'
import { demand, demandInteger } from '../bits/fault.js'
import { checkBytes } from '../bits/limits.js'
import type { CodecOptions } from '../bits/options.js'
import type { WriteCursor } from '../bits/writer.js'
import { callOf, type OptionsNode } from '../schema/frames.js'
import { measureChild } from '../schema/measure.js'
import type { Node } from '../schema/node.js'
import type { Step } from './backend.js'
import { runBy } from './engines.js'
import { frameEngine } from './frames.js'
import { knownOptions } from './options.js'

const LIMITS = ['maxDepth', 'maxItems', 'maxEmptyItems', 'maxBytes'] as const

/** As a part of a larger codec, the node runs under its options, and `maxBytes` limits that part. */
const OPTIONS = /* @__PURE__ */ frameEngine<OptionsNode>(measureChild, (node) => {
  const run = <C extends BitCursor>(cursor: C, step: Step<C>, value?: unknown): unknown => {
    const { position, ambient } = cursor
    const inner = new Ambient(ambient, node.options)
    const { maxBytes = Infinity } = node.options
    // The writer goes on enforcing the whole message's limit.
    inner.maxBytes = ambient.maxBytes
    const result = runUnder(cursor, inner, step, value)
    checkBytes(Math.ceil((cursor.position - position) / 8), maxBytes)
    return result
  }
  return {
    write: (writer, value, writeChild) => run(writer, writeChild as Step<WriteCursor>, value),
    read: run,
  }
})

/** The node of `codec.with`. */
export function withOptions(node: Node, given: CodecOptions): Node {
  knownOptions(given, 'with', ['version', 'references', ...LIMITS])
  const { root, options } = callOf(node, { ...given })
  const { references } = options
  for (const name of ['version', ...LIMITS] as const)
    if (options[name] !== undefined && options[name] !== Infinity)
      demandInteger('with', name, options[name], 0)
  demand(
    references === undefined || references?.idOf || references?.resolve,
    'with',
    'references is no resolver',
  )
  return runBy(OPTIONS, { kind: 'frame', frame: 'options', child: root, options })
}
