/* eslint-disable @typescript-eslint/no-explicit-any -- each row has its own shape */
import { bits, bytes, i16, i32, i64, u16, u32, u64, type Codec } from 'bitloom'
import * as unreal from 'bitloom/formats/unreal'
import { describe, expect, test } from 'vitest'
import { fromHex } from '../support/bytes.js'
import { hasVectors, loadVectors } from '../support/vectors.js'
import { decodeBits, expectEncoding, vectorOf, type Bits } from './support.js'

type Row = Bits & { codec: string; params: any; value: any; reencodes?: boolean }

const UE4 = 22
const UE5 = 35

const rotatorOf = ([pitch, yaw, roll]: number[]) => ({ pitch, yaw, roll })
const withVectors = (fields: object) =>
  Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [key, Array.isArray(value) ? vectorOf(value) : value]),
  )

function movement({ params, value }: Row, version: number): [Codec<any>, unknown, number] {
  const { physics, hasServerFrame, hasServerHandle, hasAcceleration, rotation, ...rest } = value
  const codec = unreal.repMovement({
    locationScale: params.location[0],
    velocityScale: params.velocity[0],
    rotationBits: params.rotationBits,
  })
  return [codec, { ...withVectors(rest), rotation: rotatorOf(rotation) }, version]
}

function hit({ params, value }: Row): [Codec<any>, unknown, number] {
  const { boneHardcoded, boneIndex, boneName, boneNumber, ...rest } = value
  const fields = Object.entries(rest).filter(([key]) => !/^no[A-Z]|Equals/.test(key))
  const bone = boneHardcoded
    ? { kind: 'hardcoded', index: boneIndex }
    : { kind: 'text', text: boneName, number: boneNumber }
  return [unreal.hitResult, { ...withVectors(Object.fromEntries(fields)), bone }, params.engineNetVersion]
}

const cases: Record<string, (row: Row) => [codec: Codec<any>, value: unknown, version?: number]> = {
  bits: (row) => [bits(row.bits), row.value],
  bytes: (row) => [bytes({ length: row.bits / 8 }), fromHex(row.value)],
  u16: ({ value }) => [u16, value],
  i16: ({ value }) => [i16, value],
  u32: ({ value }) => [u32, value],
  i32: ({ value }) => [i32, value],
  u64: ({ value }) => [u64, BigInt(value)],
  i64: ({ value }) => [i64, BigInt(value)],
  SerializeIntPacked: ({ value }) => [unreal.packedInt, value],
  SerializeInt: ({ params, value }) => [unreal.serializeInt(params.max), value],
  FName: ({ value }) => [unreal.fName, { kind: 'hardcoded', index: value.index }, UE4],
  FString: ({ value }) => [unreal.fString, value],
  'PackedVector(UE4)': ({ params, value }) => [
    unreal.packedVector(params.scale, params.maxBits),
    vectorOf(value),
    UE4,
  ],
  FixedCompressedFloat: ({ value }) => [unreal.fixedFloat, value],
  RotatorByte: ({ value }) => [unreal.rotator, rotatorOf(value)],
  'FRepMovement(UE4)': (row) => movement(row, UE4),
  'FRepMovement(UE5)': (row) => movement(row, UE5),
  FHitResult: hit,
}

describe.skipIf(!hasVectors)('bytes from the tests of replay parsers', () => {
  const rows = loadVectors<Row>('unreal.json')

  test('every kind of row is there', () => {
    expect(new Set(rows.map(({ codec }) => codec))).toEqual(new Set(Object.keys(cases)))
  })

  test.each(rows.filter(({ codec }) => codec === 'FString'))('exactFString $hex', (row) => {
    const value = decodeBits(unreal.exactFString, row)
    expect(value.text).toBe(row.value)
    expectEncoding(unreal.exactFString, value, row)
  })

  test.each(rows)('$codec $hex', (row) => {
    const [codec, value, version] = cases[row.codec]!(row)
    expect(decodeBits(codec, row, { version })).toStrictEqual(value)
    if (row.reencodes !== false) expectEncoding(codec, value, row, { version })
  })
})
