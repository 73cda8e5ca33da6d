import { bytes, f32, imap, mapOf, padding, setOf, sparse, struct, tagged, u8, type Codec } from 'bitloom'
import { reference } from 'bitloom/replication'
import { expect, it } from 'vitest'
import { fromHex, issueOf, toHex } from '../support/bytes.js'

it.each([
  ['with a cursor', bytes({ length: 'rest' }), (depth: number) => new Uint8Array(depth)],
  [
    'without one',
    u8.pipe(
      imap(
        (n) => new Uint8Array(n),
        ({ length }) => length,
      ),
    ),
    (depth: number) => Uint8Array.of(depth),
  ],
])('a failure under nested decodes is not retried at every level, %s', (_, outer, input) => {
  let calls = 0
  const open = (inner: Uint8Array): unknown => {
    calls++
    if (inner.length === 0) throw new Error('empty')
    return Envelope.decodeOrThrow(input(inner.length - 1))
  }
  const Envelope: Codec<unknown> = (outer as Codec<Uint8Array>).pipe(imap(open, () => new Uint8Array()))
  expect(issueOf(Envelope.decode(input(16))).message).toBe('empty')
  expect(calls).toBeLessThan(200)
})

it('padding inside a struct is checked', () => {
  expect(issueOf(struct({ gap: padding(4) }).decode(fromHex('04')))).toMatchObject({
    code: 'invalid_value',
    path: ['gap'],
  })
})

it('a key that rounds to −0 is written as the 0 that it becomes', () => {
  expect(toHex(mapOf(f32, u8).encode(new Map([[-1e-60, 1]])))).toBe('01 00 00 00 00 01')
})

it('a filler can have no default', () => {
  expect(() => sparse({ gap: padding(1) }, { defaults: { gap: undefined } as never })).toThrow('sparse: gap')
})

it("a fallback's issues have the paths of its value", () => {
  const codec = tagged('t', { a: struct({}), other: struct({ x: u8 }) }, { tag: u8, fallback: 'other' })
  expect(issueOf(codec.decode(fromHex('04'))).path).toEqual(['x'])
})

it('a set refuses a repeated reference, even if the resolver has no idOf', () => {
  const target = {}
  const result = setOf(reference()).decode(fromHex('02 01 01'), { references: { resolve: () => target } })
  expect(issueOf(result).code).toBe('duplicate_key')
})
