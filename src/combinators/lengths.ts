import { demand, fail } from '../bits/fault.js'
import type { BitReader } from '../bits/reader.js'
import type { BitWriter } from '../bits/writer.js'
import type { AnyCodec, Codec, FillerCodec, Wrapped } from '../core/codec.js'
import { FRAME } from '../core/engines.js'
import { makeCodec, nodeOf, wrapCodec } from '../core/make.js'
import { countNode, slotNode, type Tally } from './length-parts.js'
import { entriesOf } from './shape.js'
import type { Scout } from './stream/scout.js'

/** A length of {@link withLengths}. Give it as the `length` of the content, where it takes no bits. */
export interface DetachedLength extends Codec<number> {
  /** The field in which the length is stored, anywhere before the content. */
  readonly slot: FillerCodec
}

/**
 * A layout whose lengths sit apart from their content. They are no part of the value: encoding computes them,
 * by going over the value twice. Each counts whatever its content counts: items in `array`, bytes in `bytes`,
 * `string` and `lengthPrefixed`. Contents that share a length and disagree are `wrong_length`.
 *
 * @example
 * const Table = withLengths({ rows: u16 }, ({ rows }) =>
 *   struct({ rowCount: rows.slot, flags: u8, rows: array(Row, { length: rows }) }),
 * ) // { flags: number, rows: Row[] }
 */
export function withLengths<Name extends string, C extends AnyCodec>(
  lengths: { readonly [N in Name]: Codec<number> },
  build: (lengths: { readonly [N in Name]: DetachedLength }) => C,
): Wrapped<C> {
  demand(typeof build === 'function', 'withLengths', 'give a function from the lengths to a codec')
  const entries = entriesOf<Codec<number>>(lengths, 'withLengths')
  const names = entries.map(([name]) => name)
  const scope: Scope = { tallies: undefined }
  const detached = entries.map(([name, codec], index) => {
    const length = { name, stored: nodeOf(codec, 'withLengths', name), tally: () => scope.tallies?.[index] }
    const slot = makeCodec(slotNode(length), { presence: 'filler' })
    return [name, makeCodec(countNode(length), { slot })]
  })
  const codec = build(Object.fromEntries(detached))
  const blank = (): Tally[] => names.map(() => ({ stored: undefined, placed: false, actual: undefined }))
  return wrapCodec(codec, {
    kind: 'frame',
    engine: FRAME,
    description: { type: 'withLengths' },
    child: nodeOf(codec, 'withLengths', 'the result'),
    extent: (child) => child,
    write(writer, value, writeChild) {
      settle(writer, (expected) => {
        const tallies = blank()
        expected?.forEach((count, index) => (tallies[index]!.stored = count))
        inScope(scope, tallies, () => writeChild(writer, value))
        return tallies.map(({ actual }) => actual ?? 0)
      })
    },
    read(reader, readChild) {
      const tallies = keptBetweenTries(reader, blank)
      const value = inScope(scope, tallies, () => readChild(reader))
      tallies.forEach(({ stored = 0, actual = 0 }, index) => {
        if (stored !== actual)
          fail('wrong_length', `the length ${names[index]} is ${stored}, but has no content`)
      })
      return value
    },
  })
}

interface Scope {
  tallies: readonly Tally[] | undefined
}

function inScope<R>(scope: Scope, tallies: readonly Tally[], run: () => R): R {
  const outer = scope.tallies
  scope.tallies = tallies
  try {
    return run()
  } finally {
    scope.tallies = outer
  }
}

/** A stream does not read a slot again when it resumes, so the tallies have to last. */
function keptBetweenTries(reader: BitReader, create: () => Tally[]): Tally[] {
  return ((reader.backend as Partial<Scout>).once?.(reader, create) as Tally[] | undefined) ?? create()
}

/** The lengths that were found inside the outermost `withLengths` being written, in the order of their frames. */
let findings: { readonly lengths: (readonly number[] | undefined)[]; next: number } | undefined

/**
 * Writes once to find the lengths, and again with them. Patching the slots instead would miss a checksum over
 * them, or a slot whose width depends on its value. When an outer frame writes again, the inner ones know
 * their lengths already, so nesting does not double the work at each level.
 */
function settle(writer: BitWriter, pass: (expected?: readonly number[]) => readonly number[]): void {
  const outer = findings
  const log = (findings ??= { lengths: [], next: 0 })
  const index = log.next++
  const { position, emptyItems } = writer
  const isSettled = (): boolean => {
    const expected = log.lengths[index]
    const found = (log.lengths[index] = pass(expected))
    return found.every((count, at) => count === expected?.[at])
  }
  try {
    if (isSettled()) return
    writer.rewind(position)
    writer.emptyItems = emptyItems
    log.next = index + 1
    if (!isSettled()) fail('invalid_value', 'a length changed when it was filled in')
  } finally {
    findings = outer
  }
}
