import { demand } from '../bits/fault.js'
import type { Codec } from '../runtime/codec.js'
import { lazyNode } from '../runtime/kinds.js'
import { makeCodec, nodeOf } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { extentOf } from '../schema/measure.js'
import type { Node } from '../schema/node.js'

/**
 * A codec that contains itself. Nesting beyond the call's `maxDepth`, as a cyclic value does, is
 * `limit_exceeded`. For types that contain each other, define one inside the other's callback.
 *
 * @example
 * interface Tree { name: string; children: Tree[] }
 * const Tree = recursive<Tree>((self) => struct({ name: string(), children: array(self) }))
 */
export function recursive<T>(define: (self: Codec<T>) => Codec<T>): Codec<T> {
  noOptions('recursive', arguments[1])
  demand(typeof define === 'function', 'recursive', 'give a function from the codec itself to its definition')
  const defined: { node?: Node } = {}
  const target = (): Node => {
    demand(defined.node, 'recursive', 'the codec was used before its definition was complete')
    return defined.node
  }
  const self = makeCodec<T>(lazyNode(target))
  const codec = define(self)
  demand(codec !== self, 'recursive', 'the codec cannot be only itself')
  defined.node = nodeOf(codec, 'recursive', "the callback's result")
  demand(
    !extentOf(defined.node).greedy,
    'recursive',
    'it cannot take the rest of the input: wrap it in lengthPrefixed',
  )
  return codec
}
