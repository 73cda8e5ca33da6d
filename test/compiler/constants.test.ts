import fc from 'fast-check'
import { expect, test } from 'vitest'
import { READING, WRITING } from '../../src/bits/ambient.js'
import * as helpers from '../../src/compiler/helpers.js'
import { printRoutine } from '../../src/compiler/printer.js'
import { directReading, directWriting, readingRoutine, writingRoutine } from '../../src/compiler/routines.js'
import { compiler } from '../../src/runtime/compiled.js'
import { nodesIn } from '../../src/schema/children.js'
import { isDependent, type Node } from '../../src/schema/node.js'
import { flatSchemas, runs, schemas } from '../support/schemas.js'

const functionsOf = (owner: object) =>
  Object.getOwnPropertyNames(owner).map((name) => Object.getOwnPropertyDescriptor(owner, name)!.value)
const LANGUAGE = [Math, Number, Array, Object, String, BigInt].flatMap((owner) => [
  owner,
  ...functionsOf(owner),
])

function linkedBy(node: Node) {
  const variants = [false, true].map((on) => ({ aligned: on, hasView: on, bigEndian: !on }))
  const scratch = { bytes: new Uint8Array(512), view: new DataView(new ArrayBuffer(512)) }
  const routines = [
    directWriting(node, WRITING, compiler, false),
    directWriting(node, WRITING, compiler, scratch),
    directReading(node, READING, compiler),
    ...variants.flatMap((variant) =>
      [writingRoutine, readingRoutine].map((of) => of(node, variant, compiler)),
    ),
  ]
  const linked = new Set<unknown>()
  for (const routine of routines) if (routine) printRoutine(routine, 'f', (value) => (linked.add(value), '$'))
  return linked
}

/** The functions that a node holds, which a printer to a file would have to be given. */
function heldBy(node: Node): unknown[] {
  switch (node.kind) {
    case 'text':
      return functionsOf(node.encoding)
    case 'packed':
      return functionsOf(node.packing)
    case 'map':
      return [node.encode, node.decode]
    case 'union':
      return functionsOf(node.by)
    case 'struct':
      return node.fields.flatMap((field) =>
        isDependent(field) ? functionsOf(field.known ?? {}) : functionsOf(field.byDefault ?? {}),
      )
    default:
      return []
  }
}

/** With the nodes of tags and lengths, which hold no part of the value. */
function allNodesIn(root: Node): Node[] {
  return nodesIn(root).flatMap((node) => {
    const length = 'length' in node && 'node' in node.length ? [node.length.node] : []
    return [node, ...('tag' in node ? [node.tag] : length).flatMap(allNodesIn)]
  })
}

test("a routine calls only the language, the helpers, its nodes' functions, and steps that it does not inline", () => {
  fc.assert(
    fc.property(fc.oneof(schemas(0), schemas(2), flatSchemas()), ({ value: { node } }) => {
      const nodes = allNodesIn(node)
      const steps = nodes
        .filter((each) => !compiler.emittersOf(each, false))
        .flatMap((each) => [compiler.readerOf(each), compiler.writerOf(each)])
      const known = new Set([...LANGUAGE, ...Object.values(helpers), ...nodes.flatMap(heldBy), ...steps])
      const strangers = [...linkedBy(node)].filter(
        (value) => typeof value === 'function' && !known.has(value),
      )
      expect(strangers.map(String)).toEqual([])
    }),
    runs(300),
  )
})
