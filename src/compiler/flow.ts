import type { ByteAccess } from './byte-access.js'
import { constant, type Block, type Expression } from './form.js'

/**
 * Emits alternatives, and gives their blocks. A sink's run so far continues into each of them; a source must be
 * flushed first. The phase stays known only if all agree on it.
 */
export function alternatives(access: ByteAccess, arms: readonly (() => void)[]): Block[] {
  const { phase, run } = access
  const phases = new Set<number | undefined>()
  const blocks = arms.map((emit) =>
    access.code.nest(() => {
      access.phase = phase
      access.run = [...run]
      emit()
      access.flush()
      phases.add(access.phase)
    }),
  )
  if (phases.size > 1) access.phase = undefined
  return blocks
}

export function emitIf(
  access: ByteAccess,
  condition: Expression,
  then: () => void,
  otherwise: () => void,
): void {
  const [first, second] = alternatives(access, [then, otherwise])
  access.code.add(['if', condition, first!, second!])
}

/** The arm at the index `otherwise` also takes every other subject. Without one, they fail. */
export function emitSwitch(
  access: ByteAccess,
  subject: Expression,
  arms: readonly (readonly [match: unknown, emit: () => void])[],
  otherwise = -1,
): void {
  const blocks = alternatives(
    access,
    arms.map(([, emit]) => emit),
  )
  const cases = blocks.map((block, index) => [constant(arms[index]![0]), block] as const)
  access.code.add([
    'switch',
    subject,
    cases.filter((_, index) => index !== otherwise),
    blocks[otherwise] ?? [['fail']],
  ])
}

/** The phase stays known only if the body ends at the one that it began with. */
export function emitLoop(access: ByteAccess, condition: Expression, emitBody: () => void): void {
  access.flush()
  const { code, phase } = access
  const { size } = code
  const [body] = alternatives(access, [emitBody])
  if (access.phase !== phase) access.phase = undefined
  if (access.phase === phase) return code.add(['while', condition, body!])
  code.size = size
  emitLoop(access, condition, emitBody)
}
