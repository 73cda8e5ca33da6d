import { runInNewContext } from 'node:vm'
import { BitReader, BitWriter, bytes, f64, imap, mapOf, setOf, string, struct, typedArray, u8 } from 'bitloom'
import { formatTrace, trace } from 'bitloom/inspect'
import { toType } from 'bitloom/io-ts'
import { toJson } from 'bitloom/json'
import { checkLaws, simulatedNetwork } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { issueOf, toHex } from '../support/bytes.js'

/** A value with the built-in classes of another realm, as under Jest or from an iframe. */
const foreign = (source: string) => runInNewContext(`(${source})`)

describe('from another realm', () => {
  test('bytes that a function gives have the same JSON form', () => {
    const boxed = u8.pipe(
      imap(
        (byte) => ({ data: Uint8Array.of(byte) }),
        ({ data }) => data[0]!,
      ),
    )
    expect(toJson(boxed, { data: foreign('Uint8Array.of(7)') })).toEqual(
      toJson(boxed, { data: Uint8Array.of(7) }),
    )
  })

  test.each([
    'Uint8Array.of(1, 97)',
    'Uint8Array.of(1, 97).buffer',
    'new DataView(Uint8Array.of(1, 97).buffer)',
  ])('%s is decoded', (source) => {
    expect(string().decodeOrThrow(foreign(source))).toBe('a')
    expect(new BitReader(foreign(source)).read(string())).toBe('a')
    expect(bytes().decodeOrThrow(foreign(source))).toBeInstanceOf(Uint8Array)
  })

  test('bytes are written to', () => {
    const [target, other] = foreign('[new Uint8Array(200), new Uint8Array(1)]')
    const text = 'é'.repeat(60)
    expect(string().decodeOrThrow(target.subarray(0, string().encodeInto(text, target)))).toBe(text)
    new BitWriter({ target: other }).write(u8, 7)
    expect(other[0]).toBe(7)
  })

  test.each<[string, unknown, string]>([
    ['Uint8Array.of(7)', bytes(), '01 07'],
    ['Int16Array.of(-2)', typedArray('i16'), '01 fe ff'],
    ['new Map([[1, 2]])', mapOf(u8, u8), '01 01 02'],
    ['new Set([3])', setOf(u8), '01 03'],
    ['{ id: 4 }', struct({ id: u8 }), '04'],
    ['new Date(5)', u8.pipe(imap((ms) => new Date(ms), Number)), '05'],
  ])('%s is encoded, and obeys the laws', (source, any, hex) => {
    const codec = any as typeof u8
    expect(toHex(codec.encode(foreign(source)))).toBe(hex)
    checkLaws(codec, { values: fc.constant(foreign(source)), runs: 10 })
  })

  test('a date that arrives changed still breaks the laws', () => {
    const drifting = f64.pipe(imap((ms) => foreign(`new Date(${ms + 1})`), Number))
    expect(() => checkLaws(drifting, { values: fc.constant(foreign('new Date(5)')) })).toThrow(
      'does not hold',
    )
  })

  test('a packet crosses the simulated network', () => {
    const channel = simulatedNetwork().channel()
    channel.send(foreign('Uint8Array.of(7)'))
    expect(channel.receive()).toEqual([Uint8Array.of(7)])
  })

  test.each([
    ['new RangeError("why")', 'invalid_value', 'why'],
    [
      'Object.assign(new Error("no"), { name: "CodecError", code: "unknown_tag", path: [] })',
      'unknown_tag',
      'no',
    ],
  ])('%s keeps its message', (source, code, message) => {
    const throwing = u8.pipe(
      imap(() => {
        throw foreign(source)
      }, Number),
    )
    expect(issueOf(throwing.decode(Uint8Array.of(1)))).toMatchObject({ code, message })
  })

  test.each([
    ['new Date(0)', '1970-01-01'],
    ['new Set([1, 2])', '2 items'],
  ])('%s shows in a trace', (source, text) => {
    const codec = struct({ field: u8.pipe(imap(() => foreign(source), Number)) })
    expect(formatTrace(trace(codec, Uint8Array.of(1)))).toContain(text)
  })

  test("a map's wrong value is named to io-ts", () => {
    const result = toType(mapOf(string(), u8)).decode(foreign('new Map([["a", 300]])'))
    expect(result).toMatchObject({ left: [{ value: 300 }] })
  })
})
