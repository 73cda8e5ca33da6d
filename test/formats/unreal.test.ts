import { BitWriter, bigEndian, type Codec } from 'bitloom'
import * as unreal from 'bitloom/formats/unreal'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'
import { pack } from './support.js'

const {
  exactFString,
  fixedFloat,
  fName,
  fString,
  hitResult,
  netQuantize,
  netQuantize10,
  packedInt,
  repMovement,
  rotator,
  rotatorShort,
  serializeInt,
} = unreal
type Fields = Parameters<typeof pack>
const codeOf = (result: Parameters<typeof issueOf>[0]) => issueOf(result).code
const zero = { x: 0, y: 0, z: 0 }

describe('integers', () => {
  test("serializeInt follows the engine's loop", () => {
    for (const max of [1, 2, 3, 5, 8, 20, 27, 33, 2 ** 31 + 1, 2 ** 32 - 1, 2 ** 32]) {
      for (const value of [0, 1, 2, 3, 4, 11, 16, max - 2, max - 1].filter(
        (each) => each >= 0 && each < max,
      )) {
        let width = 0
        while ((value % 2 ** width) + 2 ** width < max) width++
        const writer = new BitWriter()
        writer.write(serializeInt(max), value)
        expect(writer.bitOffset).toBe(width)
        expectBytes(serializeInt(max), value, pack([value, width]))
      }
    }
    expect(codeOf(serializeInt(5).tryEncode(5))).toBe('out_of_range')
    expect(() => serializeInt(0)).toThrow('serializeInt: max')
  })

  test('packedInt', () => {
    expectBytes(packedInt, 102, 'cc')
    expectBytes(packedInt, 128, '01 02')
    expectBytes(packedInt, 2 ** 32 - 1, 'ff ff ff ff 1e')
    expect(codeOf(packedInt.decode(fromHex('01 01 01 01 20')))).toBe('out_of_range')
    expect(codeOf(packedInt.decode(fromHex('01 01 01 01 01 00')))).toBe('out_of_range')
    expect([2 ** 32, -1, 0.5].map((value) => codeOf(packedInt.tryEncode(value)))).toEqual([
      'out_of_range',
      'out_of_range',
      'wrong_type',
    ])
  })
})

describe('text', () => {
  test('fString writes ASCII as bytes and all else as UTF-16', () => {
    expectBytes(fString, '', '00 00 00 00')
    expectBytes(fString, 'a\0', '03 00 00 00 61 00 00')
    expectBytes(bigEndian(fString), 'é😀', 'fc ff ff ff e9 00 3d d8 00 de 00 00')
  })

  test('fString reads Windows-1252', () => {
    expect(fString.decodeOrThrow(fromHex('03 00 00 00 80 e9 00'))).toBe('€é')
  })

  test.each([
    ['01 00 00 00 61', 'invalid_text'],
    ['fe ff ff ff 00 d8 00 00', 'invalid_text'],
    ['ff ff ff 7f 00', 'truncated'],
    ['00 00 00 80 00', 'truncated'],
  ])('fString refuses %s', (hex, code) => {
    expect(codeOf(fString.decode(fromHex(hex)))).toBe(code)
    expect(codeOf(exactFString.decode(fromHex(hex)))).toBe(code)
  })

  test.each<[unreal.ExactFString, string]>([
    [{ text: '' }, '00 00 00 00'],
    [{ text: '', width: 8 }, '01 00 00 00 00'],
    [{ text: '', width: 16 }, 'ff ff ff ff 00 00'],
    [{ text: 'Hi', width: 8 }, '03 00 00 00 48 69 00'],
    [{ text: 'Hi', width: 16 }, 'fd ff ff ff 48 00 69 00 00 00'],
    [{ text: '€é', width: 8 }, '03 00 00 00 80 e9 00'],
    [{ text: '\ufeff\0', width: 16 }, 'fd ff ff ff ff fe 00 00 00 00'],
  ])('exactFString keeps %j', (value, hex) => {
    expectBytes(exactFString, value, hex)
    expectBytes(bigEndian(exactFString), value, hex)
  })

  test('exactFString keeps every byte, those that Windows-1252 leaves undefined included', () => {
    const stored = Uint8Array.of(1, 1, 0, 0, ...Array(256).keys(), 0)
    expect(exactFString.encode(exactFString.decodeOrThrow(stored))).toEqual(stored)
  })

  test('exactFString without a width writes what fString does', () => {
    for (const text of ['Hi', 'é']) expect(exactFString.encode({ text })).toEqual(fString.encode(text))
  })

  test.each([
    [{ text: '門', width: 8 }, 'invalid_text', []],
    [{ text: 'a', width: 32 }, 'invalid_value', ['width']],
    [{ width: 8 }, 'wrong_type', ['text']],
    ['a', 'wrong_type', []],
  ])('exactFString does not write %j', (value, code, path) => {
    expect(issueOf(exactFString.tryEncode(value as never))).toMatchObject({ code, path })
  })

  test('exactFString is lawful', () => checkLaws(exactFString, { runs: 20 }))

  test('fName', () => {
    expectBytes(fName, { kind: 'hardcoded', index: 102 }, pack([1, 1], [102, 32]), { version: 5 })
    expectBytes(fName, { kind: 'hardcoded', index: 102 }, pack([1, 1], [0xcc, 8]), { version: 6 })
    expectBytes(fName, { kind: 'text', text: 'A', number: -1 }, pack([0, 1], [2, 32], [0x41, 16], [-1, 32]))
  })
})

describe('packed vectors', () => {
  const vector = { x: 0.1, y: -0.4, z: 0.3 }

  test.each([0, 22, 26])('version %i has a bias', (version) => {
    expectBytes(netQuantize10, vector, pack([2, 5], [9, 4], [4, 4], [11, 4]), { version })
  })

  test.each([23, 25, 27, 40])('version %i has signs', (version) => {
    expectBytes(netQuantize10, vector, pack([3, 6], [1, 1], [1, 3], [-4, 3], [3, 3]), { version })
  })

  test('the biased form has a range', () => {
    const options = { version: 22 }
    expectBytes(
      netQuantize,
      { x: -(2 ** 20), y: 2 ** 20 - 1, z: 0 },
      pack([19, 5], [0, 21], [2 ** 21 - 1, 21], [2 ** 20, 21]),
      options,
    )
    expect(issueOf(netQuantize.tryEncode({ ...zero, y: 2 ** 20 }, options))).toMatchObject({
      code: 'out_of_range',
      message: 'y: 1048576 is outside -1048576 to 1048575',
    })
  })

  test('the signed form reads every variant', () => {
    const read = (...fields: Fields) => netQuantize10.decodeOrThrow(fromHex(pack(...fields)), { version: 30 })
    expect(read([3, 6], [0, 1], [1, 3], [-4, 3], [3, 3])).toEqual({ x: 1, y: -4, z: 3 })
    expect(read([63, 6], [0, 1], [-1, 63], [2n ** 61n, 63], [-(2n ** 62n), 63])).toEqual({
      x: -1,
      y: 2 ** 61,
      z: -(2 ** 62),
    })
    expect(read([0, 7], [0x3fc00000, 32], [0, 64])).toEqual({ ...zero, x: 1.5 })
  })

  test('the signed form writes wide integers, and then doubles', () => {
    expectBytes(netQuantize, { ...zero, x: -(2 ** 40) }, pack([41, 6], [1, 1], [-(2 ** 40), 41], [0, 82]), {
      version: 30,
    })
    expectBytes(netQuantize, { ...zero, x: 2 ** 60 }, pack([64, 7], [0x43bn << 52n, 64], [0, 128]), {
      version: 30,
    })
  })

  test('bad components, and no version', () => {
    expect(issueOf(netQuantize.tryEncode({ ...zero, z: NaN }))).toMatchObject({
      code: 'out_of_range',
      path: ['z'],
    })
    expect(issueOf(netQuantize.tryEncode({ x: 0, z: 0 } as never))).toMatchObject({
      code: 'wrong_type',
      path: ['y'],
    })
    expect(codeOf(netQuantize.decode(fromHex('41 00')))).toBe('unknown_version')
  })
})

describe('rotation', () => {
  test('fixedFloat', () => {
    expectBytes(fixedFloat, 0, '00 80')
    expectBytes(fixedFloat, 1, 'ff ff')
    expectBytes(fixedFloat, -1, '01 00')
    expect(codeOf(fixedFloat.tryEncode(1.001))).toBe('out_of_range')
  })

  test('an angle that rounds to zero takes one bit', () => {
    expectBytes(rotatorShort, { pitch: 0, yaw: 90, roll: 0 }, pack([0, 1], [1, 1], [0x4000, 16], [0, 1]))
    expect(toHex(rotator.encode({ pitch: 359.9, yaw: -90, roll: 720 }))).toBe(
      pack([0, 1], [1, 1], [192, 8], [0, 1]),
    )
    expect(issueOf(rotator.tryEncode({ pitch: 0, yaw: Infinity, roll: 0 })).path).toEqual(['yaw'])
  })
})

describe('repMovement', () => {
  const Movement = repMovement()
  const still = { sleep: true, location: zero, rotation: { pitch: 0, yaw: 0, roll: 0 }, linearVelocity: zero }
  const signedZero: Fields = [
    [65, 7],
    [0, 3],
  ]
  const biasedZero: Fields = [
    [0, 5],
    [0b101010, 6],
  ]
  const body = (vector: Fields): Fields => [...vector, [0, 3], ...vector]

  test('the fields of each version', () => {
    expectBytes(Movement, still, pack([1, 2], ...body(signedZero)), { version: 24 })
    expectBytes(
      Movement,
      { ...still, serverHandle: 102 },
      pack([0b1001, 4], ...body(signedZero), [0xcc, 8]),
      { version: 25 },
    )
    expectBytes(Movement, still, pack([1, 2], ...body(biasedZero)), { version: 26 })
    const full = { ...still, angularVelocity: zero, serverFrame: 1, serverHandle: 2, acceleration: zero }
    expectBytes(
      Movement,
      full,
      pack([15, 4], ...body(signedZero), ...signedZero, [2, 8], [4, 8], [1, 1], ...signedZero),
      { version: 35 },
    )
  })

  test('a field that the version lacks is refused', () => {
    expect(codeOf(Movement.tryEncode({ ...still, serverFrame: 1 }, { version: 26 }))).toBe('invalid_value')
    expect(codeOf(Movement.tryEncode({ ...still, acceleration: zero }, { version: 34 }))).toBe(
      'invalid_value',
    )
  })

  test('issues have paths', () => {
    expect(issueOf(Movement.tryEncode({ ...still, angularVelocity: { ...zero, x: NaN } })).path).toEqual([
      'angularVelocity',
      'x',
    ])
    expect(() => repMovement({ scale: 10 } as never)).toThrow('repMovement: there is no option scale')
    expect(() => repMovement({ velocityScale: 2 as never })).toThrow('repMovement: velocityScale')
  })
})

test('hitResult with every field', () => {
  const point = (x: number): Fields => [
    [0, 5],
    [2 + x, 2],
    [0b1010, 4],
  ]
  const normal = (x: number): Fields => [
    [32768 + 32767 * x, 16],
    [32768, 16],
    [32768, 16],
  ]
  const at = (x: number) => ({ ...zero, x })
  const hit: unreal.HitResult = {
    blockingHit: true,
    startPenetrating: false,
    time: 1.5,
    location: at(1),
    normal: at(1),
    impactPoint: at(-1),
    impactNormal: at(-1),
    traceStart: at(0),
    traceEnd: at(1),
    penetrationDepth: 2,
    item: -3,
    physMaterial: 1,
    actor: 2,
    component: 3,
    bone: { kind: 'hardcoded', index: 4 },
    faceIndex: 5,
    elementIndex: 6,
  }
  const hex = pack(
    [1, 8],
    [0x3fc00000, 32],
    ...point(1),
    ...normal(1),
    ...point(-1),
    ...normal(-1),
    ...point(0),
    ...point(1),
    [0x40000000, 32],
    [-3, 32],
    [0x060402, 24],
    [1, 1],
    [8, 8],
    [5, 32],
    [6, 8],
  )
  expectBytes(hitResult, hit, hex, { version: 17 })
  expect(codeOf(hitResult.tryEncode(hit, { version: 16 }))).toBe('invalid_value')
})

describe.each([5, 22, 26, 35])('at version %i', (version) => {
  const codecs = {
    ...unreal,
    serializeInt: serializeInt(21),
    packedVector: unreal.packedVector(3, 31),
    repMovement: repMovement({ locationScale: 100, velocityScale: 10, rotationBits: 16 }),
  }
  test.each(Object.entries(codecs))('%s is lawful', (_, codec) =>
    checkLaws(codec as Codec<unknown>, { version, runs: 15 }),
  )
})
