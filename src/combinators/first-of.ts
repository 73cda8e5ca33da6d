import { demand, fail, show, toFault, type Fault } from '../bits/fault.js'
import type { ReadCursor } from '../bits/reader.js'
import type { DeferredChecks, WriteCursor } from '../bits/writer.js'
import { attempt } from '../runtime/attempt.js'
import type { Backend, ReadStep } from '../runtime/backend.js'
import { interpreting } from '../runtime/choice.js'
import type { Codec } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { fallBack } from '../runtime/fallback.js'
import { frameEngine } from '../runtime/frames.js'
import { interpreter } from '../runtime/interpreter/index.js'
import { lookBack } from '../runtime/look-back.js'
import { makeCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { backendOf } from '../runtime/warming.js'
import { hasFreePointer } from '../schema/children.js'
import { casePicker } from '../schema/codes.js'
import { choice } from '../schema/extent.js'
import type { FirstOfNode } from '../schema/frames.js'
import type { UnionCase, UnionNode } from '../schema/node.js'
import type { Shape } from './shape.js'
import { taggedNode, type TaggedValue } from './tagged.js'

/**
 * The first of several structs that can be read, for layouts that have no tag. The value is that of `tagged`.
 * A value whose bits would be read as an earlier case is `invalid_value`.
 *
 * @example
 * const Image = firstOf('format', {
 *   bmp: struct({ magic: magic('BM'), size: u32 }),
 *   raw: struct({ data: bytes({ length: 'rest' }) }),
 * })
 */
export function firstOf<Key extends string, Cases extends Shape>(
  key: Key,
  cases: Cases,
): Codec<TaggedValue<Key, Cases, never, never>> {
  noOptions('firstOf', arguments[2])
  const child = taggedNode(key, cases, {}, 'firstOf')
  demand(
    !hasFreePointer(child),
    'firstOf',
    'a case cannot be told by where a pointer leads: wrap it in addressSpace, or use switchOn',
  )
  return makeCodec(runBy(FIRST_OF, { kind: 'frame', frame: 'firstOf', child }))
}

const FIRST_OF = /* @__PURE__ */ frameEngine<FirstOfNode>(
  (node) => ({
    ...casesOf(node)
      .map((each) => each.node.extent)
      .reduce(choice),
    exact: node.child.extent.exact,
  }),
  (node) => {
    const cases = casesOf(node)
    const pick = casePicker(node.child as UnionNode)
    return {
      write(writer, value) {
        const index = pick(value)
        const { name, node: chosen } = cases[index]!
        const start = writer.position
        backendOf(writer).writerOf(chosen, name)(writer, value)
        for (const earlier of cases.slice(0, index)) ruleOut(writer, start, earlier, name)
      },
      read: (reader) => readFirst(reader, cases),
    }
  },
)

function casesOf({ child }: FirstOfNode): readonly UnionCase[] {
  return (child as UnionNode).cases
}

/**
 * The backtracking limit: failed cases may read this many bytes, plus the input once for each case and 16 times more.
 */
const SPARE_BYTES = 2 ** 16

function readFirst(reader: ReadCursor, cases: readonly UnionCase[]): unknown {
  const start = reader.position
  let furthest: { fault: Fault; name: string } | undefined
  for (const each of cases) {
    try {
      return tryCase(reader, each)
    } catch (thrown) {
      const fault = toFault(thrown, start)
      // Hitting a limit does not show that this is the wrong case, so no other is tried.
      if (fault.code === 'limit_exceeded') throw fault
      // Tells a stream that more input might have given another case.
      if ('hasRecovered' in reader) reader.hasRecovered = true
      if (!furthest || fault.bitOffset! > furthest.fault.bitOffset!) furthest = { fault, name: each.name }
      reader.backtracked += Math.max(fault.bitOffset! - start, 0) / 8
      if (reader.backtracked > SPARE_BYTES + (cases.length + 16) * reader.bytes.length)
        fail('limit_exceeded', 'too much was read in cases that did not fit', start)
    }
  }
  const { fault, name } = furthest!
  // Nested unions would repeat the same words.
  if (fault.reason.endsWith(NO_CASE)) throw fault
  throw Object.assign(fault, { reason: `${fault.reason} (as ${show(name)}${NO_CASE}` })
}

const NO_CASE = ', the case that read furthest)'

/** Reads one case. On failure it restores the reader, and throws the interpreter's fault. */
function tryCase(reader: ReadCursor, { name, node }: UnionCase): unknown {
  const backend = reader.backend as Backend
  const read = backendOf(reader).readerOf(node, name)
  if ('emittersOf' in backend) {
    try {
      return attempt(read, reader, undefined, reader.backend as Backend)
    } catch (thrown) {
      return fallBack(thrown, () => tryStep(reader, interpreter.readerOf(node), interpreter))
    }
  }
  if (!backend.once) return tryStep(reader, read, backend)
  // The stream decoder undoes a failed step by itself, and a step that only waits for input must not be undone.
  const { position } = reader
  try {
    return read(reader)
  } catch (thrown) {
    reader.position = position
    throw thrown
  }
}

/** What a failed step has inflated or read through pointers still counts, or each try could use up the limits. */
function tryStep(reader: ReadCursor, read: ReadStep, backend: Backend): unknown {
  let spent: Pick<ReadCursor, 'inflated' | 'reread'> | undefined
  const counted: ReadStep = () => {
    try {
      return read(reader)
    } finally {
      spent = { inflated: reader.inflated, reread: reader.reread }
    }
  }
  try {
    return attempt(counted, reader, undefined, backend)
  } finally {
    Object.assign(reader, spent)
  }
}

/**
 * Fails if the bits from `start` on would be read as the case `earlier`. If that depends on what follows, the check is
 * deferred.
 */
function ruleOut(writer: WriteCursor, start: number, earlier: UnionCase, name: string): void {
  const { ambient, origin, depth } = writer
  const isCutShort = (end: number): boolean => {
    const fault = lookBack(
      writer,
      start,
      (reader) => {
        Object.assign(reader, { ambient, origin, depth })
        return failureOf(reader, earlier)
      },
      end,
    )
    if (fault?.code === 'limit_exceeded') throw fault
    if (fault) return fault.code === 'truncated'
    return fail('invalid_value', `the case ${show(name)} would be read as ${show(earlier.name)}`, start)
  }
  if (isCutShort(writer.position)) deferredChecksOf(writer).add(start, isCutShort)
}

function failureOf(reader: ReadCursor, { node }: UnionCase): Fault | undefined {
  try {
    interpreting(() => attempt(interpreter.readerOf(node), reader, undefined, interpreter))
    return undefined
  } catch (thrown) {
    return thrown as Fault
  }
}

class Checks implements DeferredChecks {
  private readonly pending: { readonly start: number; readonly check: (end: number) => void }[] = []

  add(start: number, check: (end: number) => void): void {
    this.pending.push({ start, check })
  }

  forget(position: number): void {
    this.take(position)
  }

  settle(position: number, end: number): void {
    for (const { check } of this.take(position)) check(end)
  }

  private take(position: number): Checks['pending'] {
    let first = this.pending.length
    while (first > 0 && this.pending[first - 1]!.start >= position) first--
    return this.pending.splice(first)
  }
}

function deferredChecksOf(writer: WriteCursor): Checks {
  return (writer.deferredChecks ??= new Checks()) as Checks
}
