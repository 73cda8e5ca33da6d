import * as b from 'bitloom'
import * as inspect from 'bitloom/inspect'
import * as r from 'bitloom/replication'
import { expect, it } from 'vitest'

// What plain JavaScript lets through, and what TypeScript does when the options are in a variable.
const js = { ...b, ...r, ...inspect } as unknown as Record<string, (...given: unknown[]) => unknown>
const { u8 } = b
const Unit = b.struct({ hp: u8 })
class Orc {
  hp = 1
}

it.each<[string, unknown[], object]>([
  ['uint', [16], {}],
  ['int', [16], {}],
  ['bigUint', [64], {}],
  ['quantized', [], { min: 0, max: 1, bits: 8 }],
  ['angle', [], { bits: 8 }],
  ['quatSmallest3', [], {}],
  ['unitVec3', [], {}],
  ['enumeration', [['a']], {}],
  ['padding', [1], {}],
  ['align', [8], {}],
  ['string', [], {}],
  ['bytes', [], {}],
  ['array', [u8], {}],
  ['setOf', [u8], {}],
  ['mapOf', [u8, u8], {}],
  ['recordOf', [u8], {}],
  ['sparse', [{ hp: u8 }], { defaults: {} }],
  ['tagged', ['type', { unit: Unit }], {}],
  ['interfaceUnion', [Unit, { orc: Orc }], { codes: { orc: 1 } }],
  ['lengthPrefixed', [u8], {}],
  ['fixedSize', [u8, 1], {}],
  ['checksummed', [u8], {}],
  ['arrayUntil', [u8, 0], {}],
  ['custom', [], { read: () => 0, write() {} }],
  ['since', [2, u8], { default: 0 }],
  ['removed', [2, u8], { default: 0 }],
  ['versioned', [1, u8], {}],
  ['fingerprint', [u8], {}],
])('%s refuses an option that it does not have', (name, before, options) => {
  expect(js[name]!(...before, options)).toBeDefined()
  expect(() => js[name]!(...before, { ...options, typo: 1 })).toThrow(
    new RegExp(`^${name}: an option is .*, not "typo"$`),
  )
})

it.each<[string, unknown[], string]>([
  ['string', [{ maxlength: 1 }], 'an option is "encoding", "length", "maxLength" or "pad", not "maxlength"'],
  [
    'string',
    [{ encoding: 'utf-8' }],
    'encoding is "utf8", "ascii", "latin1", "windows1252", "utf16le" or "utf16be", not "utf-8"',
  ],
  ['array', [u8, b.u16], 'expected an object of options ({ length, maxLength }), got a codec'],
  ['extend', [Unit], 'expected an object of names, got a codec'],
  ['tagged', [{ unit: Unit }], "the name of the discriminating property comes first, such as 'type'"],
  ['recursive', [Unit], 'give a function from the codec itself to its definition'],
  ['checksummed', [Unit, { sum: u8 }], 'a CRC-32 does not fit in 8 bits: give compute too'],
  ['versioned', [Unit], 'the versions come first, and then the codec'],
  ['formatTrace', [Unit], 'give the result of trace(codec, bytes)'],
  ['formatTraceHtml', [Unit], 'give the result of trace(codec, bytes)'],
  ['sizeReport', [Unit, { hp: 1 }], 'expected a list of samples, got an object'],
  ['formatSizeReport', [Unit], 'give the result of sizeReport(codec, samples)'],
])('%s says what it needs (%#)', (name, given, problem) => {
  expect(() => js[name]!(...given)).toThrow(new TypeError(`${name}: ${problem}`))
})

it('names a constructor that cannot do without arguments', () => {
  class Boss {
    hp: number
    constructor(stats?: { hp: number }) {
      if (!stats) throw new Error('no stats')
      this.hp = stats.hp
    }
  }
  expect(() => b.instance(Boss, Unit).decodeOrThrow(Uint8Array.of(1))).toThrow('new Boss() failed: no stats')
})
