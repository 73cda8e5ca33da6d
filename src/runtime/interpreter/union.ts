import { fail, listed, show } from '../../bits/fault.js'
import { casePicker } from '../../schema/codes.js'
import type { SelectNode, UnionNode } from '../../schema/node.js'
import { branchAt } from '../../schema/versions.js'
import { TAG, type Backend, type ReadStep, type WriteStep } from '../backend.js'

export function unionWriter(node: UnionNode, backend: Backend): WriteStep {
  const pick = casePicker(node)
  const writeTag = backend.writerOf(node.tag, TAG)
  const steps = node.cases.map(({ name, node }) => backend.writerOf(node, name))
  return (writer, value) => {
    const index = pick(value)
    const { code } = node.cases[index]!
    if (code !== undefined) writeTag(writer, code)
    steps[index]!(writer, value)
  }
}

export function unionReader({ tag, cases, fallback }: UnionNode, backend: Backend): ReadStep {
  const readTag = backend.readerOf(tag, TAG)
  const steps = cases.map(({ name, node }) => backend.readerOf(node, name))
  const indexOf = new Map<unknown, number>(cases.map(({ code }, index) => [code, index]))
  return (reader) => {
    const start = reader.position
    const code = readTag(reader)
    const index = indexOf.get(code) ?? fallback
    if (index === undefined)
      fail('unknown_tag', `expected the tag ${listed([...indexOf.keys()])}, read ${show(code)}`)
    if (cases[index]!.code === undefined) reader.position = start
    return steps[index]!(reader)
  }
}

export function selectWriter(node: SelectNode, backend: Backend): WriteStep {
  const steps = node.branches.map((branch) => backend.writerOf(branch))
  return (writer, value) => steps[branchAt(node.since, writer.ambient.version)]!(writer, value)
}

export function selectReader(node: SelectNode, backend: Backend): ReadStep {
  const steps = node.branches.map((branch) => backend.readerOf(branch))
  return (reader) => steps[branchAt(node.since, reader.ambient.version)]!(reader)
}
