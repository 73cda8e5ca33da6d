import {
  array,
  asReceived,
  bigEndian,
  bind,
  bits,
  bool,
  bytes,
  enumeration,
  equals,
  extend,
  f32,
  optional,
  padding,
  quantized,
  recursive,
  sizeBounds,
  sparse,
  string,
  struct,
  switchOn,
  tagged,
  u16,
  u32,
  u64,
  u8,
  when,
  type Codec,
} from 'bitloom'
import { toType } from 'bitloom/io-ts'
import { delta, fingerprint, interpolator, since } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const Head = struct({ kind: u8 })
const Move = struct({ x: u16 })
const Packet = Head.pipe(switchOn('body', 'kind', { 1: Move, 2: string() }))

describe('switchOn', () => {
  test('writes the chosen case and no tag of its own', () => {
    expectBytes(Packet, { kind: 1, body: { x: 258 } }, '01 02 01')
    expectBytes(Packet, { kind: 2, body: 'hi' }, '02 02 68 69')
    expectBytes(bigEndian(Packet), { kind: 1, body: { x: 258 } }, '01 01 02')
  })

  test('refuses another tag in both directions, unless there is an otherwise', () => {
    const issue = {
      code: 'unknown_tag',
      path: ['body'],
      bitOffset: 8,
      message: 'body: kind is 7, but the cases are 1 or 2',
    }
    expect(issueOf(Packet.decode(fromHex('07 00')))).toEqual(issue)
    expect(issueOf(Packet.tryEncode({ kind: 7, body: '' } as never))).toEqual(issue)
    const Open = Head.pipe(switchOn('body', 'kind', { 1: Move }, { otherwise: bytes() }))
    expectBytes(Open, { kind: 7, body: fromHex('aa') }, '07 01 aa')
  })

  test("refuses another case's payload, with its path", () => {
    expect(issueOf(Packet.tryEncode({ kind: 1, body: { x: -1 } }))).toMatchObject({
      code: 'out_of_range',
      path: ['body', 'x'],
    })
    expect(issueOf(Packet.tryEncode({ kind: 2, body: { x: 1 } } as never))).toMatchObject({
      code: 'wrong_type',
      path: ['body'],
    })
  })

  test('selects by strings, booleans, bigints and undefined', () => {
    const byName = struct({ k: enumeration(['a', 'b'], { tag: u8 }) }).pipe(
      switchOn('v', 'k', { a: u8, b: u16 }),
    )
    expectBytes(byName, { k: 'b', v: 1 }, '01 01 00')
    expectBytes(
      struct({ k: bool }).pipe(switchOn('v', 'k', { true: bits(7), false: bits(15) })),
      { k: true, v: 1 },
      '03',
    )
    expectBytes(
      struct({ k: u64 }).pipe(switchOn('v', 'k', { 5: u8 })),
      { k: 5n, v: 9 },
      '05 00 00 00 00 00 00 00 09',
    )
    const byAbsence = struct({ k: optional(u8) }).pipe(
      switchOn('v', 'k', { undefined: bits(7) }, { otherwise: u8 }),
    )
    expectBytes(byAbsence, { v: 1 }, '02')
  })

  test('does not take what every object inherits for a case', () => {
    const codec = struct({ k: string() }).pipe(switchOn('v', 'k', { a: u8 }))
    expect(issueOf(codec.decode(string().encode('constructor'))).code).toBe('unknown_tag')
  })

  test('selects as the reader will, by name and by function', () => {
    const Rough = struct({ level: quantized({ min: 0, max: 255, step: 1 }) })
    const byName = Rough.pipe(switchOn('v', 'level', { 2: u16 }, { otherwise: u8 }))
    const byFunction = Rough.pipe(switchOn('v', ({ level }) => level >= 2, { true: u16, false: u8 }))
    expect(toHex(byName.encode({ level: 1.9, v: 5 }))).toBe('02 05 00')
    expect(toHex(byFunction.encode({ level: 1.9, v: 5 }))).toBe('02 05 00')
  })

  test('selects by a field that is itself chosen, left out or not there in a version', () => {
    const Chained = Head.pipe(
      switchOn('sub', 'kind', { 1: u8, 2: u16 }),
      switchOn('v', 'sub', { 3: u8, 4: u16 }),
    )
    expectBytes(Chained, { kind: 2, sub: 3, v: 9 }, '02 03 00 09')
    const Sparse = sparse({ k: u8 }, { defaults: { k: 1 } }).pipe(switchOn('v', 'k', { 1: bits(7), 2: u16 }))
    expectBytes(Sparse, { k: 1, v: 1 }, '02')
    const Later = struct({ k: since(2, u8, { default: 1, onLoss: 'drop' }) }).pipe(
      switchOn('v', 'k', { 1: u8, 2: u16 }),
    )
    expect(toHex(Later.encode({ k: 2, v: 5 }, { version: 1 }))).toBe('05')
    expectBytes(Later, { k: 2, v: 5 }, '02 05 00', { version: 2 })
  })

  test('a case with no value leaves no key', () => {
    const codec = Head.pipe(switchOn('body', 'kind', { 0: padding(8), 1: u8 }))
    expectBytes(codec, { kind: 0 }, '00 00')
    expectBytes(codec, { kind: 1, body: 4 }, '01 04')
  })

  test('mixes with extend, bind, tagged and recursive', () => {
    const Base = Head.pipe(switchOn('n', ({ kind }) => kind, { 1: u8, 2: u16 }))
    expectBytes(Base.pipe(extend({ end: u8 })), { kind: 2, n: 1, end: 7 }, '02 01 00 07')
    expectBytes(
      Base.pipe(bind('data', ({ n }) => bytes({ length: n }))),
      { kind: 1, n: 1, data: fromHex('aa') },
      '01 01 aa',
    )
    expectBytes(tagged('type', { a: Base }, { tag: u8 }), { type: 'a', kind: 1, n: 3 }, '00 01 03')
    const Tree = recursive<unknown>(
      (self) => Head.pipe(switchOn('body', 'kind', { 0: u8, 1: array(self) })) as Codec<unknown>,
    )
    expectBytes(Tree, { kind: 1, body: [{ kind: 0, body: 5 }] }, '01 01 00 05')
  })

  test('is bounded by its smallest and largest case', () => {
    expect(sizeBounds(Head.pipe(switchOn('v', 'kind', { 1: u8, 2: u16 })))).toEqual({
      minBits: 16,
      maxBits: 24,
    })
    expect(sizeBounds(Head.pipe(switchOn('v', 'kind', { 1: u8 }, { otherwise: u32 })))).toEqual({
      minBits: 16,
      maxBits: 40,
    })
  })

  test('has a fingerprint that follows the cases, but not their order in the source', () => {
    const Two = struct({ a: string(), b: string() })
    const prints = [
      Two.pipe(switchOn('v', 'a', { x: u8, y: u16 })),
      Two.pipe(switchOn('v', 'b', { x: u8, y: u16 })),
      Two.pipe(switchOn('v', 'a', { x: u8, y: u32 })),
      Two.pipe(switchOn('v', 'a', { x: u8, z: u16 })),
      Two.pipe(switchOn('v', 'a', { x: u16, y: u8 })),
      Two.pipe(switchOn('v', 'a', { x: u8 }, { otherwise: u16 })),
      Two.pipe(when('v', 'a', u8)),
      Two.pipe(when('v', 'a', u16)),
    ].map((codec) => fingerprint(codec))
    expect(new Set(prints).size).toBe(prints.length)
    expect(fingerprint(Two.pipe(switchOn('v', 'a', { y: u16, x: u8 })))).toBe(prints[0])
  })

  test.each<[() => unknown, string]>([
    [() => switchOn('v', 'kind' as never, {}), 'give at least one case'],
    [() => switchOn('v', 'kind' as never, u8 as never), 'expected an object of cases'],
    [() => switchOn('v', 3 as never, { 1: u8 }), "the selector is an earlier field's name"],
    [() => Head.pipe(switchOn('v', 'kin' as 'kind', { 1: u8 })), 'there is no earlier field "kin"'],
    [
      () => struct({ gap: padding(8) }).pipe(when('v', 'gap' as never, u8)),
      'there is no earlier field "gap"',
    ],
    [() => bigEndian(Head).pipe(switchOn('v', 'kind', { 1: u8 })), 'the base must be a struct'],
    [() => Head.pipe(switchOn('v', 'kind', { 1: bytes({ length: 'rest' }) }), extend({ end: u8 })), 'rest'],
  ])('refuses a wrong definition: %#', (define, reason) => expect(define).toThrow(reason))
})

describe('when', () => {
  const Sprite = struct({ tinted: u8 }).pipe(when('tint', 'tinted', u16))

  test('takes no bits of its own', () => {
    expectBytes(Sprite, { tinted: 2, tint: 258 }, '02 02 01')
    expectBytes(Sprite, { tinted: 0 }, '00')
    expectBytes(Head.pipe(when('gap', ({ kind }) => kind & 1, padding(8))), { kind: 3 }, '03 00')
    expect(sizeBounds(Sprite)).toEqual({ minBits: 8, maxBits: 24 })
  })

  test('neither drops a value nor makes one up', () => {
    expect(issueOf(Sprite.tryEncode({ tinted: 0, tint: 1 }))).toMatchObject({
      code: 'invalid_value',
      path: ['tint'],
    })
    expect(issueOf(Sprite.tryEncode({ tinted: 1 }))).toMatchObject({ code: 'wrong_type', path: ['tint'] })
  })
})

describe('the other tools', () => {
  const Shape = struct({ kind: u8, lit: bool }).pipe(
    switchOn('size', 'kind', { 1: f32, 2: string() }),
    when('glow', 'lit', f32),
  )
  const [one, two, text] = [
    { kind: 1, lit: true, size: 1, glow: 0 },
    { kind: 1, lit: true, size: 3, glow: 4 },
    { kind: 2, lit: false, size: 'big' },
  ] as const

  test('find the laws kept', () => checkLaws(Shape, { runs: 20 }))

  test('send changes within a case and between cases', () => {
    const { diff, patch } = delta(Shape)
    for (const from of [one, two, text])
      for (const to of [one, two, text]) expect(valueOf(patch(from, diff(from, to)))).toStrictEqual(to)
  })

  test('compare, round and blend by the case', () => {
    expect(equals(Shape)(one, { ...one, size: 1 + 1e-12 })).toBe(true)
    expect(equals(Shape)(one, two)).toBe(false)
    expect(asReceived(Shape)({ ...one, size: 0.1 }).size).toBe(Math.fround(0.1))
    expect(interpolator(Shape)(one, two, 0.5)).toEqual({ kind: 1, lit: true, size: 2, glow: 2 })
    expect(interpolator(Shape)(one, text, 0.5)).toEqual(one)
  })

  test('validate for io-ts', () => {
    expect(toType(Shape).is(text)).toBe(true)
    expect(toType(Shape).decode({ ...text, size: 1 })).toMatchObject({
      left: [{ context: [{}, { key: 'size' }] }],
    })
  })
})
