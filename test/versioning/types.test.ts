import {
  enumeration,
  f32,
  half,
  optional,
  setOf,
  string,
  struct,
  u16,
  u8,
  type Codec,
  type Infer,
} from 'bitloom'
import { byVersion, decodeVersioned, removed, since, until, versioned } from 'bitloom/replication'
import { expect, expectTypeOf, it } from 'vitest'
import { valueOf } from '../support/bytes.js'

// tsc checks these.

it('gives fields their plain types', () => {
  const Hero = struct({
    mode: since(2, enumeration(['a', 'b']), { default: 'a' }),
    pet: since(2, optional(u8)),
    luck: until(3, u8, { default: 0 }),
    lives: removed(3, u8, { default: 0 }),
    speed: byVersion(half, { 2: f32, 3: u16 }),
  })
  expectTypeOf(Hero.decodeOrThrow(Uint8Array.of(0, 0, 0, 0), { version: 1 })).toEqualTypeOf<{
    mode: 'a' | 'b'
    pet?: number
    luck: number
    speed: number
  }>()
  // @ts-expect-error A required field needs a default.
  expect(() => since(2, u8)).toThrow()
  // @ts-expect-error The default has the field's type.
  expect(() => since(2, enumeration(['a']), { default: 'b' })).toThrow()
  // @ts-expect-error A later layout holds the oldest one's values.
  byVersion(u8, { 2: string() })
  // @ts-expect-error An old layout may not lack a field.
  byVersion(struct({ a: u8 }), { 2: struct({ a: u8, b: u8 }) })
})

it('checks every step of a chain', () => {
  const [V1, V2, V3] = [struct({ a: u8 }), struct({ b: u8 }), struct({ c: enumeration(['x', 'y']) })]
  const toV3 = ({ b }: Infer<typeof V2>): Infer<typeof V3> => ({ c: b ? 'x' : 'y' })
  const first = versioned(1, V1, { header: u8 })
  const Save = first.migrate(2, V2, { up: ({ a }) => ({ b: a }) }).migrate(3, V3, { up: toV3 })
  expectTypeOf(Save).toExtend<Codec<{ c: 'x' | 'y' }>>()
  expectTypeOf(valueOf(decodeVersioned(Save, Uint8Array.of(1, 1))).version).toEqualTypeOf<number>()
  first.migrate(2, V3, { up: () => ({ c: 'x' }) })
  // @ts-expect-error The migration is missing.
  expect(() => first.migrate(2, V2)).toThrow()
  // @ts-expect-error The step to version 2 is missing.
  first.migrate(3, V3, { up: toV3 })
  // @ts-expect-error The result lacks a field.
  first.migrate(2, V2, { up: () => ({}) })
  // @ts-expect-error The result of down is ill-typed.
  first.migrate(2, V2, { up: ({ a }) => ({ b: a }), down: ({ b }) => ({ a: String(b) }) })
})

it('lets a later layout hold more values, but not fewer', () => {
  const [two, three] = [enumeration(['a', 'b']), enumeration(['a', 'b', 'c'])]
  const Game = struct({
    mode: byVersion(two, { 2: three }),
    seen: since(2, setOf(u8), { default: new Set() }),
  })
  const old = Game.decodeOrThrow(Uint8Array.of(1), { version: 1 })
  expectTypeOf(old).toEqualTypeOf<{ mode: 'a' | 'b' | 'c'; seen: Set<number> }>()
  expect(old).toEqual({ mode: 'b', seen: new Set() })
  expect(Game.encode({ ...old, mode: 'c' })).toEqual(Uint8Array.of(2, 0))
  expect(() => Game.encode({ ...old, mode: 'c' }, { version: 1 })).toThrow(
    'mode: expected "a" or "b", got "c"',
  )
  // @ts-expect-error An old value would have no place.
  byVersion(three, { 2: two })
})
