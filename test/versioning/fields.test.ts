import {
  array,
  bind,
  bytes,
  custom,
  f32,
  half,
  lengthPrefixed,
  mapOf,
  optional,
  padding,
  recursive,
  sizeBounds,
  struct,
  tagged,
  u16,
  u8,
  varuint,
  type Codec,
} from 'bitloom'
import { byVersion, removed, since, until } from 'bitloom/replication'
import { describe, expect, it, vi } from 'vitest'
import { existsAt } from '../../src/schema/versions.js'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

describe('since', () => {
  const Hero = struct({ hp: u8, mana: since(2, u8, { default: 100 }) })

  it('is on the wire from its version on', () => {
    expectBytes(Hero, { hp: 1, mana: 100 }, '01', { version: 1 })
    expectBytes(Hero, { hp: 1, mana: 5 }, '01 05', { version: 2 })
    expectBytes(Hero, { hp: 1, mana: 5 }, '01 05', { version: 900 })
    expect(toHex(Hero.encode({ hp: 1, mana: 5 }))).toBe('01 05')
    expect(sizeBounds(Hero)).toEqual({ minBits: 8, maxBits: 16 })
  })

  it('needs a version to read', () => {
    expect(issueOf(Hero.decode(fromHex('01 05')))).toMatchObject({
      code: 'unknown_version',
      message: 'mana: a version is needed: the layout changes at 2',
    })
  })

  it('refuses to lose a value, unless told to drop it', () => {
    expect(issueOf(Hero.tryEncode({ hp: 1, mana: 5 }, { version: 1 }))).toEqual({
      code: 'invalid_value',
      path: ['mana'],
      bitOffset: 8,
      message: 'mana: 5 would be lost: the field was added in version 2, and this is not its default',
    })
    expect(since(2, u8, { default: 100, onLoss: 'drop' }).encode(5, { version: 1 })).toHaveLength(0)
  })

  it('compares with the default by bits', () => {
    expect(since(2, half, { default: 0.1 }).encode(0.100001, { version: 1 })).toHaveLength(0)
    expect(since(2, f32, { default: NaN }).encode(NaN, { version: 1 })).toHaveLength(0)
    expect(issueOf(since(2, f32, { default: 0 }).tryEncode(-0, { version: 1 })).code).toBe('invalid_value')
  })

  it('gives each reader a default of its own', () => {
    const given = [1]
    const List = since(2, array(u8), { default: given })
    given.push(2)
    List.decodeOrThrow(fromHex(''), { version: 1 }).push(3)
    expect(List.decodeOrThrow(fromHex(''), { version: 1 })).toEqual([1])
  })

  it('keeps optional fields and fillers what they are', () => {
    const Pet = struct({ pet: since(2, optional(u8)), gap: since(2, padding(7)) })
    expectBytes(Pet, {}, '', { version: 1 })
    expectBytes(Pet, { pet: 3 }, '07 00', { version: 2 })
    expect(issueOf(Pet.tryEncode({ pet: 3 }, { version: 1 })).path).toEqual(['pet'])
  })

  it('adds a field that holds its own struct', () => {
    const Tree = recursive<{ children: unknown[] }>(
      (self) => struct({ children: since(2, array(self), { default: [] }) }) as never,
    )
    expectBytes(Tree, { children: [] }, '', { version: 1 })
    expectBytes(Tree, { children: [{ children: [] }] }, '01 00', { version: 2 })
  })

  it('takes a default that has later fields of its own', () => {
    const Pet = since(2, struct({ age: since(5, u8, { default: 0 }) }), { default: { age: 7 } })
    expectBytes(Pet, { age: 7 }, '', { version: 1 })
    expectBytes(Pet, { age: 0 }, '', { version: 3 })
    expect(issueOf(Pet.tryEncode({ age: 0 }, { version: 1 })).code).toBe('invalid_value')
  })
})

describe('until and removed', () => {
  it('until keeps the old value, and lets it go on saving anew', () => {
    const Hero = struct({ luck: until(3, u8, { default: 0 }), hp: u8 })
    expectBytes(Hero, { luck: 9, hp: 1 }, '09 01', { version: 2 })
    expectBytes(Hero, { luck: 0, hp: 1 }, '01', { version: 3 })
    expect(toHex(Hero.encode({ luck: 9, hp: 1 }))).toBe('01')
    const strict = until(3, u8, { default: 0, onLoss: 'fail' })
    expect(issueOf(strict.tryEncode(9)).message).toContain('the field is gone from version 3 on')
  })

  it('removed leaves no key, and is written as its default', () => {
    const Hero = struct({ luck: removed(3, u8, { default: 7 }), hp: u8 })
    expectBytes(Hero, { hp: 1 }, '07 01', { version: 2 })
    expectBytes(Hero, { hp: 1 }, '01', { version: 3 })
    expect(Hero.decodeOrThrow(fromHex('09 01'), { version: 2 })).toStrictEqual({ hp: 1 })
  })

  it.each([
    ['since outside', since(2, until(4, u8, { default: 9 }), { default: 9 })],
    ['until outside', until(4, since(2, u8, { default: 9 }), { default: 9 })],
  ])('combine with %s', (_, codec) => {
    const versions = [1, 2, 3, 4]
    expect(versions.map((version) => toHex(codec.encode(9, { version })))).toEqual(['', '09', '09', ''])
    expect(versions.map((version) => existsAt(codec.node, version))).toEqual([false, true, true, false])
    expect(issueOf(codec.tryEncode(5, { version: 1 })).code).toBe('invalid_value')
  })
})

describe('byVersion', () => {
  const gold = byVersion(u8, { 5: varuint, 2: u16 })

  it.each([
    [0, 'c8'],
    [1, 'c8'],
    [2, 'c8 00'],
    [4, 'c8 00'],
    [5, 'c8 01'],
  ])('picks the layout of version %d', (version, hex) => expectBytes(gold, 200, hex, { version }))

  it('refuses a value that the old layout cannot hold', () => {
    expect(issueOf(gold.tryEncode(300, { version: 1 })).code).toBe('out_of_range')
  })

  it('orders versions beyond those that JavaScript sorts', () => {
    const dated = byVersion(u8, { 202601010000: varuint, 202501010000: u16 })
    expectBytes(dated, 1, '01 00', { version: 202506010000 })
  })

  it('compiles nothing for a new version number', () => {
    const Purse = struct({ gold })
    Purse.decodeOrThrow(fromHex('01'), { version: 5 })
    const compile = vi.spyOn(globalThis, 'Function')
    for (let version = 0; version < 1000; version++) Purse.decode(fromHex('01'), { version })
    const count = compile.mock.calls.length
    compile.mockRestore()
    expect(count).toBe(0)
  })
})

it('passes the version to any depth', () => {
  const leaf = byVersion(u8, { 2: u16 })
  const seen = custom<number | undefined>({ write: () => {}, read: (reader) => reader.version })
  const Body = struct({ scores: lengthPrefixed(mapOf(u8, leaf)), seen }).pipe(bind('late', () => leaf))
  const Tree: Codec<unknown> = recursive<unknown>(
    (self) =>
      tagged('type', { body: Body, more: struct({ items: array(self) }) }, { tag: u8 }) as Codec<unknown>,
  )
  const tree = (version: number) => ({
    type: 'more',
    items: [{ type: 'body', scores: new Map([[4, 5]]), seen: version, late: 6 }],
  })
  expectBytes(Tree, tree(1), '01 01 00 03 01 04 05 06', { version: 1 })
  expectBytes(Tree, tree(2), '01 01 00 04 01 04 0500 0600', { version: 2 })
})

it('shows a default to the dependent fields after it', () => {
  const Blob = struct({ size: since(2, u8, { default: 1 }) }).pipe(
    bind('data', ({ size }) => bytes({ length: size })),
  )
  expectBytes(Blob, { size: 1, data: fromHex('aa') }, 'aa', { version: 1 })
})

it.each([
  [() => since(1.5, u8, { default: 0 }), 'since: a version is an integer of at least 0, got 1.5'],
  [() => since(2, u8, { default: 300 }), 'since: the default does not fit: 300'],
  [() => since(2, u8, undefined as never), 'since: give a default'],
  [() => since(2, u8, 5 as never), 'since: give a default'],
  [() => since(2, optional(u8), 5 as never), 'since: expected an object of options, got 5'],
  [() => until(2, u8, { default: 0, onLoss: 'keep' as never }), 'until: onLoss is "fail" or "drop"'],
  [() => removed(2, 5 as never), 'removed: the argument must be a codec'],
  [() => byVersion(u8, {}), 'byVersion: give at least one later layout'],
  [() => byVersion(u8, { 1.5: u8 }), 'byVersion: "1.5" is not a version'],
  [() => byVersion(u8, { 2: optional(u8) as never }), 'version 2 is optional, but the oldest is required'],
])('refuses a bad definition: %#', (define, message) => expect(define).toThrow(message))
