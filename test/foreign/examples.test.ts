import { readFileSync } from 'node:fs'
import { inflateSync } from 'node:zlib'
import { array, u8 } from 'bitloom'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { Knight, Mage, UnitProperties, WholeUnit } from '../../examples/interface-serializers.js'
import { MovementSnapshot, Unreal4Snapshot } from '../../examples/movement-snapshot.js'
import { Png } from '../../examples/png.js'
import { pack } from '../formats/support.js'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

describe('PNG', () => {
  const file = Uint8Array.from(readFileSync(new URL('../../examples/weave.png', import.meta.url)))

  test("reads another program's file, and writes it back identically", () => {
    const png = Png.decodeOrThrow(file)
    const chunks = png.chunks.map(({ chunk }) => chunk)
    expect(chunks).toMatchObject([
      { type: 'header', width: 8, height: 6, bitDepth: 8, colorType: 2 },
      { type: 'other', code: 'gAMA', data: fromHex('00 00 b1 8f') },
      { type: 'text', keyword: 'Title', text: 'Plain weave' },
      { type: 'other', code: 'IDAT' },
      { type: 'end' },
    ])
    expect(inflateSync((chunks[3] as { data: Uint8Array }).data)).toHaveLength(6 * (1 + 8 * 3))
    expect(Png.encode(png)).toEqual(file)
  })

  test('an edited chunk gets a new size and CRC', () => {
    const chunks = [{ chunk: { type: 'text', keyword: 'a', text: 'b' } }, { chunk: { type: 'end' } }] as const
    const written = toHex(Png.encode({ chunks: [...chunks] }).subarray(8))
    expect(written).toBe('00 00 00 03 74 45 58 74 61 00 62 dc 49 a2 3b 00 00 00 00 49 45 4e 44 ae 42 60 82')
  })

  test('no flipped bit goes unnoticed', () => {
    for (let bit = 0; bit < file.length * 8; bit++) {
      const damaged = file.map((byte, at) => (at === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte))
      expect(Png.decode(damaged)._tag).toBe('Left')
    }
  })

  test('damage and truncation have a path and an offset', () => {
    expect(issueOf(Png.decode(file.with(43, 0)))).toMatchObject({
      code: 'checksum_mismatch',
      path: ['chunks', 1, 'chunk'],
      bitOffset: 45 * 8,
    })
    expect(issueOf(Png.decode(file.subarray(0, 43)))).toMatchObject({ code: 'truncated', bitOffset: 41 * 8 })
    for (let size = 0; size < file.length; size++)
      expect(issueOf(Png.decode(file.subarray(0, size))).code).toBe('truncated')
  })

  test('is lawful', () => checkLaws(Png, { runs: 20 }))
})

describe('the movement snapshot', () => {
  const snapshot = { location: { x: 1, y: -2, z: 3 }, yaw: 120, stance: 2, sprinting: true }

  test('for Unreal 4', () => {
    const start: [number, number][] = [
      [1, 5],
      [5, 3],
      [2, 3],
      [7, 3],
      [85, 8],
      [2, 2],
      [1, 1],
    ]
    expectBytes(Unreal4Snapshot, snapshot, pack(...start, [0, 1]))
    expectBytes(Unreal4Snapshot, { ...snapshot, target: 102 }, pack(...start, [1, 1], [0xcc, 8]))
  })

  test('for Unreal 5', () => {
    const hex = pack([3, 6], [1, 1], [1, 3], [-2, 3], [3, 3], [85, 8], [2, 2], [1, 1], [0, 1])
    expectBytes(MovementSnapshot, snapshot, hex, { version: 30 })
  })

  test('the yaw has two codes for one direction', () => {
    const received = (yaw: number) =>
      Unreal4Snapshot.decodeOrThrow(Unreal4Snapshot.encode({ ...snapshot, yaw })).yaw
    expect([0, 359.9, -240].map(received)).toEqual([0, 360, 120])
  })
})

describe('the interface serializers', () => {
  const mage = Object.assign(new Mage(), { name: 'Io', health: -2, level: 258, mana: 7 })
  const properties = '02 49 6f fe ff ff ff 02 01'

  test('the whole class', () => {
    expectBytes(WholeUnit, mage, `02 ${properties} 07`)
    expectBytes(WholeUnit, Object.assign(new Knight(), { mounted: true }), '01 00 64 00 00 00 01 00 01')
    expect(issueOf(WholeUnit.decode(fromHex(`03 ${properties}`))).code).toBe('unknown_tag')
  })

  test('the properties alone leave the other fields at their defaults', () => {
    expect(toHex(UnitProperties.encode(mage))).toBe(`02 ${properties}`)
    expect(UnitProperties.decodeOrThrow(fromHex(`02 ${properties}`))).toStrictEqual(
      Object.assign(new Mage(), mage, { mana: 50 }),
    )
  })

  test('a subclass travels as its base', () => {
    class Archmage extends Mage {}
    const archmage = Object.assign(new Archmage(), mage)
    expect(toHex(WholeUnit.encode(archmage))).toBe(`02 ${properties} 07`)
    expect(toHex(UnitProperties.encode(archmage))).toBe(`02 ${properties}`)
  })

  test('an unknown class arrives as null, and the reader keeps its place', () => {
    expect(toHex(UnitProperties.encode({ name: 'Io', health: -2, level: 258 }))).toBe(`00 ${properties}`)
    const units = array(UnitProperties, { length: u8 }).decodeOrThrow(
      fromHex(`03 00 ${properties} 09 ${properties} 01 ${properties}`),
    )
    expect(units).toEqual([null, null, expect.any(Knight)])
  })
})
