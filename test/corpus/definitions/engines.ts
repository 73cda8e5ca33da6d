import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import { exact, lossy, type Definitions } from '../definition.js'

const zero = { x: 0, y: 0, z: 0 }
const near = { x: 12.34, y: -250.5, z: 3 }
const up = { x: 0, y: 0.6, z: 0.8 }
const turn = { x: 0.1, y: -0.3, z: 0.3, w: 0.9 }
const facing = { pitch: 10, yaw: 0, roll: 301.5 }

const resting = { sleep: true, location: near, rotation: facing, linearVelocity: zero }
const moving = { ...resting, sleep: false, linearVelocity: near, angularVelocity: { x: 1, y: 2, z: -3 } }
const miss: unreal.HitResult = {
  blockingHit: false,
  startPenetrating: false,
  time: 0.25,
  location: near,
  normal: up,
  traceStart: zero,
  traceEnd: near,
  physMaterial: 0,
  actor: 14,
  component: 300,
  bone: { kind: 'hardcoded', index: 0 },
}
const hit: unreal.HitResult = {
  ...miss,
  blockingHit: true,
  impactPoint: { x: 11, y: -249, z: 3 },
  impactNormal: { x: 1, y: 0, z: 0 },
  penetrationDepth: 0.5,
  item: 2,
  bone: { kind: 'text', text: 'jaw', number: 1 },
  faceIndex: 77,
}
const vectors = b.tuple([unreal.netQuantize, unreal.netQuantize10, unreal.netQuantize100])
const names: unreal.FName[] = [
  { kind: 'hardcoded', index: 205 },
  { kind: 'text', text: 'Gate', number: 3 },
]

const unrealFormats: Definitions = {
  'unreal serializeInt': exact(b.array(unreal.serializeInt(11)), [[0, 2, 3, 7, 10]]),
  'unreal packed integers': exact(b.tuple([unreal.packedInt, unreal.networkGuid]), [
    [0, 129],
    [70_000, 2 ** 32 - 1],
  ]),
  'unreal fString': exact(unreal.fString, ['', 'Keep', 'Tür 門']),
  'unreal fName, version 5': exact(unreal.fName, names, { version: 5 }),
  'unreal fName, version 6': exact(unreal.fName, names, { version: 6 }),
  ...Object.fromEntries(
    [22, 23, 26].map((version) => [
      `unreal vectors, version ${version}`,
      lossy(
        vectors,
        [
          [zero, zero, zero],
          [near, near, near],
        ],
        { version },
      ),
    ]),
  ),
  'unreal vectors, very large': lossy(
    unreal.packedVector(100, 30),
    [
      { x: 1e12, y: 0.5, z: -1 },
      { x: 1e17, y: 0, z: 1 },
      { x: 1e30, y: 0, z: 1 },
    ],
    { version: 23 },
  ),
  'unreal normals': lossy(b.tuple([unreal.fixedFloat, unreal.netQuantizeNormal]), [[-0.3, up]]),
  'unreal rotators': lossy(b.tuple([unreal.rotator, unreal.rotatorShort]), [[facing, facing]]),
  'unreal repMovement, version 22': lossy(unreal.repMovement(), [resting, moving], { version: 22 }),
  'unreal repMovement, version 25': lossy(
    unreal.repMovement({ locationScale: 100, velocityScale: 10, rotationBits: 16 }),
    [resting, { ...moving, serverFrame: 900, serverHandle: 4 }],
    { version: 25 },
  ),
  'unreal repMovement, version 35': lossy(
    unreal.repMovement(),
    [resting, { ...moving, acceleration: { x: 0, y: 0, z: -980 } }],
    { version: 35 },
  ),
  'unreal hitResult, version 16': lossy(unreal.hitResult, [miss, hit], { version: 16 }),
  'unreal hitResult, version 23': lossy(unreal.hitResult, [{ ...hit, elementIndex: 3 }], { version: 23 }),
}

function gridmateFormats(endian: b.Endian): Definitions {
  const m = gridmate.marshalers({ endian })
  const far = { x: -7, y: 0.125, z: 4096 }
  const still = { x: 0, y: 0, z: 0, w: 1 }
  const formats = {
    integers: exact(b.tuple([m.bool, m.u8, m.u16, m.u32, m.u64, m.i8, m.i16, m.i32, m.i64]), [
      [true, 250, 0x1357, 0x2468ace0, 2n ** 63n + 9n, -7, -300, -70_000, -(2n ** 40n)],
    ]),
    scalars: exact(b.tuple([m.f32, m.f64, m.crc32, m.duration, m.uuid]), [
      [0.75, -1e-9, 0xc0ffee11, 90_000, Uint8Array.from({ length: 16 }, (_, index) => index * 15)],
    ]),
    vlqU32: exact(m.vlqU32, [5, 200, 20_000, 3_000_000, 2 ** 32 - 1]),
    vlqU64: exact(
      m.vlqU64,
      [6n, 13n, 20n, 27n, 34n, 41n, 48n, 55n, 63n].map((width) => 2n ** width + 3n),
    ),
    containers: exact(
      b.tuple([
        m.string,
        m.vector(m.u16),
        m.list(m.bool),
        m.set(m.u8),
        m.map(m.u8, m.string),
        m.pair(m.u8, m.i16),
        m.bitSet(34),
      ]),
      [
        [
          'Süd',
          [1, 515],
          [true, false],
          new Set([3, 8]),
          new Map([[2, 'two']]),
          [9, -9],
          Array.from({ length: 34 }, (_, index) => index % 11 === 0),
        ],
      ],
    ),
    vectors: lossy(b.tuple([m.vector2, m.vector3, m.vector4, m.quaternion, m.color, m.plane]), [
      [{ x: 1, y: -2 }, far, turn, still, { r: 1, g: 0.5, b: 0.25, a: 0 }, { normal: up, distance: 8 }],
    ]),
    matrices: lossy(b.tuple([m.matrix3x3, m.matrix4x4, m.transform]), [
      [
        [near, up, far],
        [turn, still, still, turn],
        { basisX: up, basisY: far, basisZ: zero, translation: near },
      ],
    ]),
    boxes: lossy(b.tuple([m.aabb, m.obb]), [
      [
        { min: near, max: far },
        { position: near, halfLengths: up, rotation: turn },
      ],
    ]),
    quantizers: lossy(
      b.tuple([
        m.half,
        m.float16(-20, 60),
        m.integerQuantization(0, 1000, 1),
        m.integerQuantization(-5, 90_000, 2),
        m.integerQuantization(0, 77, 4),
      ]),
      [[2049, 13.7, 640, 41_000, 30]],
    ),
    halves: lossy(b.tuple([m.vec2Comp, m.vec3Comp, m.quatComp]), [[{ x: 0.3, y: -9 }, near, turn]]),
    'unit vectors': lossy(b.tuple([m.vec3CompNorm, m.quatCompNorm]), [
      [{ x: -0.36, y: 0.48, z: 0.8 }, turn],
      [{ x: 0, y: 1, z: 0 }, still],
    ]),
    transforms: lossy(m.transformCompressor, [
      { rotation: still, scale: 1, position: zero },
      { rotation: turn, scale: 2.5, position: near },
    ]),
  }
  return Object.fromEntries(
    Object.entries(formats).map(([name, definition]) => [`gridmate ${name}, ${endian}-endian`, definition]),
  )
}

export const engines: Definitions = {
  ...unrealFormats,
  ...gridmateFormats('big'),
  ...gridmateFormats('little'),
}
