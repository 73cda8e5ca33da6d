import {
  array,
  bind,
  bool,
  bytes,
  extend,
  half,
  optional,
  padding,
  presentIf,
  quantized,
  string,
  struct,
  u16,
  u8,
  type Infer,
} from 'bitloom'
import { arbitrary, checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, expectTypeOf, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

const Image = struct({ width: u8, height: u8 }).pipe(
  bind('pixels', ({ width, height }) => bytes({ length: width * height })),
  extend({ end: u8 }),
)
const Move = struct({ flying: bool }).pipe(bind('height', ({ flying }) => presentIf(flying, u16)))

describe('bind', () => {
  test('chooses from the earlier fields', () => {
    expectBytes(Image, { width: 2, height: 1, pixels: fromHex('0a 0b'), end: 9 }, '02 01 0a 0b 09')
  })

  test('sees earlier bound fields', () => {
    const Wide = struct({ wide: u8 }).pipe(
      bind('count', ({ wide }) => (wide ? u16 : u8)),
      bind('items', ({ count }) => array(u8, { length: count })),
    )
    expectBytes(Wide, { wide: 1, count: 1, items: [7] }, '01 01 00 07')
    expectBytes(Wide, { wide: 0, count: 1, items: [7] }, '00 01 07')
  })

  test('the writer chooses from rounded fields, as the reader will', () => {
    const Rounded = struct({ level: quantized({ min: 0, max: 255, step: 1 }) }).pipe(
      bind('extra', ({ level }) => (level === 0 ? u8 : u16)),
    )
    expect(toHex(Rounded.encode({ level: 0.2, extra: 5 }))).toBe('00 05')
  })

  test('failures have the path and the offset', () => {
    const place = { path: ['pixels'], bitOffset: 16 }
    expect(issueOf(Image.tryEncode({ width: 2, height: 2, pixels: fromHex('00'), end: 0 }))).toMatchObject({
      code: 'wrong_length',
      ...place,
    })
    expect(issueOf(Image.decode(fromHex('ff ff 00')))).toMatchObject({ code: 'truncated', ...place })
    const Broken = struct({ size: u16 }).pipe(bind('pixels', ({ size }) => bytes({ length: size - 1 })))
    expect(issueOf(Broken.decode(fromHex('00 00')))).toMatchObject({ code: 'invalid_value', ...place })
  })

  test('types', () => {
    expectTypeOf<Infer<typeof Image>>().toEqualTypeOf<{
      width: number
      height: number
      pixels: Uint8Array
      end: number
    }>()
    expectTypeOf<Infer<typeof Move>>().toEqualTypeOf<{ flying: boolean; height?: number }>()
    const base = struct({ kind: u8, note: optional(u8), gap: padding(7) })
    const Either = base.pipe(
      bind('body', (previous) => {
        expectTypeOf(previous).toEqualTypeOf<Readonly<{ kind: number; note?: number }>>()
        return previous.kind ? string() : half
      }),
      bind('fill', ({ kind }) => padding(kind)),
    )
    expectTypeOf(Either.decodeOrThrow).returns.toEqualTypeOf<{
      kind: number
      note?: number
      body: string | number
    }>()
    // @ts-expect-error -- the name is taken
    expect(() => base.pipe(bind('kind', () => u8))).toThrow('bind: there is already a field named kind')
    // @ts-expect-error -- there is no such earlier field
    base.pipe(bind('body', ({ later }) => (later ? u8 : u16)))
  })

  test('arbitrary follows it', () => {
    const Row = struct({ count: u8 }).pipe(bind('items', ({ count }) => array(bool, { length: count })))
    const rows = fc.sample(arbitrary(Row), 50)
    expect(rows.map(({ items }) => items.length)).toEqual(rows.map(({ count }) => count))
    expect(new Set(rows.map(({ count }) => count)).size).toBeGreaterThan(5)
  })
})

describe('presentIf', () => {
  test('takes no bit of its own, and leaves no key', () => {
    expectBytes(Move, { flying: false }, '00')
    expectBytes(Move, { flying: true, height: 3 }, '07 00 00')
  })

  test('a value must agree with the condition', () => {
    expect(issueOf(Move.tryEncode({ flying: false, height: 3 }))).toMatchObject({
      code: 'invalid_value',
      message: 'height: has no place in this layout, but is 3',
    })
    expect(issueOf(Move.tryEncode({ flying: true }))).toMatchObject({ code: 'wrong_type', path: ['height'] })
    expect(() => presentIf(1 as never, u8)).toThrow('presentIf: expected a boolean, got 1')
  })

  test('is lawful', () => checkLaws(Move))
})
