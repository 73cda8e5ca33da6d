import { context } from 'bitloom'
import fc from 'fast-check'
import { extentOf } from '../../src/schema/measure.js'
import { from, integers, lengthOptions, maybe, oneOf } from './leaf-schemas.js'
import { call, callback, defined, named, piped, Term } from './terms.js'

// The random schemas of file formats: switches, contexts, state, pointers and transforms.

type Schemas = fc.Arbitrary<Term>

/** The same values, from a codec that something can follow. */
export function confined(term: Term): Term {
  return extentOf(term.value.node).greedy ? call('lengthPrefixed', term) : term
}

/** A function that gives one of two codecs. */
const choosing = <A>(test: (argument: A) => boolean, first: Term, second: Term) =>
  new Term(`(x) => (${String(test)})(x) ? ${first.text} : ${second.text}`, (argument: A) =>
    test(argument) ? first.value : second.value,
  )

export function switches(part: Schemas): Schemas {
  const selections = oneOf<[tag: Term, selector: unknown, first: string, second: string][]>(
    [named('bool'), 'tag', 'true', 'false'],
    [call('bits', 2), 'tag', '0', '3'],
    [call('enumeration', ['a', 'b', 'c']), 'tag', 'c', 'a'],
    [call('quantized', { min: 0, max: 3, step: 1 }), 'tag', '1', '2'],
    [named('half'), ({ tag }: { tag: number }) => tag > 0, 'true', 'false'],
  )
  return fc.oneof(
    defined([selections, part, part, maybe(part)], ([tag, selector, a, b], first, second, otherwise) =>
      piped(
        call('struct', { tag }),
        'switchOn',
        'body',
        selector,
        { [a]: first, [b]: second },
        { otherwise },
      ),
    ),
    defined([selections, part, maybe(integers)], ([tag, selector], body, last) => {
      const base = piped(call('struct', { tag }), 'when', 'body', selector, body)
      return last ? piped(base, 'extend', { last }) : base
    }),
  )
}

/** It has a default, so that a codec which uses it works by itself too. */
const wide = new Term('wide', context('wide', { default: false }))

export const contextuals = (item: Schemas): Schemas =>
  defined([item, item], (first, second) =>
    call(
      'withContext',
      wide,
      choosing((isWide: boolean) => isWide, first, second),
    ),
  )

/** `user` is a schema that has contextual codecs inside. */
export const providers = (user: Schemas): Schemas =>
  fc.oneof(
    defined([user, fc.boolean()], (body, isWide) => call('provide', body, wide, isWide)),
    defined([user], (body) =>
      piped(
        call('struct', { isWide: named('bool') }),
        'bind',
        'body',
        callback('{ isWide }', { isWide: true }, ({ isWide }) =>
          call('provide', body, wide, new Term('isWide', isWide)),
        ),
      ),
    ),
  )

export const statefulLists = (item: Schemas): Schemas =>
  defined([item, item, oneOf(named('i8'), named('half')), lengthOptions], (first, second, step, lengths) =>
    call(
      'arrayWithState',
      choosing(
        ({ rises }: { rises: number }) => rises % 2 === 0,
        call('struct', { step, item: first }),
        call('struct', { step, item: second }),
      ),
      {
        initial: () => ({ rises: 0 }),
        next: (state: { rises: number }, { step }: { step: number }) => ((state.rises += +(step > 0)), state),
        ...lengths,
      },
    ),
  )

/** These need an address space around them. */
export function pointers(part: Schemas): Schemas {
  const widths = oneOf(named('u32'), named('varuint'), call('bits', 21))
  const options = fc.record({
    offset: widths,
    size: maybe(widths),
    unit: oneOf(undefined, undefined, 4),
    align: oneOf(undefined, undefined, 2),
    absent: oneOf(undefined, undefined, 0),
    trailing: oneOf(undefined, undefined, undefined, 'skip'),
  })
  // A target that takes the rest would take the zeros that fill its last unit too.
  return defined([part, options], (target, options) =>
    call('pointer', options.unit ? confined(target) : target, options),
  )
}

/** `holder` is a schema that has pointers inside. */
export function spaces(holder: Schemas, item: Schemas): Schemas {
  const keep = oneOf(undefined, true)
  return fc.oneof(
    { arbitrary: defined([holder, keep], (root, keep) => call('addressSpace', root, { keep })), weight: 5 },
    defined([item, holder, from(0, 3), keep], (placed, root, gap, keep) => {
      const footer = call('placedAt', named('u16'), -2 - gap)
      return call('addressSpace', call('struct', { footer, placed, root }), { keep })
    }),
    defined([holder, from(4, 9), keep], (root, position, keep) => {
      const fields = {
        rest: call('pointer', root, { offset: named('u32') }),
        placed: call('placedAt', named('u16'), position),
      }
      return call('addressSpace', call('struct', fields), { keep })
    }),
  )
}

export function transforms(part: Schemas): Schemas {
  const functions = oneOf<object[]>(
    {
      name: 'reverse',
      decode: (bytes: Uint8Array) => bytes.reverse(),
      encode: (bytes: Uint8Array) => bytes.reverse(),
    },
    // Like compression, this has many stored forms of one content: the first byte is the key.
    {
      name: 'xor',
      decode: (bytes: Uint8Array) => bytes.subarray(1).map((byte) => byte ^ bytes[0]!),
      encode: (bytes: Uint8Array) => Uint8Array.from([0, ...bytes], (byte) => byte ^ 90),
    },
  )
  const length = oneOf<unknown[]>(undefined, named('varuint'), named('u32'), call('bits', 21))
  return defined([part, functions, length, oneOf(undefined, true)], (content, functions, length, keep) =>
    call('transformed', content, { ...functions, length, keep }),
  )
}

/** Blocks that are read in part or later, lists with flags, sorted maps and alternatives. */
export function smallerStructures(part: Schemas): Schemas {
  const item = part.map(confined)
  return fc.oneof(
    defined([item], (content) => call('lengthPrefixed', call('withRest', content))),
    defined([part, oneOf(undefined, named('u32'))], (content, length) =>
      call('onDemand', content, { length }),
    ),
    defined([item, oneOf(undefined, named('u8'))], (each, flag) => call('arrayWhile', each, { flag })),
    defined([integers, item], (key, value) => call('inKeyOrder', call('mapOf', key, value))),
    defined([item, item], (first, second) =>
      call('firstOf', 'type', {
        first: call('struct', { mark: call('magic', [1]), first }),
        second: call('struct', { mark: call('magic', [2]), second }),
      }),
    ),
  )
}
