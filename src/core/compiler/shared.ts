import { branchAt } from '../codes.js'
import { extentOf } from '../extent.js'
import { isDependent, type ListNode, type Node, type SelectNode } from '../node.js'
import type { Stream } from './stream.js'

/** Engines stop optimizing very long functions, so past this many lines the rest is called, not inlined. */
const MAX_INLINED_LINES = 900

/** Whether the interpreter's own step serves the node, around compiled children. */
export function isDelegated(node: Node): boolean {
  switch (node.kind) {
    case 'struct':
      return node.fields.some(isDependent)
    case 'list':
      return node.length.rule === 'open'
    case 'union':
      return node.cases.some(({ code }) => code === undefined)
    default:
      return node.kind === 'frame' || node.kind === 'lazy' || node.kind === 'custom'
  }
}

export function hasChildren({ kind }: Node): boolean {
  return !['int', 'float', 'grid', 'packed', 'table', 'custom'].includes(kind)
}

export function isCalled({ source }: Stream, node: Node): boolean {
  return isDelegated(node) || (source.lines.length > MAX_INLINED_LINES && hasChildren(node))
}

/** Emits the loop over a list's `count` items, whose bounds are checked once if their size is fixed. */
export function emitItems(
  stream: Stream,
  { item }: ListNode,
  count: string,
  emitItem: (index: string) => void,
): void {
  const { source, checked } = stream
  const { minBits, maxBits } = extentOf(item)
  const index = source.name('index')
  stream.changesCursor ||= minBits === 0
  stream.checked ||= minBits === maxBits
  stream.loop(`for (let ${index} = 0; ${index} < ${count}; ${index}++)`, () => {
    const start = minBits === 0 ? source.define('start', stream.position) : undefined
    emitItem(index)
    stream.flush()
    if (start) source.add(`if (${stream.position} === ${start}) cursor.countEmptyItem()`)
  })
  stream.checked = checked
}

/** Emits the checks on a list's count, before anything is allocated for it. */
export function checkCount(stream: Stream, { item, maxLength }: ListNode, count: string): void {
  const { source } = stream
  stream.flush()
  source.failIf(`!Number.isInteger(${count}) || ${count} < 0 || ${count} > ${maxLength}`)
  source.add(`cursor.checkItems(${count})`)
  stream.need(`${count} * ${extentOf(item).minBits}`)
}

/** One function serves every version: the choice costs less than a compilation for each. */
export function emitSelect(stream: Stream, node: SelectNode, emitBranch: (branch: Node) => void): void {
  const { source } = stream
  const index = `${source.constant(branchAt)}(${source.constant(node)}, cursor.activeVersion)`
  emitSwitch(
    stream,
    index,
    node.branches.map((branch, at) => [at, () => emitBranch(branch)]),
  )
}

/** The arm at the index `otherwise` also takes every other subject. Without one, they fail. */
export function emitSwitch(
  stream: Stream,
  subject: string,
  arms: readonly (readonly [match: unknown, emit: () => void])[],
  otherwise?: number,
): void {
  const { source } = stream
  const head = (match: unknown, index: number): string =>
    `${index === 0 ? `switch (${subject}) { ` : ''}${index === otherwise ? 'default' : `case ${source.constant(match)}`}:`
  stream.flush()
  stream.branches(
    arms.map(([match, emit], index) => [head(match, index), emit]),
    'break',
  )
  source.add(otherwise === undefined ? 'default: throw 0 }' : '}')
}
