import {
  array,
  enumeration,
  literal,
  quantized,
  sparse,
  string,
  struct,
  tagged,
  u8,
  type Codec,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { constant } from '../../src/compiler/form.js'
import { link } from '../../src/runtime/choice.js'
import { expectBytes, fromHex } from '../support/bytes.js'

const AWKWARD = [
  '"',
  "'",
  '`',
  '\\',
  '\\"',
  'a\nb',
  '\r',
  '\u2028',
  '\u2029',
  '${a}',
  '*/',
  '//',
  '\0',
  '\ud800',
  '$0',
]

/** Without options a call takes the direct function, and with them the one on a cursor. */
function expectOnBothRoutes<T>(codec: Codec<T>, value: NoInfer<T>, hex: string) {
  for (const options of [undefined, {}]) expectBytes(codec, value, hex, options)
}

describe.each([...AWKWARD, 'constructor', 'value'].map((text) => [JSON.stringify(text), text]))(
  '%s',
  (_, text) => {
    test('may be a key', () => {
      expectOnBothRoutes(struct({ [text]: u8 }), { [text]: 7 }, '07')
      expectOnBothRoutes(sparse({ [text]: u8 }, { defaults: { [text]: 1 } }), { [text]: 7 }, '0f 00')
      expectOnBothRoutes(tagged(text, { a: struct({}), [text]: struct({}) }), { [text]: text }, '01')
    })

    test('may be a value', () => {
      expectOnBothRoutes(
        struct({ kind: enumeration(['a', text]), same: literal(text) }),
        { kind: text, same: text },
        '01',
      )
      if (text !== '\ud800')
        expectOnBothRoutes(sparse({ name: string() }, { defaults: { name: text } }), { name: text }, '00')
    })
  },
)

test('a negative number keeps its sign and its place in an expression', () => {
  expectOnBothRoutes(array(enumeration([-1, -0.5, 1e21])), [-0.5, -1, 1e21], '03 21')
  expectOnBothRoutes(quantized({ min: -3, max: -1, step: 1 }), -2, '01')
  expect(struct({ zero: literal(-0) }).decodeOrThrow(fromHex('')).zero).toBe(-0)
})

test.runIf(process.env.BITLOOM_EXPECTED_BACKEND === 'compiler')('every constant prints as itself', () => {
  const values = [...AWKWARD, -0, 0, NaN, -Infinity, 5e-324, 1e21, -1n, null, undefined, true, Symbol(), {}]
  for (const value of values)
    expect(link<() => unknown>({ parameters: [], body: [['return', constant(value)]] })()).toBe(value)
})
