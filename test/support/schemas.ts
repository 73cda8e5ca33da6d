import { sizeBounds, type Codec } from 'bitloom'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import {
  confined,
  contextuals,
  pointers,
  providers,
  smallerStructures,
  spaces,
  statefulLists,
  switches,
  transforms,
} from './format-schemas.js'
import {
  fillers,
  from,
  integers,
  leaves,
  lengthOptions,
  maybe,
  names,
  oneOf,
  prefixes,
  scalars,
  strings,
} from './leaf-schemas.js'
import { call, callback, data, defined, named, piped, Term } from './terms.js'

export { confined }

type Schemas = fc.Arbitrary<Term>
type Fields = Record<string, Term>

/** The versions that random schemas know. Each can be written and read. */
export const VERSIONS = [1, 2, 3]

/** Random codecs, nested up to `depth` deep. They shrink, and print as the source that builds them. */
export function schemas(depth = 3): Schemas {
  if (depth === 0) return leaves
  const part = schemas(depth - 1)
  // Pointers and contextual codecs meet their frames through a level of any other kind.
  const held = (inner: Schemas) => around(fc.oneof({ arbitrary: inner, weight: 3 }, leaves))
  const [item, pointing] = [part.map(confined), pointers(part)]
  // The targets follow the root, so it cannot take the rest.
  const holder = held(fc.oneof(pointing, pointing, pointers(around(pointing).map(confined)))).map(confined)
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: around(part), weight: 13 },
    providers(held(contextuals(item)).map(confined)),
    { arbitrary: spaces(holder, item), weight: 2 },
  )
}

/** The part itself, or one more level of nesting. */
function around(part: Schemas): Schemas {
  const kinds = [records, records, lists, unions, blocks, conversions, dependents, recursions, versions]
  return fc.oneof(
    { withCrossShrink: true },
    part,
    ...kinds.map((kind) => kind(part)),
    switches(part),
    statefulLists(part.map(confined)),
    transforms(part.map(inSpace)),
    smallerStructures(part.map(inSpace)),
  )
}

/** The same values, from a codec that works by itself. This goes by the text, since `bind` hides its pointers. */
const inSpace = (term: Term) => (term.text.includes('pointer(') ? call('addressSpace', term) : term)

/** Structs of so many fields that the compiler splits them into several functions. */
export function wideSchemas(): Schemas {
  const fields = fc.array(schemas(1).map(confined), { minLength: 150, maxLength: 200 })
  return defined([fields], (all) =>
    call('struct', Object.fromEntries(all.map((each, at) => [`f${at}`, each]))),
  )
}

/** Runs of fixed fields at every bit offset, which the compiler fuses into words. */
export function flatSchemas(): Schemas {
  const fields = fc.array(fc.oneof({ arbitrary: scalars, weight: 9 }, fillers), {
    maxLength: 24,
    size: 'max',
  })
  return defined([fields], (all) =>
    call('struct', Object.fromEntries(all.map((each, at) => [`f${at}`, each]))),
  )
}

/** A default or a size that fits under one value of the context may not under another. */
const hasFixedType = ({ text }: Term) => !text.includes('withContext(')

const seeds = fc.noShrink(fc.nat())
const exampleOf = ({ value }: Term, seed: number, version?: number) =>
  fc.sample(arbitrary(value, { version }), { seed, numRuns: 1 })[0]

function shapes(part: Schemas): fc.Arbitrary<Fields> {
  const field = fc.oneof({ withCrossShrink: true }, leaves, { arbitrary: part, weight: 6 }, fillers)
  return fc
    .tuple(names, fc.array(field, { maxLength: 5, size: 'max' }))
    .map(([keys, fields]) =>
      Object.fromEntries(fields.slice(0, keys.length).map((each, at) => [keys[at], each])),
    )
}

const structs = (part: Schemas) => defined([shapes(part)], (fields) => call('struct', fields))

function records(part: Schemas): Schemas {
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: structs(part), weight: 4 },
    defined([fc.array(part, { maxLength: 4 })], (items) => call('tuple', items)),
    defined([oneOf('vec2', 'vec3', 'vec4'), part], call),
    defined([structs(part), part], (base, added) => piped(base, 'extend', { added })),
    defined([shapes(part), seeds, maybe(oneOf(8, 33))], (fields, seed, maskBits) => {
      const some = Object.entries(fields).filter(
        ([, field], at) => (seed >> (2 * at)) & 3 && hasFixedType(field),
      )
      const defaults = Object.fromEntries(some.map(([key, field]) => [key, data(exampleOf(field, seed, 1))]))
      return call('sparse', fields, { defaults, maskBits })
    }),
  )
}

function lists(part: Schemas): Schemas {
  const keyed = fc.record({ length: oneOf(undefined, named('u8'), call('bits', 2)) })
  const key = fc.oneof(leaves, structs(leaves))
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: defined([part, lengthOptions], (item, options) => call('array', item, options)), weight: 4 },
    defined([key, part, keyed], (key, value, options) => call('mapOf', key, value, options)),
    defined([key, keyed], (item, options) => call('setOf', item, options)),
    defined([part, maybe(strings), keyed], (value, key, options) =>
      call('recordOf', value, { key, ...options }),
    ),
    defined([part], (item) => call('nonEmptyArray', item)),
    defined([leaves, part, keyed], (id, rest, options) =>
      call('keyedList', call('struct', { id, rest }), 'id', options),
    ),
    defined([scalars, seeds], (item, seed) => call('arrayUntil', item, data(exampleOf(item, seed)))),
    defined([part], (item) => call('arrayUntil', call('tuple', [named('u8'), item]), call('magic', 'END'))),
    defined([part], (item) =>
      call(
        'arrayThrough',
        call('struct', { last: named('bool'), item }),
        ({ last }: { last: boolean }) => last,
      ),
    ),
  )
}

class Sword {
  sharp = true
}
class Shield {
  raised = false
}
const [sword, shield] = [new Term('Sword', Sword), new Term('Shield', Shield)]

function unions(part: Schemas): Schemas {
  const body = fc.oneof(
    { withCrossShrink: true },
    { arbitrary: structs(part), weight: 3 },
    defined([oneOf('lengthPrefixed', 'bigEndian'), structs(part)], call),
  )
  const cases = fc
    .array(body, { minLength: 1, maxLength: 4 })
    .map((all) => Object.fromEntries(all.map((each, at) => [`c${at}`, each])))
  const codes = (cases: Fields) =>
    Object.fromEntries(Object.keys(cases).map((name, at) => [name, 7 - 2 * at]))
  const tags = oneOf(
    named('u8'),
    named('u16'),
    named('varuint'),
    call('bits', 5),
    call('string', { length: 2 }),
  )
  const classes = { codes: { sword: 3, shield: 200 } }
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: defined([oneOf('optional', 'nullable', 'option'), part], call), weight: 3 },
    defined([cases], (cases) => call('tagged', 'type', cases)),
    defined([cases, maybe(integers)], (cases, tag) =>
      call('tagged', 'type', cases, { tag, codes: codes(cases) }),
    ),
    defined([cases, body, tags], (cases, other, tag) =>
      call('tagged', 'type', { ...cases, other }, { tag, fallback: 'other' }),
    ),
    defined([part, part], (left, right) => call('either', left, right)),
    defined([structs(part), structs(part), maybe(oneOf('shield'))], (first, second, fallback) =>
      call(
        'classUnion',
        { sword: call('instance', sword, first), shield: call('instance', shield, second) },
        { ...classes, fallback },
      ),
    ),
    defined([structs(part)], (shared) => call('interfaceUnion', shared, { sword, shield }, classes)),
  )
}

function blocks(part: Schemas): Schemas {
  const trailing = oneOf(undefined, 'skip')
  const length = oneOf(undefined, named('u16'), named('u32'), call('bits', 21), named('varint'))
  const sums = oneOf<object[]>(
    {},
    { position: 'before' },
    { sum: call('bits', 5), compute: (bytes: Uint8Array) => bytes.reduce((sum, byte) => sum ^ byte, 0) & 31 },
  )
  return fc.oneof(
    defined([oneOf('bigEndian', 'littleEndian'), part], call),
    defined([part, length, oneOf(undefined, 'bits'), trailing], (content, length, unit, trailing) =>
      call('lengthPrefixed', content, { length, unit, trailing }),
    ),
    defined([part.map(confined), seeds, trailing], (content, seed, trailing) => {
      if (!hasFixedType(content)) return undefined
      const whole = inSpace(content)
      const sizes = [...VERSIONS, undefined].map(
        (version) => whole.value.encode(exampleOf(whole, seed, version), { version }).length,
      )
      return call('fixedSize', content, Math.max(...sizes) + (seed % 4), { trailing })
    }),
    defined([part, sums], (content, options) => call('checksummed', content, options)),
    defined([fc.array(scalars, { maxLength: 4 })], (items) => {
      const gap = -sizeBounds(call('tuple', items).value).minBits & 7
      return call('msbFirst', call('tuple', [...items, call('padding', gap)]))
    }),
  )
}

function conversions(part: Schemas): Schemas {
  const box = (inner: unknown) => ({ inner })
  const unbox = ({ inner }: { inner: unknown }) => inner
  return fc.oneof(
    defined([part], (inner) => piped(inner, 'imap', box, unbox)),
    defined([integers], (id) => call('reference', id)),
    defined([part], (inner) => piped(inner, 'refine', (value: unknown) => value !== 'refused', 'no')),
  )
}

function dependents(part: Schemas): Schemas {
  const counts = oneOf(named('u32'), call('bits', 2), named('varuint'))
  const bound = (earlier: Term, choose: (value: never) => Term, example: unknown) =>
    piped(
      call('struct', { earlier }),
      'bind',
      'later',
      callback('{ earlier }', { earlier: example }, ({ earlier }) => choose(earlier as never)),
    )
  const item = part.map(confined)
  return fc.oneof(
    defined([counts, item], (count, item) =>
      bound(count, (length: number) => call('array', item, { length: new Term('earlier', length) }), 1),
    ),
    defined([item], (later) =>
      bound(named('bool'), (flag: boolean) => call('presentIf', new Term('earlier', flag), later), true),
    ),
    defined([item, item], (first, second) => {
      const choose = (n: number) => (n > 0 ? first : second)
      return bound(
        named('half'),
        (n) => new Term(`earlier > 0 ? ${first.text} : ${second.text}`, choose(n).value),
        0,
      )
    }),
    defined([prefixes, item, maybe(item)], (stored, first, second) => {
      const layout = ({ n }: { n: { slot: unknown } }) => {
        const length = new Term('n', n)
        return call('struct', {
          slot: new Term('n.slot', n.slot),
          flag: named('bool'),
          first: call('array', first, { length }),
          second: second ? call('array', second, { length }) : call('bytes', { length }),
        })
      }
      const example = { n: { ...named('u8').value, slot: named('u8').value } }
      return call('withLengths', { n: stored }, callback('{ n }', example, layout))
    }),
  )
}

function recursions(part: Schemas): Schemas {
  const layouts: ((item: Term, self: Term) => Term)[] = [
    (item, self) => call('struct', { item, next: call('optional', self) }),
    (item, self) => call('struct', { item, children: call('array', self, { maxLength: 3 }) }),
    (item, self) =>
      call('tagged', 'type', {
        pair: call('struct', { left: self, right: call('lengthPrefixed', self) }),
        leaf: call('struct', { item }),
      }),
  ]
  return defined([part.map(confined), oneOf(...layouts)], (item, layout) =>
    call(
      'recursive',
      callback('self', named('u8').value, (self) => layout(item, new Term('self', self))),
    ),
  )
}

const builtIn = ({ text, value }: Term, options: object) =>
  new Term(`${text}.with(${JSON.stringify(options)})`, value.with(options))

function versions(part: Schemas): Schemas {
  const header = oneOf(undefined, named('u8'), call('bits', 2))
  return fc.oneof(
    defined([oneOf('since', 'until', 'removed'), from(2, 3), part, seeds], (name, version, field, seed) =>
      hasFixedType(field)
        ? call(name, version, field, { default: data(exampleOf(field, seed, 1)) })
        : undefined,
    ),
    defined([integers, integers], (oldest, later) => call('byVersion', oldest, { 2: later })),
    defined([from(1, 3), part], (version, inner) => call('atVersion', version, inner)),
    defined([part, oneOf<object[]>({ version: 2 }, { maxItems: 2 ** 20 }, { maxBytes: 2 ** 24 })], builtIn),
    defined([part, header], (inner, header) => call('versioned', VERSIONS, inner, { header })),
    defined([part, header], (inner, header) => {
      const first = call('versioned', [1, 2], inner, { header })
      const next = call('tuple', [inner])
      const migration = { up: (old: unknown) => [old], down: ([value]: unknown[]) => value }
      const { migrate } = first.value as unknown as { migrate: (...parameters: unknown[]) => Codec<unknown> }
      const text = `${first.text}.migrate(3, ${next.text}, { up: (old) => [old], down: ([value]) => value })`
      return new Term(text, migrate(3, next.value, migration))
    }),
  )
}

/** Set BITLOOM_EFFORT to try so many times more schemas than CI does. */
export const runs = (count: number) => ({ numRuns: count * Number(process.env.BITLOOM_EFFORT ?? 1) })
