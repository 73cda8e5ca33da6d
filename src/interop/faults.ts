import { reasonOf, toFault, within, type Fault } from '../bits/fault.js'
import type { Path } from '../bits/issue.js'
import type { CodecOptions } from '../bits/options.js'
import type { Codec } from '../runtime/codec.js'
import { remember } from '../runtime/interpreter/conditional.js'
import { casePicker, checkArray, checkObject } from '../schema/codes.js'
import { nodeIn } from '../schema/contexts.js'
import { traitsOf } from '../schema/conversions.js'
import { isDependent, type MapNode, type Node, type StructNode } from '../schema/node.js'
import { nodeAt } from '../schema/versions.js'
import { Probe } from '../testing/probe/probe.js'

/** Why one part of a value does not fit. */
export interface Reason {
  readonly path: Path
  readonly reason: string
}

/** Every reason why a value cannot be encoded, whereas encoding stops at the first. Empty if the value fits. */
export function reasonsAgainst<T>(codec: Codec<T>, value: unknown, options: CodecOptions): Reason[] {
  const encoded = codec.tryEncode(value as T, options)
  if (encoded._tag === 'Right') return []
  const faults = faultsIn(codec.node, value, Probe.of(options))
  // An impure function may fail in the call and then pass the search, which leaves no fault to report.
  return faults.length > 0 ? faults : [{ path: encoded.left.path, reason: reasonOf(encoded.left) }]
}

function faultsIn(node: Node, value: unknown, probe: Probe): Fault[] {
  const own = faultOf(() => probe.writing((writer) => probe.backend.writerOf(node)(writer, value)))
  if (!own) return []
  // Input past a limit is refused at once, and a cyclic value has no end to search.
  const isWhole = node.kind === 'lazy' || (node.kind === 'list' && own.path.length === 0)
  if (isWhole && own.code === 'limit_exceeded') return [own]
  let inner: Fault[] = []
  // A value of the wrong shape has no parts to look at.
  faultOf(() => (inner = faultsInParts(node, value, probe)))
  const isMiscounted = own.code === 'wrong_length' && own.path.length === 0 && holdsItems(node)
  return inner.length === 0 || isMiscounted ? [own, ...inner] : inner
}

function holdsItems(node: Node): boolean {
  return node.kind === 'list' || (node.kind === 'struct' && node.tuple)
}

function faultsInParts(node: Node, value: unknown, probe: Probe): Fault[] {
  switch (node.kind) {
    case 'struct':
      return faultsInFields(node, value, probe)
    case 'list':
      return Array.from(checkArray(value), (item, index) => faultsAt(index, node.item, item, probe)).flat()
    case 'union':
      return faultsIn(node.cases[casePicker(node)(value)]!.node, value, probe)
    case 'map':
      return faultsInConverted(node, value, probe)
    case 'contextual':
      return faultsIn(nodeIn(node, probe.ambient), value, probe)
    case 'frame':
      // The state after an item that is wrong cannot be known.
      return node.frame === 'stateful' ? [] : faultsIn(node.child, value, probe.inside(node))
    case 'select':
      return faultsIn(nodeAt(node, probe.version), value, probe)
    case 'lazy':
      return faultsIn(node.target(), value, probe)
    default:
      return []
  }
}

function faultsInFields({ fields, tuple }: StructNode, value: unknown, probe: Probe): Fault[] {
  const source = checkObject(tuple ? checkArray(value) : value)
  const previous = {}
  const faults: Fault[][] = []
  probe.writing((writer) => {
    for (const each of fields) {
      // A dependent field's codec cannot be chosen from fields that are wrong.
      if (isDependent(each) && faults.some((found) => found.length > 0)) continue
      const field = isDependent(each) ? each.choose(previous) : each
      const item = field.presence === 'filler' ? undefined : source[field.key]
      faults.push(faultsAt(field.key, field.node, item, probe))
      remember(previous, field, item, writer)
    }
  })
  return faults.flat()
}

function faultsInConverted(node: MapNode, value: unknown, probe: Probe): Fault[] {
  const { child, encode, outerPath } = node
  // A refinement's test means something only for a value that its child accepts.
  const inner = traitsOf(node).isTest ? value : probe.writing((writer) => encode(value, writer))
  const faults = faultsIn(child, inner, probe)
  if (outerPath) for (const fault of faults) fault.path = [...outerPath(fault.path, value)]
  return faults
}

function faultsAt(key: string | number, node: Node, value: unknown, probe: Probe): Fault[] {
  return faultsIn(node, value, probe).map((fault) => within(fault, key))
}

function faultOf(run: () => unknown): Fault | undefined {
  try {
    run()
    return undefined
  } catch (thrown) {
    return toFault(thrown)
  }
}
