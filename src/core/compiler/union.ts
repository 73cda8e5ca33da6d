import { branchAt } from '../codes.js'
import type { Node, SelectNode, UnionNode } from '../node.js'
import { branches } from './flow.js'
import type { Input } from './input.js'
import type { Output } from './output.js'
import type { Stream } from './stream.js'

export function writeUnion(out: Output, { tag, cases, by }: UnionNode, value: string): void {
  const { source } = out
  const arms = cases.map(({ code, node }) => () => {
    out.emit(tag, source.define('tag', source.constant(code)))
    out.emit(node, value)
  })
  // The run so far continues into both arms, so a presence bit costs no bounds check of its own.
  if (by.rule === 'absence') {
    return branches(out, [
      [`if (${value} === ${by.absent})`, arms[0]!],
      ['else', arms[1]!],
    ])
  }
  if (by.rule === 'function') {
    return emitSwitch(
      out,
      `${source.constant(by.pick)}(${value})`,
      arms.map((arm, index) => [index, arm]),
    )
  }
  source.failIf(`typeof ${value} !== 'object'`)
  emitSwitch(
    out,
    `${value}[${JSON.stringify(by.key)}]`,
    arms.map((arm, index) => [cases[index]!.name, arm]),
  )
}

export function readUnion(input: Input, { tag, cases, fallback }: UnionNode): string {
  const { source } = input
  const value = source.variable('case')
  const arms = cases.map(
    ({ code, node }) => [code, () => source.add(`${value} = ${input.emit(node)}`)] as const,
  )
  emitSwitch(input, input.emit(tag), arms, fallback)
  return value
}

export function writeSelect(out: Output, node: SelectNode, value: string): void {
  emitSelect(out, node, (branch) => out.emit(branch, value))
}

export function readSelect(input: Input, node: SelectNode): string {
  const value = input.source.variable('selected')
  emitSelect(input, node, (branch) => input.source.add(`${value} = ${input.emit(branch)}`))
  return value
}

/** One function serves every version: the choice costs less than a compilation for each. */
function emitSelect(stream: Stream, node: SelectNode, emitBranch: (branch: Node) => void): void {
  const { source } = stream
  const index = `${source.constant(branchAt)}(${source.constant(node)}, cursor.activeVersion)`
  emitSwitch(
    stream,
    index,
    node.branches.map((branch, at) => [at, () => emitBranch(branch)]),
  )
}

/** The arm at the index `otherwise` also takes every other subject. Without one, they fail. */
function emitSwitch(
  stream: Stream,
  subject: string,
  arms: readonly (readonly [match: unknown, emit: () => void])[],
  otherwise?: number,
): void {
  const { source } = stream
  const head = (match: unknown, index: number): string =>
    `${index === 0 ? `switch (${subject}) { ` : ''}${index === otherwise ? 'default' : `case ${source.constant(match)}`}:`
  stream.flush()
  branches(
    stream,
    arms.map(([match, emit], index) => [head(match, index), emit]),
    'break',
  )
  source.add(otherwise === undefined ? 'default: throw 0 }' : '}')
}
