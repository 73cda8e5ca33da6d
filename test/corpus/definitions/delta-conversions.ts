import * as b from 'bitloom'
import * as gridmate from 'bitloom/formats/gridmate'
import * as unreal from 'bitloom/formats/unreal'
import * as fp from 'bitloom/fp-ts'
import { validated } from 'bitloom/io-ts'
import * as r from 'bitloom/replication'
import * as t from 'io-ts'
import type { Definitions } from '../definition.js'
import { chain, lossyChain } from './deltas.js'
import { Buoy, converted, floaters, Raft, refined, Spot, spots } from './parts.js'

// A delta goes straight through a conversion, or puts a bit in front of it, or sends its value whole. Which of
// these it does for each kind of conversion is part of the format.

const moves = spots.map((spot) => ({ type: 'move' as const, ...spot }))
const asCase = (body: b.Codec<Spot>) => chain(b.tagged('type', { idle: b.struct({}), move: body }), moves)

interface Route {
  at: Spot
  next: { type: 'stop' } | ({ type: 'go' } & Route)
}

const withKey = (key: b.Codec<string>) =>
  chain(
    b.recordOf(Spot, { key }),
    spots.map((spot) => ({ home: spots[0]!, away: spot })),
  )

const withFloatKey = (key: b.Codec<number>) =>
  chain(
    b.tuple([b.mapOf(key, Spot), b.setOf(key)]),
    spots.map((spot, step): [Map<number, Spot>, Set<number>] => [
      new Map([
        [0, spots[0]!],
        [1.5, spot],
      ]),
      new Set([0, step + 0.5]),
    ]),
  )

const buoys = spots.map((spot) => Object.assign(new Buoy(), spot))
const buoysThenRaft = [...buoys, Object.assign(new Raft(), spots[0])]
const ids = [400, 401, 399]
const unresolved = ids.map((id) => new r.Unresolved(id))

const Aging = b.struct({
  added: r.since(2, Spot, { default: spots[0]! }),
  dropped: r.until(2, Spot, { default: spots[0]! }),
  gone: r.removed(2, Spot, { default: spots[0]! }),
  kept: Spot,
})

const Migrated = r
  .versioned(1, Spot, { header: b.u8 })
  .migrate(2, b.struct({ at: Spot }), { up: (at) => ({ at }), down: ({ at }) => at })
const migrated = spots.map((at) => ({ at }))

const m = gridmate.marshalers({ endian: 'big' })
const places = [
  { x: 12, y: -250, z: 3 },
  { x: 13, y: -250, z: 3 },
]
const directions = [
  { x: 0, y: 0.6, z: 0.8 },
  { x: 0.01, y: 0.6, z: 0.8 },
]
const turns = [
  { x: 0.1, y: -0.3, z: 0.3, w: 0.9 },
  { x: 0.11, y: -0.3, z: 0.3, w: 0.9 },
]
const facings = [
  { pitch: 10, yaw: 90, roll: 0 },
  { pitch: 12, yaw: 90, roll: 0 },
]
const newest = { version: 35 }

export const deltaConversions: Definitions = {
  imap: chain(converted(Spot), spots),
  'imap within imap': chain(converted(b.struct({ at: converted(Spot) })), migrated),
  'imap of a value sent whole': chain(
    b.tuple([converted(b.f32), converted(b.bits(4)), converted(b.string())]),
    [
      [0.5, 3, 'old'],
      [-8, 12, 'new'],
    ],
  ),
  'imap whose bits do not survive': lossyChain(
    Spot.pipe(
      b.imap(
        ({ x, y }) => ({ x: x + 1, y }),
        (spot) => spot,
      ),
    ),
    spots,
  ),
  refine: chain(refined(Spot), spots),
  'refine around imap': chain(refined(converted(Spot)), spots),
  validated: chain(Spot.pipe(validated(t.type({ x: t.number, y: t.number }))), spots),
  instance: chain(floaters.buoy, buoys),
  'classUnion, to another class': chain(
    b.classUnion(floaters, { codes: { buoy: 1, raft: 2 } }),
    buoysThenRaft,
  ),
  'interfaceUnion, to another class': chain(
    b.interfaceUnion(Spot, { Buoy, Raft }, { codes: { Buoy: 1, Raft: 2 } }),
    buoysThenRaft,
  ),
  mapOf: chain(
    b.mapOf(b.u8, Spot),
    spots.map((spot) => new Map([[7, spot]])),
  ),
  'mapOf with an inexact key': chain(
    b.mapOf(converted(b.u8), Spot),
    spots.map((spot) => new Map([[7, spot]])),
  ),
  setOf: chain(
    b.setOf(Spot),
    spots.map((spot) => new Set([{ x: 1, y: 2 }, spot])),
  ),
  'keys of half': withFloatKey(b.half),
  'keys of f32': withFloatKey(b.f32),
  'keys of f64': withFloatKey(b.f64),
  'recordOf, keyed by a string': withKey(b.string()),
  'recordOf, keyed by a padded string': withKey(b.string({ length: 6, pad: ' ' })),
  'recordOf, keyed by a terminated string': withKey(b.string({ length: 'terminated' })),
  'recordOf, keyed by an enumeration': withKey(b.enumeration<string>(['home', 'away'])),
  'recordOf, keyed by a block': withKey(b.lengthPrefixed(b.bigEndian(b.string()))),
  'recordOf, keyed by refine': withKey(refined(b.string())),
  'recordOf, keyed by imap': withKey(converted(b.string())),
  'recordOf, keyed by a custom codec': withKey(unreal.fString),
  'recordOf, keyed by versioned': withKey(r.versioned(1, b.string(), { header: b.u8 })),
  'recordOf, keyed by atVersion': withKey(r.atVersion(1, b.string())),
  keyedList: chain(
    r.keyedList(Spot, 'y'),
    spots.map((spot) => [{ x: 1, y: 2 }, spot]),
  ),
  quat: chain(
    b.quat(b.u16),
    spots.map((spot) => ({ ...spot, z: 3000, w: 4000 })),
  ),
  'quat of floats': lossyChain(b.quat(b.f32), turns),
  nonEmptyArray: chain(
    fp.nonEmptyArray(Spot),
    spots.map((spot): [Spot] => [spot]),
  ),
  'option and either': chain(
    fp.option(fp.either(b.bool, Spot)),
    spots.map((right) => ({ _tag: 'Some' as const, value: { _tag: 'Right' as const, right } })),
  ),
  flags: chain(b.flags(['wet', 'cold']), [
    { wet: true, cold: false },
    { wet: true, cold: true },
  ]),
  arrayThrough: chain(
    b.arrayThrough(Spot, ({ x }) => x === 0),
    spots.map((spot) => [spot, { x: 0, y: 0 }]),
  ),
  'an array to the end': chain(
    b.array(Spot, { length: 'rest' }),
    spots.map((spot) => [spot]),
  ),

  'a case of refine': asCase(refined(Spot)),
  'a case of imap': asCase(converted(Spot)),
  'a case of recursive': chain(
    b.recursive<Route>((self) =>
      b.struct({ at: Spot, next: b.tagged('type', { stop: b.struct({}), go: self }) }),
    ),
    spots.map((at): Route => ({ at: spots[0]!, next: { type: 'go', at, next: { type: 'stop' } } })),
  ),
  'a case of byVersion': asCase(r.atVersion(1, r.byVersion(Spot, { 2: Spot }))),
  'a case in a block': asCase(b.lengthPrefixed(Spot)),
  'a fallback case': chain(
    b.tagged('type', { idle: b.struct({}), other: Spot }, { tag: b.u16, fallback: 'other' }),
    spots.map((spot, step) => ({ type: 'other' as const, code: 700 + step, ...spot })),
  ),

  'a reference of u16': chain(r.reference(b.u16), unresolved),
  'a reference within imap': chain(converted(r.reference(b.u16)), unresolved),
  entityId: chain(r.entityId, ids),
  'entityId within imap': chain(converted(r.entityId), ids),
  'entityId, optional and in a list': chain(
    b.tuple([b.optional(r.entityId), b.array(r.entityId)]),
    ids.map((id): [number, number[]] => [id, [5, id]]),
  ),

  'presentIf under bind': chain(
    b.struct({ seen: b.bool }).pipe(b.bind('at', ({ seen }) => b.presentIf(seen, Spot))),
    [...spots.map((at) => ({ seen: true, at })), { seen: false }, { seen: true, at: spots[0]! }],
  ),
  'presentIf on its own': chain(
    b.struct({ never: b.presentIf(false, Spot), at: b.presentIf(true, Spot) }),
    migrated,
  ),
  'since, until and removed, before': chain(
    Aging,
    spots.map((spot) => ({ added: spots[0]!, dropped: spot, kept: spot })),
    { version: 1 },
  ),
  'since, until and removed, after': chain(
    Aging,
    spots.map((spot) => ({ added: spot, dropped: spots[0]!, kept: spot })),
    { version: 2 },
  ),
  'a migration, in the older version': chain(Migrated, migrated, { version: 1 }),
  'a migration, in the newer version': chain(Migrated, migrated, { version: 2 }),

  'unreal packed vector': lossyChain(unreal.netQuantize10, places, newest),
  'unreal packed vector, version 22': lossyChain(unreal.netQuantize10, places, { version: 22 }),
  'unreal normal': lossyChain(unreal.netQuantizeNormal, directions),
  'unreal rotator': lossyChain(unreal.rotator, facings),
  'unreal rotatorShort': lossyChain(unreal.rotatorShort, facings),
  'unreal repMovement': lossyChain(
    unreal.repMovement(),
    places.map((location, step) => ({
      sleep: false,
      location,
      rotation: facings[step]!,
      linearVelocity: places[0]!,
    })),
    newest,
  ),
  'unreal integers': chain(
    b.tuple([unreal.serializeInt(1000), unreal.packedInt, unreal.networkGuid]),
    ids.map((id): [number, number, number] => [id, id, id]),
  ),
  'gridmate numbers': lossyChain(
    b.tuple([m.u16, m.vlqU32, m.half, m.float16(0, 500), m.integerQuantization(0, 1000, 2), m.duration]),
    ids.map((id): [number, number, number, number, number, number] => [id, id, id, id, id, id]),
  ),
  'gridmate vector3': lossyChain(m.vector3, places),
  'gridmate vec3Comp': lossyChain(m.vec3Comp, places),
  'gridmate vec3CompNorm': lossyChain(m.vec3CompNorm, directions),
  'gridmate quaternion': lossyChain(m.quaternion, turns),
  'gridmate quatComp': lossyChain(m.quatComp, turns),
  'gridmate quatCompNorm': lossyChain(m.quatCompNorm, turns),
  'gridmate transformCompressor': lossyChain(
    m.transformCompressor,
    places.map((position, step) => ({ rotation: turns[step]!, scale: 2, position })),
  ),
  'gridmate containers': chain(
    b.tuple([m.vector(Spot), m.map(m.u8, Spot), m.set(m.u16)]),
    spots.map((spot): [Spot[], Map<number, Spot>, Set<number>] => [
      [spot],
      new Map([[7, spot]]),
      new Set([5, spot.x]),
    ]),
  ),
}
