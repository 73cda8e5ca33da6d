import {
  angle,
  array,
  arrayThrough,
  arrayUntil,
  bigUint,
  bind,
  bits,
  bool,
  bytes,
  custom,
  extend,
  f32,
  fixedSize,
  half,
  imap,
  int,
  lengthPrefixed,
  literal,
  mapOf,
  optional,
  quantized,
  quatSmallest3,
  ranged,
  recursive,
  refine,
  setOf,
  sparse,
  string,
  struct,
  tagged,
  u16,
  u32,
  u8,
  varuint,
  withLengths,
  type Codec,
} from 'bitloom'
import {
  atVersion,
  keyedList,
  reference,
  referenceTable,
  since,
  Unresolved,
  versioned,
} from 'bitloom/replication'
import { arbitrary, override, type ArbitraryOptions } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, expectTypeOf, test } from 'vitest'

/** Samples, each of which has been encoded. */
function sample<T>(codec: Codec<T>, options: ArbitraryOptions = {}, count = 200) {
  const values = fc.sample(arbitrary(codec, options), count)
  for (const value of values) codec.encode(value, options)
  return values
}

const seen = <T, K>(values: T[], of: (value: T) => K) => new Set(values.map(of))
const share = <T>(values: T[], test: (value: T) => boolean) => values.filter(test).length / values.length

function smallest<T>(codec: Codec<T>, isWanted: (value: T) => boolean) {
  return fc.check(
    fc.property(arbitrary(codec), (value) => !isWanted(value)),
    { numRuns: 1000 },
  ).counterexample?.[0]
}

test('has the type of its codec', () => {
  expectTypeOf(arbitrary(struct({ a: optional(u8) }))).toEqualTypeOf<fc.Arbitrary<{ a?: number }>>()
  // @ts-expect-error The values must be the codec's.
  expect(() => sample(u8, { overrides: [override(u8, fc.string())] })).toThrow('expected an integer')
})

describe('favours', () => {
  test('the ends of a range', () => {
    expect(sample(int(40))).toEqual(expect.arrayContaining([-(2 ** 39), 2 ** 39 - 1, 0, -1]))
    expect(sample(bigUint(100))).toEqual(expect.arrayContaining([0n, 2n ** 100n - 1n]))
    expect(sample(varuint, {}, 1000)).toEqual(expect.arrayContaining([127, 128, 2 ** 32, 2 ** 53 - 1]))
  })

  test('special floats', () => {
    expect(sample(half, {}, 1000)).toEqual(expect.arrayContaining([NaN, -0, Infinity, 65504, 2 ** -25, 2049]))
  })

  test('values that must be rounded', () => {
    for (const codec of [half, f32, quantized({ min: -1, max: 1, step: 0.01 }), angle({ bits: 8 })]) {
      expect(share(sample(codec), (n) => codec.decodeOrThrow(codec.encode(n)) !== n)).toBeGreaterThan(0.4)
    }
    expect(share(sample(angle({ bits: 8 })), (n) => n < 0 || n > 360)).toBeGreaterThan(0.1)
  })

  test('ties between the components of a rotation', () => {
    expect(
      share(sample(quatSmallest3()), ({ x, y }) => x !== 0 && Math.abs(x) === Math.abs(y)),
    ).toBeGreaterThan(0)
  })

  test('the limits of a length', () => {
    expect([...seen(sample(array(bool, { maxLength: 40 })), ({ length }) => length)]).toEqual(
      expect.arrayContaining([0, 40]),
    )
    expect(seen(sample(bytes(), {}, 500), ({ length }) => length)).toContain(128)
  })

  test('text of every width', () => {
    const widths = seen([...sample(string()).join('')], (char) => new TextEncoder().encode(char).length)
    expect(widths).toEqual(new Set([1, 2, 3, 4]))
  })

  test('the default of a sparse field', () => {
    const atDefault = share(
      sample(sparse({ hp: u32 }, { defaults: { hp: 12345 } })),
      ({ hp }) => hp === 12345,
    )
    expect(atDefault).toBeGreaterThan(0.3)
    expect(atDefault).toBeLessThan(0.7)
  })
})

describe('shrinks', () => {
  test('a boundary to the smallest failure', () => {
    expect(smallest(u32, (n) => n >= 1000)).toBe(1000)
    expect(smallest(quantized({ min: 0, max: 9, bits: 8 }), (n) => n >= 5)).toBe(5)
  })

  test('a long list, text and the fields around them', () => {
    const codec = struct({ name: string(), tag: optional(u8), items: array(u8) })
    expect(smallest(codec, ({ items }) => items.length > 20)).toEqual({
      name: '',
      items: new Array(21).fill(0),
    })
  })

  test('within a refinement and through a conversion', () => {
    const codec = u16.pipe(
      refine((n) => n !== 500, 'taken'),
      imap(String, Number),
    )
    expect(smallest(codec, (text) => Number(text) > 600)).toBe('601')
  })

  test('a dependent field along with its length', () => {
    const codec = struct({ n: u32 }).pipe(bind('items', ({ n }) => array(u8, { length: n })))
    expect(smallest(codec, ({ n }) => n >= 2)).toEqual({ n: 2, items: [0, 0] })
  })
})

describe('bind', () => {
  test('keeps lengths small and other fields large', () => {
    const image = struct({ id: u32, width: u32, height: u32 }).pipe(
      bind('pixels', ({ width, height }) => bytes({ length: width * height })),
    )
    const values = sample(image)
    expect(share(values, ({ pixels }) => pixels.length > 3)).toBeGreaterThan(0.2)
    expect(share(values, ({ id }) => id > 2 ** 16)).toBeGreaterThan(0.1)
  })

  test('passes over earlier fields that leave no value', () => {
    const codec = struct({ low: bits(2) }).pipe(
      bind('index', ({ low }) => ranged(0, low - 1)),
      bind('high', ({ low }) => bits(2).pipe(refine((n) => n > low, 'too low'))),
    )
    expect(seen(sample(codec, {}, 30), ({ low }) => low)).toEqual(new Set([1, 2]))
  })

  test('allows a field that is always large', () => {
    const codec = struct({}).pipe(bind('page', () => bytes({ length: 4096 })))
    expect(sample(codec, {}, 1)[0]!.page).toHaveLength(4096)
  })
})

describe('recursion', () => {
  const depthOf = (value: unknown): number =>
    typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value!).map(depthOf)) : 0

  test('nests and ends, through unions that mostly recur', () => {
    const tree = recursive<object>((self) => {
      const pair = struct({ left: self, right: self })
      return tagged('op', { add: pair, mul: pair, sub: pair, leaf: struct({}) }) as never
    })
    expect(seen(sample(tree, {}, 100), depthOf)).toContain(5)
    expect(Math.max(...seen(sample(tree, { maxDepth: 1 }), depthOf))).toBe(2)
  })

  test('ends when only the outer of two types can', () => {
    const outer = recursive<object>((a) => {
      const inner = recursive<object>((b) => tagged('to', { a: struct({ a }), b: struct({ b }) }) as never)
      return struct({ inner: optional(inner) }) as never
    })
    expect(seen(sample(outer), depthOf).size).toBeGreaterThan(3)
  })

  test('ends through bind', () => {
    const tree = recursive<object>(
      (self) => struct({ n: u8 }).pipe(bind('kids', ({ n }) => array(self, { length: n % 3 }))) as never,
    )
    expect(seen(sample(tree, {}, 30), depthOf).size).toBeGreaterThan(2)
  })

  test('says so if it cannot end', () => {
    const endless = recursive<object>((self) => struct({ next: self }) as never)
    expect(() => sample(endless)).toThrow('no value for next: its recursion never ends')
  })
})

describe('finds values for', () => {
  test('distinct keys, even when there are few', () => {
    expect(seen(sample(mapOf(bool, u8)), ({ size }) => size)).toEqual(new Set([0, 1, 2]))
    expect(sample(setOf(u8, { length: 20 }), {}, 10)[0]!.size).toBe(20)
    const list = keyedList(struct({ id: angle({ bits: 2 }) }), 'id')
    expect(Math.max(...seen(sample(list), ({ length }) => length))).toBe(4)
  })

  test('lists that end by their content', () => {
    expect(seen(sample(arrayUntil(bits(3), 0)), ({ length }) => length).size).toBeGreaterThan(4)
    expect(seen(sample(arrayThrough(u32, (n) => n === 0)), ({ length }) => length).size).toBeGreaterThan(4)
  })

  test('contents that share a detached length', () => {
    const table = withLengths({ n: bits(3) }, ({ n }) =>
      struct({ n: n.slot, ids: setOf(u16, { length: n }), marks: string({ length: n }) }),
    )
    expect(seen(sample(table), ({ ids }) => ids.size).size).toBeGreaterThan(3)
  })

  test('a length that only some counts fit', () => {
    const length = u8.pipe(
      imap(
        (words) => words * 4,
        (count) => count / 4,
      ),
    )
    expect([...seen(sample(bytes({ length })), ({ length }) => length)]).toEqual(
      expect.arrayContaining([0, 4, 8]),
    )
  })

  test('blocks that few values fill', () => {
    expect(seen(sample(fixedSize(bytes({ length: 'rest' }), 50), {}, 20), String).size).toBeGreaterThan(10)
    expect(seen(sample(fixedSize(array(string(), { length: 9 }), 20), {}, 20), String).size).toBeGreaterThan(
      10,
    )
  })

  test('a fallback, with unknown codes', () => {
    const codec = tagged(
      'type',
      { known: struct({}), other: struct({}) },
      { tag: bits(2), fallback: 'other' },
    )
    expect(seen(sample(codec), (value) => ('code' in value ? value.code : 0))).toEqual(new Set([0, 1, 2, 3]))
  })

  test('a custom codec, from its examples and from random bytes', () => {
    const codec = custom<number>({
      write: (writer, value) => writer.write(u32, value),
      read: (reader) => reader.read(u32),
      examples: [123456789],
    })
    expect(sample(codec)).toContain(123456789)
    expect(new Set(sample(codec)).size).toBeGreaterThan(40)
  })

  test('references, resolved and not', () => {
    const references = referenceTable()
    const orc = {}
    references.add(1, orc)
    expect(seen(sample(reference(u8), { references }), (to) => to instanceof Unresolved || to)).toEqual(
      new Set([true, orc]),
    )
  })

  test('the version asked for, or the newest, and for parts with their own', () => {
    const mana = since(2, u8, { default: 100 })
    expect(new Set(sample(mana)).size).toBeGreaterThan(20)
    expect(new Set(sample(mana, { version: 1 }))).toEqual(new Set([100]))
    expect(new Set(sample(atVersion(1, mana)))).toEqual(new Set([100]))
    const nested = versioned(5, versioned([1, 2], mana, { header: u8 }), { header: u8 })
    expect(new Set(sample(nested)).size).toBeGreaterThan(20)
  })
})

describe('overrides', () => {
  const code = string().pipe(refine((text) => /^[A-Z]{3}-\d{4}$/.test(text), 'is no code'))
  const Order = struct({ lines: array(struct({ code }), { length: 1 }) })

  test('are asked for, by path, where a refinement hardly ever passes', () => {
    expect(() => sample(Order)).toThrow(
      /no value for lines\[0\]\.code: 3000 candidates were refused \(is no code\)\. .*override/,
    )
    const dependent = struct({}).pipe(bind('a', () => struct({}).pipe(bind('code', () => code))))
    expect(() => sample(dependent)).toThrow('no value for a.code')
  })

  test('stand in for a part, less the values that it refuses', () => {
    const overrides = [override(code, fc.constantFrom('ABC-1234', 'wrong'))]
    expect(seen(sample(Order, { overrides }), ({ lines }) => lines[0]!.code)).toEqual(new Set(['ABC-1234']))
  })

  test('hold for a struct that was extended or made a case', () => {
    const base = struct({ a: u8, b: u8 })
    const block = lengthPrefixed(struct({ a: u8, b: u8 }))
    const fixed = fc.constant({ a: 1, b: 2 })
    const codec = tagged('type', { extended: base.pipe(extend({ c: literal(3) })), block })
    expect(
      seen(sample(codec, { overrides: [override(base, fixed), override(block, fixed)] }), fc.stringify),
    ).toEqual(new Set(['{"type":"extended","a":1,"b":2,"c":3}', '{"type":"block","a":1,"b":2}']))
  })

  test('must be a codec and a generator', () => {
    expect(() => override(u8, 3 as never)).toThrow('override: give a fast-check arbitrary')
    expect(() => arbitrary(u8, { overrides: [[u8, fc.nat()] as never] })).toThrow(
      "arbitrary: an override's codec",
    )
  })
})

test('keeps to the limits of the call', () => {
  expect(Math.max(...seen(sample(array(u8), { maxItems: 3 }), ({ length }) => length))).toBe(3)
  expect(Math.max(...seen(sample(bytes(), { maxBytes: 5 }), ({ length }) => length))).toBe(4)
})
