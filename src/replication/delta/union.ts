import { casePicker } from '../../schema/codes.js'
import type { Node, SelectNode, UnionNode } from '../../schema/node.js'
import { branchAt } from '../../schema/versions.js'
import type { DeltaSteps, Walk } from './walk.js'

const PRESENT = 1

/** A bit for whether the case is the same. Then the case's change, or else the whole new value with its tag. */
export function unionSteps(node: UnionNode, walk: Walk): DeltaSteps {
  const pick = casePicker(node)
  const cases = node.cases.map((each) => walk.change(each.node))
  const writeWhole = walk.backend.writerOf(node)
  const readWhole = walk.backend.readerOf(node)
  // For an optional value, only the present case can have changed, even if the baseline's value decoded as `undefined`.
  const pickChanged = node.by.rule === 'absence' ? () => PRESENT : pick
  return {
    write(writer, baseline, target) {
      const index = pick(target)
      const isSameCase = index === pick(baseline)
      writer.put(isSameCase ? 1 : 0, 1)
      if (isSameCase) return cases[index]!.write(writer, baseline, target)
      writeWhole(writer, target)
      return true
    },
    read: (reader, baseline) =>
      reader.take(1) === 1 ? cases[pickChanged(baseline)]!.read(reader, baseline) : readWhole(reader),
  }
}

export function selectSteps(node: SelectNode, stepsOf: (branch: Node) => DeltaSteps): DeltaSteps {
  const branches = node.branches.map(stepsOf)
  return {
    write: (writer, baseline, target) =>
      branches[branchAt(node.since, writer.version)]!.write(writer, baseline, target),
    read: (reader, baseline) => branches[branchAt(node.since, reader.version)]!.read(reader, baseline),
  }
}
