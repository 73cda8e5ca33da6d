import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { JsonDocument } from '../../src/cli/json-text/document.js'
import { printJson } from '../../src/cli/json-text/print.js'

const documentOf = (text: string | Uint8Array) =>
  new JsonDocument({ name: 'a.json', bytes: Buffer.from(text) })
const parse = (text: string | Uint8Array) => documentOf(text).parse()
const printed = (json: unknown) => [...printJson(json)].join('')
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')
const anyJson = fc.json({ stringUnit: 'binary' })

describe('reading', () => {
  test('gives what JSON.parse does, however the text is spaced', () => {
    fc.assert(
      fc.property(anyJson, (text) => {
        const json = JSON.parse(text)
        for (const spelling of [text, JSON.stringify(json, null, '\t'), printed(json)])
          expect(JSON.stringify(parse(spelling))).toBe(JSON.stringify(json))
      }),
      { seed: 1, numRuns: 200 },
    )
  })

  test('takes no damaged text that JSON.parse refuses', () => {
    const slips = fc.constantFrom('', ...'",:[]{}\\-+.0e \nx')
    fc.assert(
      fc.property(fc.json({ maxDepth: 2 }), fc.nat(), fc.nat(1), slips, (text, place, cut, slip) => {
        const at = place % text.length
        const damaged = text.slice(0, at) + slip + text.slice(at + cut)
        let json
        try {
          json = parse(damaged)
        } catch (error) {
          expect((error as Error).message).toMatch(/^a\.json:\d+:\d+: /)
          return
        }
        expect(JSON.stringify(json)).toBe(JSON.stringify(JSON.parse(damaged)))
      }),
      { seed: 1, numRuns: 500 },
    )
  })

  const text = '{\r\n  "name": "Zoë 🐉"\r\n}\r\n'
  test.each([
    ['CRLF', text],
    ['UTF-8 with a mark', `\ufeff${text}`],
    ['UTF-16 LE', utf16(text)],
    ['UTF-16 BE', utf16(text).swap16()],
  ])('takes %s', (_, bytes) => expect(parse(bytes)).toEqual({ name: 'Zoë 🐉' }))

  test('keeps a key named __proto__, and a mark that starts a string', () => {
    expect(Object.entries(parse('{"__proto__": "\ufeffa"}') as object)).toEqual([['__proto__', '\ufeffa']])
  })

  test('tells apart short strings of one hash', () => {
    expect(parse('["Aa", "BB", "Aa"]')).toEqual(['Aa', 'BB', 'Aa'])
  })

  test.each([
    '9007199254740992',
    '18446744073709551616',
    '18446744073709552000',
    '1e23',
    '1.0E+2',
    '0.10000000000000001',
    '0.1000000000000000055511151231257827',
    '1.50000000000000000000',
    '5e-324',
    '0e999',
    '-0',
  ])('takes %s as exact', (number) => expect(parse(number)).toBe(Number(number)))

  test.each<[string | Uint8Array, string]>([
    ['', '1:1: the file is empty'],
    ['{\n  // gold\n  "a": 1\n}', '2:3: JSON allows no comments'],
    ['{"a": 1 /* gold */}', '1:9: JSON allows no comments'],
    ['{"a": [1, 2,\r\n]}', '1:12: a: JSON allows no trailing comma'],
    ['{"a": 1 , }', '1:9: JSON allows no trailing comma'],
    ["{'a': 1}", '1:2: JSON takes double quotes ("), not single quotes'],
    ['{"é": “x”}', '1:7: é: JSON takes straight double quotes ("), not curly quotes'],
    ['{"a": "x”,\n"b": 1}', '1:9: a: JSON takes straight double quotes ("), not curly quotes'],
    ['{a: 1}', '1:2: a key needs double quotes, as in "a"'],
    ['{"a": 1,5}', '1:9: a key needs double quotes, as in "5", and a number takes a decimal point'],
    ['{"a": {"b": 1,\r"b": 2}}', '2:1: a: duplicate key "b"'],
    ['{"a": 1\n "b": 2}', '2:2: expected a comma or }, found "'],
    ['{"a" 1}', '1:6: expected a colon, found 1'],
    ['{"a": [1', '1:9: a: the file ends where a comma or ] should be'],
    ['{"a": "b', '1:7: a: the file ends inside this string'],
    ['["a\nb"]', '1:2: [0]: this string has no closing quote on its line'],
    ['["a\tb"]', '1:4: [0]: a string cannot hold a tab: write \\t'],
    ['["C:\\Users"]', '1:5: [0]: this backslash starts no escape'],
    ['[True]', '1:2: [0]: True must be in lower case'],
    ['[NaN]', '1:2: [0]: JSON has no NaN'],
    ['[hard]', '1:2: [0]: hard is not a JSON value: text needs double quotes'],
    ['[007]', '1:2: [0]: 007 is not a JSON number'],
    ['[0x1F]', '1:2: [0]: 0x1F is not a JSON number'],
    ['[1,\u00a02]', '1:4: [1]: there is an invisible character here (U+00A0)'],
    ['{}\n{}', '2:1: there is more after the end of the JSON value'],
    ['{\n<<<<<<< HEAD\n', '2:1: this is the marker of a merge conflict'],
    ['```json\n{}', '1:1: this is the fence of a Markdown code block'],
    ['[1, 9007199254740993]', '1:5: [1]: 9007199254740993 is too large to be exact'],
    ['[1e999]', '1:2: [0]: 1e999 is too large for a number'],
    ['[1e-999]', '1:2: [0]: 1e-999 is too small for a number'],
    ['[3.14159265358979323846]', '1:2: [0]: 3.14159265358979323846 has more digits than a number can keep'],
    ['[9007199254740993.0]', '1:2: [0]: 9007199254740993.0 has more digits'],
    [Buffer.from('{"a": "Zo\xeb"}', 'latin1'), '1:10: a: this is not valid UTF-8'],
    [Buffer.from('["a\xefb"]', 'latin1'), '1:4: [0]: this is not valid UTF-8'],
    [Buffer.from('{"a": 1}', 'utf16le'), '1:2: this is not JSON text'],
    [utf16('{\n"a": 1,}'), '2:7: JSON allows no trailing comma'],
    [utf16('"\ud800"'), ' starts as UTF-16, but is not valid UTF-16'],
    ['['.repeat(100_000), 'nested too deeply'],
  ])('names mistake %#', (given, message) => expect(() => parse(given)).toThrow(message))
})

test.each([
  [[], '1:2'],
  [['b'], '3:3'],
  [['b', 1], '3:19'],
  [['b', 1, 'c'], '3:21'],
  [['b', 1, 'missing'], '3:19'],
  [['b', 2], '3:3'],
  [['a', 0], '2:3'],
])('the place of %j is %s', (path, place) => {
  const text = ' {\n  "a": "]\\"}",\n  "b": [[-1, {}], { "c": null }]\n}'
  expect(documentOf(text).placeOf(path)).toBe(`a.json:${place}`)
})

describe('printing', () => {
  test('puts what is flat and short on one line, and 16 numbers on each', () => {
    const json = {
      position: { x: 1, y: 2.5 },
      empty: [[], {}],
      names: ['a', 'b'],
      long: { text: 'x'.repeat(90) },
      tiles: Array.from({ length: 18 }, (_, index) => index),
      hidden: '\u009b\u2028',
    }
    expect(printed(json)).toBe(`{
  "position": { "x": 1, "y": 2.5 },
  "empty": [
    [],
    {}
  ],
  "names": ["a", "b"],
  "long": {
    "text": "${'x'.repeat(90)}"
  },
  "tiles": [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
    16, 17
  ],
  "hidden": "\\u009b\\u2028"
}
`)
  })

  test('never holds the whole text', () => {
    const pieces = [...printJson(Array(300_000).fill(255))]
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(pieces.join('').length / 4)
  })
})
