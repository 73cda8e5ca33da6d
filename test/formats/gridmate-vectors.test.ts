/* eslint-disable @typescript-eslint/no-explicit-any -- each row has its own shape */
import { tuple, type Codec } from 'bitloom'
import { marshalers, type Marshalers } from 'bitloom/formats/gridmate'
import { describe, expect, test } from 'vitest'
import { hasVectors, loadVectors } from '../support/vectors.js'
import { decodeBits, expectEncoding, vectorOf, type Bits } from './support.js'

type Row = Bits & {
  codec: string
  params?: any
  input: any
  decoded?: any
  decodedBeforeNormalize?: number[]
}

const same = (value: unknown) => value
const transformOf = ({ rotation, scale, position }: any) => ({
  rotation: vectorOf(rotation),
  scale,
  position: vectorOf(position),
})

const cases: Record<
  string,
  (m: Marshalers, row: Row) => [codec: Codec<any>, convert: (json: any) => unknown]
> = {
  sequence: (m, { input }) => [
    tuple(input.map(([type]: ['u8']) => m[type])),
    (pairs) => pairs.map(([, value]: unknown[]) => value),
  ],
  string: (m) => [m.string, same],
  'vector<f32>': (m) => [m.vector(m.f32), same],
  'vector<Half>': (m) => [m.vector(m.half), same],
  VlqU32: (m) => [m.vlqU32, same],
  VlqU64: (m) => [m.vlqU64, BigInt],
  Half: (m) => [m.half, Number],
  Float16: (m, { params }) => [m.float16(params.min, params.max), same],
  IntegerQuantization: (m, { params }) => [m.integerQuantization(params.min, params.max, params.bytes), same],
  Vec2Comp: (m) => [m.vec2Comp, vectorOf],
  Vector3: (m) => [m.vector3, vectorOf],
  Vec3Comp: (m) => [m.vec3Comp, vectorOf],
  Vec3CompNorm: (m) => [m.vec3CompNorm, (parts) => vectorOf(parts.map(Number))],
  QuatComp: (m) => [m.quatComp, vectorOf],
  QuatCompNorm: (m) => [m.quatCompNorm, vectorOf],
  'TransformCompressor(o3de)': (m) => [m.transformCompressor, transformOf],
}

describe.skipIf(!hasVectors)("bytes from GridMate's own code", () => {
  const rows = loadVectors<Row>('gridmate.json')

  test('every kind of row is there', () => {
    expect(new Set(rows.map(({ codec }) => codec))).toEqual(new Set(Object.keys(cases)))
  })

  test.each(rows)('$codec $hex', (row) => {
    const [codec, convert] = cases[row.codec]!(marshalers({ endian: row.params?.endian ?? 'big' }), row)
    expectEncoding(codec, convert(row.input), row)
    const decoded = decodeBits(codec, row)
    const raw = row.decodedBeforeNormalize
    if (!raw) return expect(decoded).toStrictEqual(convert(row.decoded ?? row.input))
    // The rows stop short of the last step, so they pin the result to within single precision's rounding.
    const unit = raw.map((part) => expect.closeTo(part / Math.hypot(...raw), 6.6))
    expect(decoded).toEqual(vectorOf(unit))
  })
})
