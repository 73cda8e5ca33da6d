import { array, optional, quantized, string, struct, u16, u8 } from 'bitloom'
import { refineWith, toStandardSchema, type StandardSchema } from 'bitloom/standard-schema'
import { fingerprint, since } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf } from '../support/bytes.js'

// Real zod and valibot schemas are tried in test/toolchains.
const schemaOf = (validate: (value: never) => unknown) =>
  ({ '~standard': { version: 1, vendor: 'test', validate } }) as StandardSchema
const atMost = (max: number) =>
  schemaOf((value: number) => (value > max ? { issues: [{ message: 'too high' }] } : { value }))

describe('toStandardSchema', () => {
  const Team = struct({ name: string(), players: array(struct({ health: u8 })) })
  const { validate } = toStandardSchema(Team)['~standard']

  test('gives back the very value that fits', () => {
    const team = { name: 'red', players: [], motto: 'kept' }
    expect((validate(team) as { value: unknown }).value).toBe(team)
    expect(validate(team)).not.toHaveProperty('issues')
  })

  test('has an issue for every part that does not', () => {
    expect(validate({ name: 7, players: [{ health: 1 }, { health: 300 }] })).toEqual({
      issues: [
        { path: ['name'], message: 'expected a string, got 7' },
        { path: ['players', 1, 'health'], message: '300 does not fit in 8 bits (0 to 255)' },
      ],
    })
    expect(validate(null)).toEqual({ issues: [{ path: [], message: 'expected an object, got null' }] })
  })

  test("takes a call's options", () => {
    const Save = struct({ gems: since(2, u8, { default: 0 }) })
    const validateAt = (version: number) =>
      toStandardSchema(Save, { version })['~standard'].validate({ gems: 3 })
    expect(validateAt(1)).toMatchObject({ issues: [{ path: ['gems'] }] })
    expect(validateAt(2)).not.toHaveProperty('issues')
  })

  test('refuses what is not a codec, and a misspelt option', () => {
    expect(() => toStandardSchema(string as never)).toThrow('toStandardSchema: the argument must be a codec')
    expect(() => toStandardSchema(u8, { maxbytes: 1 } as never)).toThrow('toStandardSchema:')
  })
})

describe('refineWith', () => {
  test('changes no bits, and obeys the laws', () => {
    const level = u16.pipe(refineWith(atMost(60_000)))
    expectBytes(level, 258, '02 01')
    expect(fingerprint(level)).toBe(fingerprint(u16))
    checkLaws(level, { runs: 20 })
  })

  test("continues the codec's path with the schema's, in both directions", () => {
    const path = ['a', { key: 0 }, { key: Symbol('s') }, { key: {} }]
    const codec = struct({
      id: u8,
      part: u8.pipe(refineWith(schemaOf(() => ({ issues: [{ message: 'no', path }] })))),
    })
    const issue = { code: 'invalid_value', path: ['part', 'a', 0, 'Symbol(s)', 'an object'], bitOffset: 8 }
    expect(issueOf(codec.decode(fromHex('01 02')))).toMatchObject(issue)
    expect(issueOf(codec.tryEncode({ id: 1, part: 2 }))).toMatchObject(issue)
    expect(path).toHaveLength(4)
  })

  test('refuses a value that fails with no issue', () => {
    expect(issueOf(u8.pipe(refineWith(schemaOf(() => ({ issues: [] })))).tryEncode(1)).code).toBe(
      'invalid_value',
    )
  })

  test('tests a number as it will arrive', () => {
    const coarse = quantized({ min: 0, max: 10, step: 1 }).pipe(refineWith(atMost(4.8)))
    expect(issueOf(coarse.tryEncode(4.7)).message).toBe('too high')
  })

  test("does not use the schema's output, and leaves a field optional", () => {
    const anything = schemaOf(() => ({ value: 'changed' }))
    const codec = struct({ count: u8, hint: optional(u8).pipe(refineWith(anything)) }).pipe(
      refineWith(anything),
    )
    expectBytes(codec, { count: 1 }, '01 00')
  })

  test('refuses a promise, and leaves no rejection unhandled', () => {
    const codec = u8.pipe(refineWith(schemaOf(() => Promise.reject(new Error('offline')))))
    expect(issueOf(codec.decode(fromHex('01'))).message).toContain('cannot wait for a promise')
  })

  test.each([undefined, u8, { '~standard': { version: 2, validate() {} } }])(
    'refuses what is not a schema',
    (given) => {
      expect(() => refineWith(given as never)).toThrow('refineWith: expected a Standard Schema')
    },
  )
})
