import {
  activeBackend,
  array,
  bits,
  custom,
  f64,
  half,
  imap,
  instance,
  quantized,
  quatSmallest3,
  setBackend,
  string,
  struct,
  u16,
  u8,
  unitVec3,
  type Codec,
} from 'bitloom'
import { since } from 'bitloom/replication'
import { checkLaws, type LawOptions } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { fixedExtent } from '../../src/schema/extent.js'
import { makeCodec } from '../../src/runtime/make.js'

function failureOf<T>(codec: Codec<T>, options?: LawOptions<T>) {
  try {
    checkLaws(codec, options)
  } catch (error) {
    return (error as Error).message
  }
  return expect.fail('the laws held')
}

const byte = (write: (value: number) => number, read = (code: number) => code) =>
  custom<number>({
    write: (writer, value) => writer.writeBits(write(value), 8),
    read: (reader) => read(reader.readBits(8)),
  })

describe('round trip', () => {
  test('fails with the path, the smallest value, its bytes and the seed', () => {
    const capped = u8.pipe(
      imap(
        (n) => n,
        (n) => Math.min(n, 99),
      ),
    )
    expect(failureOf(struct({ name: string(), scores: array(capped) }), { seed: 7 }).split('\n')).toEqual([
      'checkLaws: "round trip" does not hold: scores[0]: sent 100, received 99',
      '  value: {"name":"","scores":[100]}',
      '  bytes: <00 01 63>',
      '  seed: 7',
    ])
  })

  test('fails for a custom codec that reads what it did not write', () => {
    expect(failureOf(byte((n) => n & 0x7f))).toMatch(/"round trip" does not hold: sent \d+, received/)
  })

  test('fails for a given value that does not encode, and for bytes that do not decode', () => {
    expect(failureOf(u8, { values: fc.nat(300) })).toContain('encoding fails: 256 does not fit')
    const short = custom<number>({
      write: (writer) => writer.write(u8, 0),
      read: (reader) => reader.read(u16),
    })
    expect(failureOf(short)).toContain('decoding fails: needs 16 bits')
  })

  test.each<[string, unknown, unknown]>([
    ['half', half, quantized({ min: -1e5, max: 1e5, bits: 16, clamp: true })],
    ['f64', f64, half],
    ['quantized', quantized({ min: 0, max: 1, bits: 8 }), quantized({ min: 0, max: 1, bits: 7 })],
    ['quatSmallest3', quatSmallest3({ bits: 10 }), quatSmallest3({ bits: 9 })],
    ['unitVec3', unitVec3({ bits: 10 }), unitVec3({ bits: 9 })],
  ])('holds %s to its stated error', (_, stated, coarser) => {
    const [fine, coarse] = [stated, coarser] as [Codec<unknown>, Codec<unknown>]
    checkLaws(fine)
    const sloppy = { ...fine, tryEncode: coarse.tryEncode, decode: coarse.decode }
    expect(failureOf(sloppy)).toContain('"round trip" does not hold')
  })

  test('takes a test of its own for functions that round', () => {
    const percent = byte(
      (share) => Math.round(share * 100),
      (code) => code / 100,
    )
    const values = fc.double({ min: 0, max: 1, noNaN: true })
    const within = (error: number) => (sent: number, received: number) => Math.abs(sent - received) <= error
    expect(failureOf(percent, { values })).toContain('"round trip"')
    expect(failureOf(percent, { values, same: within(1e-9) })).toContain('"round trip"')
    checkLaws(percent, { values, same: within(0.00501) })
  })

  test('holds a custom codec to the error that it declares', () => {
    const tenths = (maxError: number) =>
      custom<{ share: number }>({
        maxError,
        write: (writer, { share }) => writer.writeBits(Math.round(share * 10), 4),
        read: (reader) => ({ share: reader.readBits(4) / 10 }),
        examples: [{ share: 0.25 }, { share: -0 }],
      })
    checkLaws(tenths(0.05))
    expect(failureOf(tenths(0.049))).toContain('sent {"share":0.25}, received {"share":0.3}')
  })

  test('leaves alone what an instance does not send', () => {
    let made = 0
    class Orc {
      id = made++
      health = 0
    }
    checkLaws(instance(Orc, struct({ health: u8 })), { runs: 20 })
    expect(made).toBeGreaterThan(40)
  })
})

test('stable re-encoding fails for a format that drifts, and can be waived', () => {
  const drifting = byte((n) => Math.max(n - 1, 0))
  const same = (sent: number, received: number) => sent - received <= 1
  expect(failureOf(drifting, { same })).toMatch(
    /"stable re-encoding" .* other bytes\n.*\n.*\n.*\n {2}its bytes: <..>/,
  )
  checkLaws(drifting, { same, stable: false })
  checkLaws(
    struct({
      drifting,
      halved: u8.pipe(
        imap(
          (n) => n,
          (n) => n >> 1,
        ),
      ),
    }),
    { stable: false },
  )
  expect(failureOf(drifting, { same: Object.is, stable: false })).toContain('"round trip"')
})

describe('size bounds', () => {
  test('fail for a value outside them', () => {
    const overweight = makeCodec<number>({ ...u8.node, extent: { ...fixedExtent(4), maxBits: 7 } })
    expect(failureOf(overweight)).toContain(
      '"size bounds" does not hold: the value takes 8 bits, outside 4 to 7',
    )
  })

  test('fail for a reader that takes other bits than were written', () => {
    const uneven = custom<number>({
      write: (writer, value) => writer.write(bits(5), value),
      read: (reader) => reader.read(bits(4)),
    })
    expect(failureOf(uneven)).toContain('5 bits are written, but 4 are read')
  })
})

describe('damaged input', () => {
  test('fails for a decoded value that is not valid', () => {
    const lax = custom<number>({
      write: (writer, value) =>
        value > 100 ? writer.fail('out_of_range', 'above 100') : writer.write(u8, value),
      read: (reader) => reader.read(u8),
    })
    expect(failureOf(lax)).toMatch(
      /"damaged input" does not hold: decoding gives \d+, which is not valid: above 100/,
    )
  })

  test('fails for a decode that throws', () => {
    const throwing: Codec<number> = {
      ...u16,
      decode: (bytes) => ({ _tag: 'Right', right: u16.decodeOrThrow(bytes) }),
    }
    expect(failureOf(throwing)).toContain('"damaged input" does not hold: decoding throws CodecError')
  })
})

describe.runIf(activeBackend() === 'compiler')('back ends', () => {
  const isCompiled = () => activeBackend() === 'compiler'

  test.each([
    ['bytes', byte((n) => (isCompiled() ? n : n ^ 1)), 'encoding'],
    [
      'values',
      byte(
        (n) => n,
        (code) => (isCompiled() ? code : code + 1),
      ),
      'decoding',
    ],
    ['errors', byte((n) => (isCompiled() && typeof n !== 'number' ? 0 : n)), 'encoding'],
  ])('must agree on %s', (_, codec, action) => {
    expect(failureOf(codec)).toMatch(
      new RegExp(`"back ends agree" does not hold: ${action}[^]*compiler: [^]*interpreter: `),
    )
    expect(activeBackend()).toBe('compiler')
  })

  test('generate no code once the interpreter is chosen', () => {
    const generate = vi.spyOn(globalThis, 'Function')
    onTestFinished(() => (generate.mockRestore(), setBackend('compiler')))
    setBackend('interpreter')
    checkLaws(struct({ a: u8 }), { runs: 40 })
    expect([activeBackend(), generate.mock.calls.length]).toEqual(['interpreter', 0])
    setBackend('compiler')
    checkLaws(struct({ a: u8 }), { runs: 1 })
    expect(generate).toHaveBeenCalled()
  })
})

test('reads the newest version, or the one it is told', () => {
  const codec = struct({
    score: since(
      2,
      byte((n) => n & 0x7f),
      { default: 0 },
    ),
  })
  expect(failureOf(codec)).toContain('score: sent')
  checkLaws(codec, { version: 1 })
})

test('runs as often as it is told', () => {
  const same = vi.fn(() => true)
  checkLaws(u8, { runs: 7, same })
  expect(same).toHaveBeenCalledTimes(7)
  expect(() => checkLaws(u8, { runs: 0 })).toThrow('checkLaws: runs must be an integer of at least 1')
})

test('passes on an exception from a function that it was given', () => {
  expect(failureOf(u8, { same: () => expect.fail('my own') })).toContain('my own')
})

test('the JSON law fails for a form that loses something, or that cannot be read', () => {
  const withForm = (to: (n: number) => unknown, from: (json: unknown) => number) =>
    custom<number>({
      read: (reader) => reader.readBits(8),
      write: (writer, value) => writer.writeBits(value, 8),
      json: { to, from },
    })
  expect(
    failureOf(
      withForm((n) => n & 0x7f, Number),
      { seed: 1 },
    ),
  ).toMatch(/"JSON" does not hold: it comes back as/)
  expect(
    failureOf(
      withForm(Number, () => JSON.parse('')),
      { seed: 1 },
    ),
  ).toMatch(/"JSON" does not hold: fromJson fails/)
})
