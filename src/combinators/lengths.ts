import { withBinding, type Ambient } from '../bits/ambient.js'
import { runUnder } from '../bits/cursor.js'
import { demand, fail } from '../bits/fault.js'
import { countOf } from '../codecs/sizing.js'
import type { AnyCodec, Codec, FillerCodec, Wrapped } from '../runtime/codec.js'
import { runBy } from '../runtime/engines.js'
import { frameEngine } from '../runtime/frames.js'
import { fillerCodec, makeCodec, nodeOf, wrapCodec } from '../runtime/make.js'
import { noOptions } from '../runtime/options.js'
import { backendOf } from '../runtime/warming.js'
import type { WithLengthsNode } from '../schema/frames.js'
import { measureChild } from '../schema/measure.js'
import type { NamedLength } from '../schema/node.js'
import { DETACHED_LENGTH, LENGTH_SLOT, type Tally } from './length-parts.js'
import { settle } from './passes.js'
import { entriesOf } from './shape.js'

/** A length of {@link withLengths}. Give it as the `length` of the content, where it takes no bits. */
export interface DetachedLength extends Codec<number> {
  /** The field in which the length is stored, anywhere before the content. */
  readonly slot: FillerCodec
}

/** Detached lengths, some of which are stored as bigints. */
export function withLengths<Name extends string, C extends AnyCodec>(
  lengths: { readonly [N in Name]: Codec<number> | Codec<bigint> },
  build: (lengths: { readonly [N in Name]: DetachedLength }) => C,
): Wrapped<C>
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
): Wrapped<C>
export function withLengths<Name extends string, C extends AnyCodec>(
  lengths: { readonly [N in Name]: Codec<number> | Codec<bigint> },
  build: (lengths: { readonly [N in Name]: DetachedLength }) => C,
): Wrapped<C> {
  noOptions('withLengths', arguments[2])
  demand(typeof build === 'function', 'withLengths', 'give a function from the lengths to a codec')
  const named = entriesOf<Codec<number> | Codec<bigint>>(lengths, 'withLengths').map(
    ([name, codec]): NamedLength => ({
      name,
      stored: countOf(codec, 'withLengths', name),
    }),
  )
  const detached = named.map((length) => {
    const slot = fillerCodec(runBy(LENGTH_SLOT, { kind: 'lengthSlot', length }))
    return [length.name, makeCodec(runBy(DETACHED_LENGTH, { kind: 'detachedLength', length }), { slot })]
  })
  const codec = build(Object.fromEntries(detached))
  const child = nodeOf(codec, 'withLengths', 'the result')
  return wrapCodec(codec, runBy(WITH_LENGTHS, { kind: 'frame', frame: 'withLengths', child, lengths: named }))
}

const WITH_LENGTHS = /* @__PURE__ */ frameEngine<WithLengthsNode>(measureChild, ({ lengths }) => {
  const talliesFor = (expected?: readonly number[]): Tally[] =>
    lengths.map((_, index) => ({ stored: expected?.[index], placed: false, actual: undefined }))
  const binding = (tallies: readonly Tally[], outer: Ambient): Ambient =>
    lengths.reduce((ambient, length, index) => withBinding(ambient, length, tallies[index]), outer)
  return {
    write(writer, value, writeChild) {
      settle<readonly number[]>(writer, 2, 'a length changed when it was filled in', (ambient, finding) => {
        const expected = finding.value
        const tallies = talliesFor(expected)
        runUnder(writer, binding(tallies, ambient), writeChild, value)
        finding.value = tallies.map(({ actual }) => actual ?? 0)
        return finding.value.every((count, at) => count === expected?.[at])
      })
    },
    read(reader, readChild) {
      // A stream does not read a slot again when it resumes, so the tallies have to last.
      const tallies = (backendOf(reader).once?.(reader, () => talliesFor()) ?? talliesFor()) as Tally[]
      const value = runUnder(reader, binding(tallies, reader.ambient), readChild)
      tallies.forEach(({ stored = 0, actual = 0 }, index) => {
        if (stored !== actual)
          fail('wrong_length', `the length ${lengths[index]!.name} is ${stored}, but has no content`)
      })
      return value
    },
  }
})
