import type fc from 'fast-check'
import { demandOptions } from '../../bits/fault.js'
import { describeLayout } from '../../replication/versioning/describe.js'
import type { AnyCodec } from '../../runtime/codec.js'
import { lazyNode } from '../../runtime/kinds.js'
import { makeCodec, nodeOf } from '../../runtime/make.js'
import { nodesIn, withChildren } from '../../schema/children.js'
import { traitsOf } from '../../schema/conversions.js'
import type { Node } from '../../schema/node.js'
import { arbitrary, type ArbitraryOptions } from '../arbitrary/arbitrary.js'

/**
 * A fast-check generator of the bytes that the release with `options.version` could have written, the newest by
 * default. They come from that version's own layout, so no migration needs a `down`.
 *
 * @example fc.sample(arbitraryPayload(Save, { version: 1 }), 5)
 */
export function arbitraryPayload(codec: AnyCodec, options: ArbitraryOptions = {}): fc.Arbitrary<Uint8Array> {
  demandOptions(options, 'arbitraryPayload')
  const original = makeCodec(unmigrated(nodeOf(codec, 'arbitraryPayload'), new Map()))
  // This throws at once for an unknown version, where generating would only run out of candidates.
  describeLayout(original, { version: options.version })
  return arbitrary(original, options).map((value) => original.encode(value, options))
}

/**
 * The node without its migrations: the same bits, but each version has its own value type. Parts with no migration are
 * kept, and so are their overrides.
 */
function unmigrated(node: Node, done: Map<Node, Node>): Node {
  if (!done.has(node)) done.set(node, nodesIn(node).some(isMigration) ? rebuilt(node, done) : node)
  return done.get(node)!
}

function rebuilt(node: Node, done: Map<Node, Node>): Node {
  if (node.kind === 'lazy') return lazyNode(() => unmigrated(node.target(), done))
  // A user's conversion around a migration expects today's value, so it is removed too.
  if (node.kind === 'map' && traitsOf(node).needsCurrentValue) return unmigrated(node.child, done)
  return withChildren(node, (part) => unmigrated(part, done))
}

function isMigration(node: Node): boolean {
  return node.kind === 'map' && node.conversion === 'migration'
}
