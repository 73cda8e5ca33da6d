import { READING, under, WRITING } from '../../bits/ambient.js'
import { isFault } from '../../bits/fault.js'
import { codecsOf, type Definition } from '../../compiled/definitions.js'
import { comparingRoutine } from '../../compiler/comparison.js'
import { directReading, directWriting, writingRoutine } from '../../compiler/routines.js'
import type { AnyComponent } from '../../replication/components/definition.js'
import { receivePlanOf } from '../../replication/components/receive-plan.js'
import { sendPlanOf } from '../../replication/components/send-plan.js'
import { unrolledRoutines } from '../../replication/components/unrolled.js'
import { comparesItems } from '../../replication/delta/unchanged.js'
import type { Protocol } from '../../replication/world/api/protocol.js'
import { deltaRoutines } from '../../replication/world/coding/lane-coder.js'
import { layoutOf } from '../../replication/world/layout.js'
import { valueRoutines } from '../../replication/world/rows/values.js'
import { Table } from '../../replication/world/server/table.js'
import { rowValuesOf } from '../../replication/world/state-reader.js'
import { compiler } from '../../runtime/compiled.js'
import { ScratchMemory } from '../../runtime/direct.js'
import { nodeOf } from '../../runtime/make.js'
import { sameBits } from '../../runtime/same.js'
import { childrenOf, nodesIn } from '../../schema/children.js'
import { callOf } from '../../schema/frames.js'
import type { Node } from '../../schema/node.js'
import { FunctionSet } from './function-set.js'
import { NodeGraph } from './node-graph.js'

// Builds, without any value, the routines that a program will link as it uses its definitions.

/** Some functions have the version compiled in. They are printed for this many of the newest layouts. */
const MAX_LAYOUTS = 4

/** The text of each function, by its digest. */
export function functionsFor(definitions: readonly Definition[]): ReadonlyMap<string, string> {
  const roots = definitions.flatMap(codecsOf).map(({ node }) => node)
  const set = new FunctionSet(new NodeGraph(roots))
  for (const definition of definitions) {
    if (definition.kind === 'protocol') addProtocol(set, definition.protocol)
    else addCodec(set, codecsOf(definition)[0]!.node)
    if (definition.kind === 'component') addComponent(set, definition.component)
  }
  if (set.hidesBigEndianParts) for (const root of roots) set.addExposed(root, true)
  for (const root of roots) addLists(set, root)
  return set.texts
}

function addCodec(set: FunctionSet, node: Node): void {
  const { root, options } = callOf(node)
  for (const version of options.version === undefined ? versionsOf(root) : [options.version]) {
    const [writing, reading] = [WRITING, READING].map((ambient) => under(ambient, { ...options, version }))
    for (const target of [new ScratchMemory(), true, false])
      set.add(directWriting(root, writing!, compiler, target))
    set.add(directReading(root, reading!, compiler))
  }
  set.addExposed(root, false)
}

/** No version, and one for each of the newest layouts. */
function versionsOf(root: Node): (number | undefined)[] {
  const changes = nodesIn(root).flatMap((node) => (node.kind === 'select' ? node.since : []))
  const newestFirst = [...new Set(changes)].sort((a, b) => b - a)
  const oldest = newestFirst.slice(-1).map((version) => version - 1)
  return [undefined, ...[...newestFirst, ...oldest].slice(0, MAX_LAYOUTS)]
}

/** What tells the keys of a set or a map apart, and what a delta compares the items of a list with. */
function addLists(set: FunctionSet, root: Node): void {
  for (const node of set.graph.from(root)) {
    if (node.kind !== 'list') continue
    if (node.key) set.addMessage(node.key.node)
    if (comparesItems(node.item) && childrenOf(node.item).length > 0)
      set.add(comparingRoutine(node.item, compiler, sameBits))
  }
}

function addComponent(set: FunctionSet, component: AnyComponent): void {
  const whole = nodeOf(component.codec, 'compile')
  for (const version of versionsOf(whole)) {
    const { updated, owner, others } = sendPlanOf(component, under(WRITING, { version }))
    for (const format of [updated, owner.initial, others.initial]) {
      const { node, directAmbient, layout, fields } = format
      set.add(directWriting(node, directAmbient, compiler, new ScratchMemory()))
      set.add(writingRoutine(node, { aligned: true, hasView: true, bigEndian: false }, compiler), [node])
      for (const routine of Object.values(unrolledRoutines(layout, fields) ?? {})) set.add(routine)
    }
    try {
      const { routine } = receivePlanOf(component, under(READING, { version }))
      set.add(routine(), [whole], { bigEndian: false, isBitwise: true })
    } catch (thrown) {
      // A receiver has no default version.
      if (version !== undefined || !isFault(thrown)) throw thrown
    }
  }
}

function addProtocol(set: FunctionSet, protocol: Protocol): void {
  const { components, toServer, toClient } = layoutOf(protocol, 'compile')
  for (const { node } of [...toServer.types, ...toClient.types]) set.addMessage(node)
  for (const component of components) {
    const { fields, records } = component
    for (const { routine } of new Table(component, () => {}).lanes.groups) set.add(routine)
    for (const { lanes } of records) for (const routine of deltaRoutines(lanes)) set.add(routine)
    for (const seen of [fields, ...records.map((record) => record.fields)])
      for (const routine of valueRoutines(rowValuesOf(seen))) set.add(routine)
    for (const { node } of fields) set.addMessage(node)
  }
}
