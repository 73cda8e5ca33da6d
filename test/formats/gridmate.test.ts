import { asReceived, u16, type Codec } from 'bitloom'
import { marshalers } from 'bitloom/formats/gridmate'
import { fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

const big = marshalers({ endian: 'big' })
const little = marshalers({ endian: 'little' })
const lumberyard = marshalers({ endian: 'big', engine: 'lumberyard' })
const codeOf = (result: Parameters<typeof issueOf>[0]) => issueOf(result).code

test('the byte order applies to numbers, counts and items, but not to a UUID or a VLQ', () => {
  const id = '00112233445566778899aabbccddeeff'
  const rows = (m: typeof big): [Codec<never>, unknown][] =>
    [
      [m.crc32, 1],
      [m.duration, 2],
      [m.i64, -2n],
      [m.string, 'é'],
      [m.list(u16), [3]],
      [m.set(m.u8), new Set([4])],
      [m.map(m.u8, m.i16), new Map([[5, 6]])],
      [m.pair(m.u8, u16), [7, 8]],
      [m.half, 1],
      [m.uuid, fromHex(id)],
      [m.vlqU32, 16384],
    ] as never
  const bigHex = [
    '00000001',
    '00000002',
    'fffffffffffffffe',
    '0002c3a9',
    '00010003',
    '000104',
    '0001050006',
    '070008',
    '3c00',
    id,
    'c00002',
  ]
  const littleHex = [
    '01000000',
    '02000000',
    'feffffffffffffff',
    '0200c3a9',
    '01000300',
    '010004',
    '0100050600',
    '070800',
    '003c',
    id,
    'c00002',
  ]
  rows(big).forEach(([codec, value], at) => expectBytes(codec, value as never, bigHex[at]!))
  rows(little).forEach(([codec, value], at) => expectBytes(codec, value as never, littleHex[at]!))
})

test('a count is below 65,535', () => {
  expect(big.string.encode('x'.repeat(65534))).toHaveLength(65536)
  expect(codeOf(big.string.tryEncode('x'.repeat(65535)))).toBe('limit_exceeded')
  expect(codeOf(big.vector(big.u8).decode(fromHex('ff ff')))).toBe('limit_exceeded')
})

test('bitSet', () => {
  const flags = Array.from({ length: 34 }, (_, index) => [0, 31, 33].includes(index))
  expectBytes(big.bitSet(34), flags, '80 00 00 01 00 00 00 02')
  expectBytes(little.bitSet(34), flags, '01 00 00 80 02 00 00 00')
  expect(codeOf(big.bitSet(34).decode(fromHex('00 00 00 00 00 00 00 04')))).toBe('invalid_value')
  expect(codeOf(big.bitSet(33).tryEncode(flags))).toBe('wrong_length')
  expect(codeOf(big.bitSet(1).tryEncode([1 as never]))).toBe('wrong_type')
})

test('the math types are their floats in order', () => {
  const v3 = (x: number) => ({ x, y: x + 1, z: x + 2 })
  const v4 = (x: number) => ({ ...v3(x), w: x + 3 })
  const counting = (count: number) => {
    const floats = Buffer.alloc(count * 4)
    for (let at = 0; at < count; at++) floats.writeFloatBE(at, at * 4)
    return toHex(floats)
  }
  expectBytes(big.vector2, { x: 0, y: 1 }, counting(2))
  expectBytes(big.vector4, v4(0), counting(4))
  expectBytes(big.quaternion, v4(0), counting(4))
  expectBytes(big.color, { r: 0, g: 1, b: 2, a: 3 }, counting(4))
  expectBytes(big.plane, { normal: v3(0), distance: 3 }, counting(4))
  expectBytes(big.matrix3x3, [v3(0), v3(3), v3(6)], counting(9))
  expectBytes(big.matrix4x4, [v4(0), v4(4), v4(8), v4(12)], counting(16))
  expectBytes(
    big.transform,
    { basisX: v3(0), basisY: v3(3), basisZ: v3(6), translation: v3(9) },
    counting(12),
  )
  expectBytes(big.aabb, { min: v3(0), max: v3(3) }, counting(6))
  expectBytes(big.obb, { position: v3(0), halfLengths: v3(3), rotation: v4(6) }, counting(10))
})

test('VLQs at their edges', () => {
  expectBytes(big.vlqU32, 128, '80 02')
  expectBytes(big.vlqU32, 300, 'ac 04')
  expectBytes(big.vlqU32, 2 ** 32 - 1, 'f7 ff ff ff 1f')
  expectBytes(big.vlqU64, 2n ** 56n - 1n, 'fe ff ff ff ff ff ff ff')
  expectBytes(big.vlqU64, 2n ** 56n, 'ff 00 00 00 00 00 00 00 01')
  for (const hex of ['f0 00 00 00 20', 'f8 00 00 00 00 00'])
    expect(codeOf(big.vlqU32.decode(fromHex(hex)))).toBe('out_of_range')
  expect(codeOf(big.vlqU32.tryEncode(2 ** 32))).toBe('out_of_range')
  expect([-1n, 2n ** 64n, 1].map((value) => codeOf(big.vlqU64.tryEncode(value as bigint)))).toEqual([
    'out_of_range',
    'out_of_range',
    'wrong_type',
  ])
})

test('half rounds ties away from zero, after rounding to single precision', () => {
  const hex = [2049, -2049, 2048.9999999, 2 ** -25, NaN].map((value) => toHex(big.half.encode(value)))
  expect(hex).toEqual(['68 01', 'e8 01', '68 01', '00 01', 'fe 00'])
})

test('the quantizers truncate and clamp, but refuse what is not a number', () => {
  expect([50, -5, 500].map(asReceived(big.integerQuantization(0, 100, 1)))).toEqual([49, 0, 100])
  expect([1, -Infinity, 3].map((value) => toHex(little.float16(0, 2).encode(value)))).toEqual([
    'ff 7f',
    '00 00',
    'ff ff',
  ])
  expect(codeOf(big.float16(0, 2).tryEncode(NaN))).toBe('out_of_range')
  expect(codeOf(big.integerQuantization(0, 9, 1).tryEncode(0.5))).toBe('wrong_type')
})

test('ranges and the byte order are part of the fingerprint', () => {
  const codecs = [big.float16(0, 1), big.float16(0, 2), little.float16(0, 1), big.half, little.half]
  expect(new Set(codecs.map((codec) => fingerprint(codec))).size).toBe(codecs.length)
})

test('unit vectors and quaternions', () => {
  expectBytes(big.vec3CompNorm, { x: -1, y: 0, z: 0 }, '07')
  expectBytes(big.vec3CompNorm, { x: 0, y: -1, z: 0 }, '04 00 00')
  expectBytes(big.quatCompNorm, { x: 0, y: 0, z: 1, w: 0 }, '23')
  expect(big.quatCompNorm.decodeOrThrow(fromHex('1c'))).toEqual({
    x: Math.fround(Math.SQRT1_2),
    y: Math.fround(Math.SQRT1_2),
    z: 0,
    w: 0,
  })
  for (const hex of ['26', '0e']) expect(codeOf(big.vec3CompNorm.decode(fromHex(hex)))).toBe('invalid_value')
  expect(issueOf(big.vec3CompNorm.tryEncode({ x: NaN, y: 0, z: 0 })).path).toEqual(['x'])
})

test('transformCompressor leaves out what is near the identity', () => {
  const identity = { rotation: { x: 0, y: 0, z: 0, w: 1 }, scale: 1, position: { x: 0, y: 0, z: 0 } }
  const flagsOf = (change: object) => big.transformCompressor.encode({ ...identity, ...change })[0]
  expectBytes(big.transformCompressor, identity, '00')
  expectBytes(little.transformCompressor, { ...identity, scale: 2.5 }, '01 00 41')
  expect([1.0009, 1.0011].map((scale) => flagsOf({ scale }))).toEqual([0, 1])
  expect([0.0009, 0.0011].map((y) => flagsOf({ rotation: { ...identity.rotation, y } }))).toEqual([0, 2])
  expect([1e-7, 2e-7].map((z) => flagsOf({ position: { ...identity.position, z } }))).toEqual([0, 4])
  expect(issueOf(big.transformCompressor.tryEncode({ ...identity, scale: undefined as never })).path).toEqual(
    ['scale'],
  )
  expect(codeOf(big.transformCompressor.decode(fromHex('08')))).toBe('invalid_value')
})

test('float16 decodes its top code as the minimum plus the range, in single precision', () => {
  expect(big.float16(-10, 0.1).decodeOrThrow(fromHex('ff ff'))).toBe(0.10000038146972656)
})

test('packedSize is a VLQ of bits', () => expectBytes(little.packedSize, 300, 'ac 04'))

describe('Lumberyard', () => {
  const identity = {
    rotation: { x: 0, y: 0, z: 0, w: 1 },
    scale: { x: 1, y: 1, z: 1 },
    position: { x: 0, y: 0, z: 0 },
  }
  const { transformCompressor } = lumberyard

  test('transformCompressor has a half for the scale of each axis', () => {
    const scale = { x: 1, y: 2.5, z: -2 }
    expectBytes(transformCompressor, identity, '00')
    expectBytes(
      transformCompressor,
      { rotation: { x: 0, y: 1, z: 0, w: 0 }, scale, position: { x: 1, y: 0, z: -2 } },
      '07 0000 3c00 0000 0000 3c00 4100 c000 3f800000 00000000 c0000000',
    )
    const reversed = marshalers({ endian: 'little', engine: 'lumberyard' })
    expectBytes(reversed.transformCompressor, { ...identity, scale }, '01 003c 0041 00c0')
    expect(issueOf(transformCompressor.tryEncode({ ...identity, scale: 1 as never })).path).toEqual(['scale'])
  })

  test('transformCompressor leaves out what is within 0.01 of the identity', () => {
    const flagsOf = (change: object) => transformCompressor.encode({ ...identity, ...change })[0]
    for (const axis of 'xyz')
      expect([1.009, 1.011].map((size) => flagsOf({ scale: { ...identity.scale, [axis]: size } }))).toEqual([
        0, 1,
      ])
    expect([0.009, 0.011].map((y) => flagsOf({ rotation: { ...identity.rotation, y } }))).toEqual([0, 2])
    expect([1e-7, 2e-7].map((z) => flagsOf({ position: { ...identity.position, z } }))).toEqual([0, 4])
  })

  test('each decoded transform has a scale of its own', () => {
    transformCompressor.decodeOrThrow(fromHex('00')).scale.x = 5
    expect(transformCompressor.decodeOrThrow(fromHex('00'))).toEqual(identity)
  })

  test.each([
    [10_000, 2, 2757, '46 94', '46 93'],
    [2, 4, 1, '80 00 00 00', '7f ff ff ff'],
    [2, 4, 2, 'ff ff ff ff', 'ff ff ff ff'],
  ] as const)(
    'integerQuantization up to %d in %d bytes scales %d in single precision',
    (max, bytes, value, ...hex) => {
      expect([lumberyard, big].map((m) => toHex(m.integerQuantization(0, max, bytes).encode(value)))).toEqual(
        hex,
      )
    },
  )

  test('fingerprints tell the engines apart where their bytes differ', () => {
    const printsOf = (m: typeof big | typeof lumberyard) =>
      [m.transformCompressor, m.integerQuantization(0, 9, 1), m.quatCompNormQuantized].map((codec) =>
        fingerprint(codec as Codec<unknown>),
      )
    expect(new Set([...printsOf(big), ...printsOf(lumberyard)]).size).toBe(6)
    expect(printsOf(marshalers({ endian: 'big', engine: 'o3de' }))).toEqual(printsOf(big))
  })
})

describe('quatCompNormQuantized', () => {
  type Rotation = { x: number; y: number; z: number; w: number }
  const times = (a: Rotation, b: Rotation) => ({
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
    z: a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  })
  const turned = (angles: number[]) =>
    angles
      .map((degrees) => (degrees * Math.PI) / 360)
      .map((half, at) => ({ x: 0, y: 0, z: 0, ['xyz'[at]!]: Math.sin(half), w: Math.cos(half) }))
      .reduce(times)
  const hexOf = (rotation: Rotation) =>
    [big, lumberyard].map((m) => toHex(m.quatCompNormQuantized.encode(rotation)))

  test.each([
    [[0, 0, 0], '07', '07'],
    [[10, 0, 0], '06 07', '06 07'],
    [[-10, 0, 0], '06 f9', '06 f8'],
    [[0, 1, 0], '15', '15'],
    [[0, 1.40625, 0], '05 01', '05 01'],
    [[0, 0, 0.5], '03 00', '03 00'],
    [[0, 0, -0.5], '03 00', '03 ff'],
    [[0, 0, -90], '03 c0', '03 c0'],
    [[0, 0, 180], '03 80', '03 80'],
    [[30, -40, 170], '00 15 e4 78', '00 15 e3 78'],
    [[20, 90, 25], '04 20 40', '04 20 40'],
    [[70, -90, 25], '04 20 c0', '04 20 c0'],
  ])('writes the angles %j', (angles, ...hex) => {
    const rotation = turned(angles)
    expect(hexOf(rotation)).toEqual(hex)
    expect(hexOf(times(rotation, { x: 0, y: 0, z: 0, w: -2 }))).toEqual(hex)
  })

  test.each([
    ['07', [0, 0, 0]],
    ['38', [1, 1, 1]],
    ['00 15 e4 78', [0x15, 0xe4, 0x78]],
    ['0a 80', [1, 0, 0x80]],
  ])('reads %s', (hex, steps) => {
    const expected = Object.entries(turned(steps.map((step) => step * 1.40625)))
    expect(little.quatCompNormQuantized.decodeOrThrow(fromHex(hex))).toEqual(
      Object.fromEntries(expected.map(([axis, part]) => [axis, expect.closeTo(part, 6)])),
    )
  })

  test('does not drift, at any turn about y short of gimbal lock', () => {
    for (const { quatCompNormQuantized: codec } of [big, lumberyard]) {
      for (let code = 1; code < 256; code++) {
        const bytes = Uint8Array.of(0, code, (code % 126) - 63 || 63, 1 + ((code * 37) % 255))
        expect(codec.encode(codec.decodeOrThrow(bytes))).toEqual(bytes)
      }
    }
  })

  test('refuses flags that make no sense, and what is not a number', () => {
    const codec = big.quatCompNormQuantized
    for (const hex of ['47', '87', '0f']) expect(codeOf(codec.decode(fromHex(hex)))).toBe('invalid_value')
    expect(issueOf(codec.tryEncode({ x: 0, y: NaN, z: 0, w: 1 })).path).toEqual(['y'])
  })
})

test('bad definitions', () => {
  expect(() => marshalers({ endian: 'big', engine: 'cry' as never })).toThrow('marshalers: engine')
  expect(() => marshalers(undefined as never)).toThrow('marshalers: endian')
  expect(() => big.float16(1, 1)).toThrow('float16: ')
  expect(() => big.integerQuantization(0, 1.5, 1)).toThrow('integerQuantization: ')
  expect(() => big.integerQuantization(0, 9, 3 as never)).toThrow('integerQuantization: bytes')
  expect(() => big.bitSet(-1)).toThrow('bitSet: ')
})

describe.each([
  ['big', big],
  ['little', little],
  ["Lumberyard's big", lumberyard],
])('%s-endian', (_, m) => {
  const codecs = {
    ...m,
    vector: m.vector(m.half),
    list: m.list(m.string),
    set: m.set(m.u32),
    map: m.map(m.string, m.bool),
    pair: m.pair(m.bool, m.f64),
    bitSet: m.bitSet(62),
    float16: m.float16(-180, 180),
    integerQuantization: m.integerQuantization(-1000, 1000, 2),
  }
  const drifts = [
    'float16',
    'integerQuantization',
    'vec3CompNorm',
    'quatCompNorm',
    'quatCompNormQuantized',
    'transformCompressor',
  ]
  test.each(Object.entries(codecs))('%s is lawful', (name, codec) =>
    checkLaws(codec as Codec<unknown>, { runs: 10, stable: !drifts.includes(name) }),
  )
})
