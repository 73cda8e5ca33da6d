import type { BitCursor } from '../../bits/cursor.js'
import type { Backend } from '../backend.js'
import { engineOf } from '../engines.js'
import { buildReader, buildWriter } from '../interpreter/index.js'
import { hasChildren, type Node, type ReadStep, type Step, type WriteStep } from '../node.js'
import { planOf } from '../plan.js'
import { Input } from './input.js'
import { Output } from './output.js'
import type { Variant } from './stream.js'

/**
 * Generated functions, each compiled when it is first called. A node that has nothing to gain from inlining
 * gets the interpreter's own step, around compiled children.
 */
export const compiler: Backend = {
  writerOf: (node) =>
    (planOf(node).compiledWrite ??= engineOf(node).emitters
      ? byVariant((variant) => compileWriter(node, variant))
      : buildWriter(node, compiler)),
  readerOf: (node) =>
    (planOf(node).compiledRead ??= engineOf(node).emitters
      ? byVariant((variant) => compileReader(node, variant))
      : buildReader(node, compiler)),
}

function compileWriter(node: Node, variant: Variant): WriteStep {
  const out = new Output(variant, compiler)
  out.emit(node, 'value')
  out.save()
  return out.source.build('cursor, value')
}

function compileReader(node: Node, variant: Variant): ReadStep {
  const input = new Input(variant, compiler)
  const value = input.emit(node)
  input.save()
  input.source.add(`return ${value}`)
  return input.source.build('cursor')
}

/** About as many interpreted uses as one compilation costs. */
const USES_BEFORE_COMPILING = 32

/**
 * For nodes that turn up while a call runs, from `bind` or a custom codec. They may be built afresh each
 * time, so they are interpreted until they have come back often enough to be worth compiling.
 */
export const warming: Backend = {
  writerOf: (node) =>
    isWarm(node) ? compiler.writerOf(node) : (planOf(node).warmingWrite ??= buildWriter(node, warming)),
  readerOf: (node) =>
    isWarm(node) ? compiler.readerOf(node) : (planOf(node).warmingRead ??= buildReader(node, warming)),
}

function isWarm(node: Node): boolean {
  const plan = planOf(node)
  if (plan.uses < USES_BEFORE_COMPILING) plan.uses++
  else plan.worthCompiling ??= hasChildren(node)
  return plan.worthCompiling === true
}

function byVariant<C extends BitCursor>(compile: (variant: Variant) => Step<C>): Step<C> {
  const steps: (Step<C> | undefined)[] = Array.from({ length: 8 })
  return (cursor, value) => {
    const aligned = ((cursor.position | cursor.origin) & 7) === 0
    const hasView = cursor.view !== undefined
    const { bigEndian } = cursor
    const index = (aligned ? 1 : 0) | (hasView ? 2 : 0) | (bigEndian ? 4 : 0)
    return (steps[index] ??= compile({ aligned, hasView, bigEndian }))(cursor, value)
  }
}
