import type { Codec } from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import { atVersion, interpolator } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'

/** A codec, two values, and what lies a quarter of the way. At a half, slerp and a normalized lerp agree. */
type Blending = [codec: object, from: unknown, to: unknown, quarter: unknown]
type Stepping = [codec: object, from: unknown, to: unknown]
type Course = [from: unknown, to: unknown, quarter: unknown]

const radians = (degrees: number) => (degrees * Math.PI) / 180
const point = (n: number) => ({ x: n, y: -2 * n + 0, z: 3 * n })
const normal = (degrees: number) => ({ x: Math.cos(radians(degrees)), y: Math.sin(radians(degrees)), z: 0 })
const turn = (degrees: number, sign = 1) => ({
  x: 0,
  y: 0,
  z: sign * Math.sin(radians(degrees / 2)),
  w: sign * Math.cos(radians(degrees / 2)),
})

const linearly = (make: (n: number) => unknown): Course => [make(4), make(20), make(8)]
const numbers = linearly((n) => n)
const points = linearly(point)
const normals: Course = [normal(0), normal(120), normal(30)]
const turns: Course = [turn(0), turn(120, -1), turn(30)]
const rotators: Course = [
  { pitch: 350, yaw: 5, roll: 0 },
  { pitch: 70, yaw: 325, roll: 80 },
  { pitch: 10, yaw: 355, roll: 20 },
]
const held = (from: unknown, to: unknown): Course => [from, to, from]
const fieldByField = (fields: Record<string, Course>) =>
  [0, 1, 2].map((at) =>
    Object.fromEntries(Object.entries(fields).map(([key, course]) => [key, course[at]])),
  ) as Course

function closeTo(value: unknown): unknown {
  if (typeof value === 'number') return expect.closeTo(value, 9)
  if (Array.isArray(value)) return value.map(closeTo)
  if (value?.constructor !== Object) return value
  return Object.fromEntries(Object.entries(value!).map(([key, part]) => [key, closeTo(part)]))
}

function expectBlend(...[given, from, to, quarter]: Blending) {
  const codec = given as Codec<unknown>
  const before = structuredClone([from, to])
  const blended = interpolator(codec)(from, to, 0.25)
  expect(blended).toEqual(closeTo(quarter))
  expect([from, to]).toEqual(before)
  for (const value of [from, to, blended]) expect(() => codec.encode(value)).not.toThrow()
}

function checkAll(exports: object, blending: Record<string, Blending>, stepping: Record<string, Stepping>) {
  it('lists every export as either blending or stepping', () => {
    expect([...Object.keys(blending), ...Object.keys(stepping)].sort()).toEqual(Object.keys(exports).sort())
  })
  it.each(Object.entries(blending))('blends %s', (_, row) => expectBlend(...row))
  it.each(Object.entries(stepping))('steps %s', (_, [codec, from, to]) => expectBlend(codec, from, to, from))
}

describe('Unreal', () => {
  const movement = { sleep: held(false, true), location: points, rotation: rotators, linearVelocity: points }
  const hit = {
    blockingHit: held(true, false),
    startPenetrating: held(false, true),
    time: linearly((n) => n / 32),
    location: points,
    normal: normals,
    traceStart: points,
    traceEnd: points,
    physMaterial: held(1, 9),
    actor: held(2, 10),
    component: held(3, 11),
    bone: held({ kind: 'hardcoded', index: 0 }, { kind: 'hardcoded', index: 8 }),
  }
  const ids = held(4, 20)

  checkAll(
    unreal,
    {
      packedVector: [unreal.packedVector(10, 27), ...points],
      netQuantize: [unreal.netQuantize, ...points],
      netQuantize10: [unreal.netQuantize10, ...points],
      netQuantize100: [unreal.netQuantize100, ...points],
      fixedFloat: [unreal.fixedFloat, -1, 1, -0.5],
      netQuantizeNormal: [unreal.netQuantizeNormal, ...normals],
      rotator: [unreal.rotator, ...rotators],
      rotatorShort: [unreal.rotatorShort, ...rotators],
      repMovement: [
        unreal.repMovement(),
        ...fieldByField({
          ...movement,
          angularVelocity: points,
          acceleration: points,
          serverFrame: ids,
          serverHandle: ids,
        }),
      ],
      hitResult: [
        unreal.hitResult,
        ...fieldByField({
          ...hit,
          impactPoint: linearly((n) => point(n + 1)),
          impactNormal: [normal(10), normal(50), normal(20)],
          penetrationDepth: numbers,
          item: ids,
          faceIndex: ids,
          elementIndex: ids,
        }),
      ],
    },
    {
      serializeInt: [unreal.serializeInt(50), 4, 20],
      packedInt: [unreal.packedInt, 4, 20],
      networkGuid: [unreal.networkGuid, 4, 20],
      fString: [unreal.fString, 'a', 'b'],
      exactFString: [unreal.exactFString, { text: 'a', width: 8 }, { text: 'b', width: 16 }],
      fName: [unreal.fName, { kind: 'text', text: 'a', number: 4 }, { kind: 'text', text: 'a', number: 20 }],
    },
  )

  it('blends at an older version', () => {
    expectBlend(atVersion(22, unreal.repMovement({ rotationBits: 16 })), ...fieldByField(movement))
  })

  it('steps a velocity that one side lacks, and blends the rest', () => {
    for (const angularVelocity of [held(point(1), undefined), held(undefined, point(1))])
      expectBlend(unreal.repMovement(), ...fieldByField({ ...movement, angularVelocity }))
  })

  it('blends an absent impact as the location and the normal', () => {
    const impactPoint: Course = [undefined, point(36), point(12)]
    const impactNormal: Course = [normal(40), undefined, normal(60)]
    expectBlend(unreal.hitResult, ...fieldByField({ ...hit, impactPoint, impactNormal }))
  })

  it('leaves out an impact that both sides leave out', () => {
    expectBlend(unreal.hitResult, ...fieldByField(hit))
  })

  it('steps from the zero normal of a trace that hit nothing', () => {
    expectBlend(unreal.netQuantizeNormal, ...held(point(0), normal(90)))
  })
})

describe.each(['big', 'little'] as const)('GridMate, %s-endian', (endian) => {
  const m = gridmate.marshalers({ endian })
  const pairs = linearly((n) => ({ x: n, y: -n }))
  const quad = (n: number) => ({ ...point(n), w: n })
  const integers = [
    'u8',
    'u16',
    'u32',
    'i8',
    'i16',
    'i32',
    'crc32',
    'duration',
    'vlqU32',
    'packedSize',
  ] as const
  const bigints = ['u64', 'i64', 'vlqU64'] as const

  it('has no codec outside marshalers', () => expect(Object.keys(gridmate)).toEqual(['marshalers']))

  it("blends Lumberyard's variants", () => {
    const lumberyard = gridmate.marshalers({ endian, engine: 'lumberyard' })
    const scale: Course = [
      { x: 1, y: 1, z: 1 },
      { x: 5, y: 9, z: 1 },
      { x: 2, y: 3, z: 1 },
    ]
    expectBlend(lumberyard.transformCompressor, ...fieldByField({ rotation: turns, scale, position: points }))
    expectBlend(lumberyard.quatCompNormQuantized, ...turns)
    expectBlend(lumberyard.integerQuantization(0, 100, 1), 10, 21, 13)
  })

  checkAll(
    m,
    {
      f32: [m.f32, ...numbers],
      f64: [m.f64, ...numbers],
      half: [m.half, ...numbers],
      float16: [m.float16(0, 100), ...numbers],
      integerQuantization: [m.integerQuantization(0, 100, 1), 10, 21, 13],
      vector2: [m.vector2, ...pairs],
      vec2Comp: [m.vec2Comp, ...pairs],
      vector3: [m.vector3, ...points],
      vec3Comp: [m.vec3Comp, ...points],
      vector4: [m.vector4, ...linearly(quad)],
      color: [m.color, ...linearly((n) => ({ r: n, g: n, b: n, a: n }))],
      quaternion: [m.quaternion, ...turns],
      quatComp: [m.quatComp, ...turns],
      quatCompNorm: [m.quatCompNorm, ...turns],
      quatCompNormQuantized: [m.quatCompNormQuantized, ...turns],
      vec3CompNorm: [m.vec3CompNorm, ...normals],
      plane: [m.plane, ...fieldByField({ normal: normals, distance: numbers })],
      matrix3x3: [m.matrix3x3, ...linearly((n) => [n, n + 1, n + 2].map(point))],
      matrix4x4: [m.matrix4x4, ...linearly((n) => [n, n + 1, n + 2, n + 3].map(quad))],
      transform: [
        m.transform,
        ...fieldByField({ basisX: points, basisY: points, basisZ: points, translation: points }),
      ],
      aabb: [m.aabb, ...fieldByField({ min: points, max: points })],
      obb: [m.obb, ...fieldByField({ position: points, halfLengths: points, rotation: turns })],
      // The first value is the identity, whose parts are all left off the wire.
      transformCompressor: [
        m.transformCompressor,
        ...fieldByField({ rotation: turns, scale: [1, 5, 2], position: [point(0), point(8), point(2)] }),
      ],
      vector: [m.vector(m.half), ...linearly((n) => [n, -n])],
      list: [m.list(m.vec3Comp), ...linearly((n) => [point(n)])],
      map: [m.map(m.u8, m.half), ...linearly((n) => new Map([[1, n]]))],
      pair: [m.pair(m.u8, m.half), [4, 4], [20, 20], [4, 8]],
    },
    {
      ...Object.fromEntries(integers.map((name) => [name, [m[name], 4, 20]])),
      ...Object.fromEntries(bigints.map((name) => [name, [m[name], 4n, 20n]])),
      bool: [m.bool, false, true],
      uuid: [m.uuid, new Uint8Array(16), new Uint8Array(16).fill(8)],
      string: [m.string, 'a', 'b'],
      set: [m.set(m.half), new Set([4]), new Set([20])],
      bitSet: [m.bitSet(2), [true, false], [false, true]],
    },
  )
})
