import type { UnionNode } from '../../schema/node.js'
import type { ByteEmitters } from '../emitters.js'
import { emitIf, emitSwitch } from '../flow.js'
import { call, constant, eq, isNot, member } from '../form.js'
import { emitTag } from './integers.js'

export const unionEmitters: ByteEmitters<UnionNode> = {
  // A fallback that has no code goes back to read the tag again.
  inlines: ({ cases }) => cases.every(({ code }) => code !== undefined),
  write(sink, { tag, cases, by }, value) {
    const arms = cases.map(({ code, node }) => () => {
      emitTag(sink, tag, constant(code))
      sink.emit(node, value)
    })
    // The run so far continues into both arms, so a presence bit costs no bounds check of its own.
    if (by.rule === 'absence') return emitIf(sink, eq(value, constant(by.absent)), arms[0]!, arms[1]!)
    if (by.rule === 'key') sink.code.failIf(isNot('object', value))
    sink.flush()
    emitSwitch(
      sink,
      by.rule === 'key' ? member(value, by.key) : call(by.pick, value),
      arms.map((arm, index) => [by.rule === 'key' ? cases[index]!.name : index, arm]),
    )
  },
  read(source, { tag, cases, fallback }) {
    const value = source.code.variable('case')
    const found = source.emit(tag)
    source.flush()
    emitSwitch(
      source,
      found,
      cases.map(({ code, node }) => [code, () => source.code.assign(value, source.emit(node))]),
      fallback,
    )
    return value
  },
}
