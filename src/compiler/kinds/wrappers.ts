import { unchanged } from '../../schema/conversions.js'
import { ambientInside, type ScopeNode } from '../../schema/frames.js'
import type { MapNode, Node, SelectNode } from '../../schema/node.js'
import { branchAt, nodeAt } from '../../schema/versions.js'
import type { ByteAccess } from '../byte-access.js'
import type { ByteEmitters } from '../emitters.js'
import { emitSwitch } from '../flow.js'
import { call, constant, type Expression } from '../form.js'

export const mapEmitters: ByteEmitters<MapNode> = {
  write: (sink, { child, encode }, value) => sink.emit(child, converted(sink, encode, value)),
  read: (source, { child, decode }) => converted(source, decode, source.emit(child)),
}

function converted(access: ByteAccess, convert: MapNode['encode'], value: Expression): Expression {
  return convert === unchanged ? value : access.code.define('converted', call(convert, value, access.cursor))
}

/** A direct function knows the ambient state as it is compiled, so a scope costs it nothing. */
export const scopeEmitters: ByteEmitters<ScopeNode> = {
  inlines: (_, isDirect) => isDirect,
  write: (sink, node, value) => inScope(sink, node, () => sink.emit(node.child, value)),
  read: (source, node) => inScope(source, node, () => source.emit(node.child)),
}

function inScope<R>(access: ByteAccess, node: ScopeNode, emit: () => R): R {
  const { ambient, bigEndian } = access
  access.ambient = ambientInside(node, ambient!)
  access.bigEndian = access.ambient.bigEndian
  const result = emit()
  Object.assign(access, { ambient, bigEndian })
  return result
}

export const selectEmitters: ByteEmitters<SelectNode> = {
  write: (sink, node, value) => emitSelect(sink, node, (branch) => sink.emit(branch, value)),
  read(source, node) {
    const value = source.code.variable('selected')
    emitSelect(source, node, (branch) => source.code.assign(value, source.emit(branch)))
    return value
  },
}

/** With a cursor, one function serves every version: the choice costs less than a compilation for each. */
function emitSelect(access: ByteAccess, node: SelectNode, emitBranch: (branch: Node) => void): void {
  const version = access.ambient?.version
  if (version !== undefined) return emitBranch(nodeAt(node, version))
  access.flush()
  emitSwitch(
    access,
    call(branchAt, constant(node.since), access.setting('version')),
    node.branches.map((branch, index) => [index, () => emitBranch(branch)]),
  )
}
