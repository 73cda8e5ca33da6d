import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import { exact, lossy, orThrow, type Definition, type Definitions } from '../definition.js'

const Farm = b.struct({
  sheep: r.byVersion(b.u8, { 3: b.varuint }),
  barn: r.since(2, b.string(), { default: 'shed' }),
  well: r.since(3, b.optional(b.u8)),
  tithe: r.until(3, b.u8, { default: 0 }),
  scarecrow: r.removed(2, b.u16, { default: 513 }),
})
const farm = { sheep: 200, barn: 'shed', tithe: 12 }

export const FarmFile = r.versioned([1, 2, 3], Farm, { header: b.u8 })

export const Estate = FarmFile.migrate(4, b.struct({ flocks: b.array(b.u16), barn: b.string() }), {
  up: ({ sheep, barn }) => ({ flocks: [sheep], barn }),
}).migrate([5, 6], b.struct({ animals: b.u32, keeper: r.since(6, b.string(), { default: '' }) }), {
  up: ({ flocks }) => ({ animals: flocks.reduce((sum, flock) => sum + flock, 0), keeper: '' }),
})

/** Payloads of several ages, all opened with today's definition. */
const opened = <T>(codec: b.Codec<T>, write: Definition['write']): Definition => ({
  write,
  read: (payloads) => payloads.map((bytes) => orThrow(r.decodeVersioned(codec, bytes))),
})
const farmFiles = () => [1, 2, 3].map((version) => FarmFile.encode(farm, { version }))

const sized = { trailing: 'skip' } as const

export const versions: Definitions = {
  'fields, version 1': exact(Farm, [farm], { version: 1 }),
  'fields, version 2': exact(Farm, [{ ...farm, barn: 'red' }], { version: 2 }),
  'fields, version 3': lossy(Farm, [{ ...farm, sheep: 70_000, well: 4 }], { version: 3 }),
  'a header': opened(FarmFile, farmFiles),
  'no header': exact(r.versioned([1, 2], Farm), [farm], { version: 1 }),
  migrations: opened(Estate, () => [
    ...farmFiles(),
    b.tuple([b.u8, b.array(b.u16), b.string()]).encode([4, [300, 21], 'loft']),
    Estate.encode({ animals: 9, keeper: '' }, { version: 5 }),
    Estate.encode({ animals: 9, keeper: 'Bo' }),
  ]),
  'nested parts': lossy(
    r.versioned(300, b.struct({ own: FarmFile, old: r.atVersion(1, Farm) }), { header: b.varuint }),
    [{ own: farm, old: farm }],
  ),
  'a newer payload': opened(
    r.versioned(1, b.lengthPrefixed(b.u8, sized), { header: b.u8, acceptNewer: true }),
    () => [r.versioned(2, b.lengthPrefixed(b.tuple([b.u8, b.u16])), { header: b.u8 }).encode([8, 1000])],
  ),
}
