import type { Stream } from './stream.js'

/** Emits alternatives, each a block behind its head, such as `if (x)` or `case 1:`. */
export function branches(
  stream: Stream,
  arms: readonly (readonly [head: string, emit: () => void])[],
  tail = '',
): void {
  const { phase, run } = stream
  const phases = new Set<number | undefined>()
  arms.forEach(([head, emit], index) => {
    stream.phase = phase
    stream.run = [...run]
    // The closing brace shares a line with the next head, or a semicolon would come before `else`.
    stream.source.add(`${index === 0 ? '' : '} '}${head} {`)
    emit()
    stream.flush()
    stream.source.add(tail)
    phases.add(stream.phase)
  })
  stream.source.add('}')
  stream.phase = phases.size === 1 ? stream.phase : undefined
}

/** Emits a loop. It keeps a known phase only if the body ends as it began. */
export function loop(stream: Stream, head: string, emitBody: () => void): void {
  stream.flush()
  const { source, phase } = stream
  const mark = source.lines.length
  source.add(`${head} {`)
  emitBody()
  stream.flush()
  source.add('}')
  if (stream.phase === phase) return
  stream.phase = undefined
  if (phase === undefined) return
  source.lines.length = mark
  loop(stream, head, emitBody)
}
