import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Codec } from 'bitloom'
import type { Properties, SaveGame } from 'bitloom/formats/gvas'
import type { Case, Effort, Metrics, Suite } from '../../harness/suite.js'
import { nanosecondsPerCall } from '../../harness/timing.js'

const folder = process.env.BITLOOM_FILES && join(process.env.BITLOOM_FILES, 'gvas')
// Palworld's save is left out, since its time is that of zlib.
const files =
  folder && existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith('palworld')) : []
const saves = ['generated-4.27', 'generated-5.4', ...files]
const directions = ['read', 'write'] as const

const cases: Case[] = saves.flatMap((save) =>
  directions.map((direction) => ({
    name: `gvas/${save}/${direction}`,
    measure: (effort) => timeSave(save, direction, effort),
  })),
)

/** Unreal saves: two generated ones, and the real ones in the folder named by `BITLOOM_FILES`. */
export const gvasSaves: Suite = {
  cases,
  report(median) {
    const rows = saves.map((save) => {
      const [read, write] = directions.map((direction) => median(`gvas/${save}/${direction}`, 'ms'))
      return [save, median(`gvas/${save}/read`, 'bytes') / 1e3, read!, write!, write! / read!] as const
    })
    const ratios = rows.map((row) => row[4]).filter((ratio) => !Number.isNaN(ratio))
    return {
      tables: [{ title: 'Unreal saves', columns: ['', 'kB', 'Read: ms', 'Write: ms', 'Write / read'], rows }],
      targets: [
        {
          name: 'Writing a GVAS save, against reading it: the worst file',
          measured: ratios.length > 0 ? Math.max(...ratios) : NaN,
          atMost: 2,
        },
      ],
    }
  },
}

async function timeSave(name: string, direction: 'read' | 'write', effort: Effort): Promise<Metrics> {
  const { gvas } = await import('bitloom/formats/gvas')
  const { PlayerSave, WorldSave } = await import('../../../examples/abiotic-factor.js')
  const { warmBitloom } = await import('../../harness/warm-bitloom.js')
  warmBitloom()
  const codec = (
    name.startsWith('WorldSave') ? WorldSave : name.includes('player') ? PlayerSave : gvas()
  ) as Codec<unknown>
  const file = files.includes(name)
    ? readFileSync(join(folder!, name))
    : codec.encode(generated(name.endsWith('5.4')))
  const save = codec.decodeOrThrow(file)
  assert.equal(Buffer.compare(codec.encode(save), file), 0)
  const ns =
    direction === 'read'
      ? nanosecondsPerCall(codec.decodeOrThrow, [file], effort)
      : nanosecondsPerCall(codec.encode, [save], effort)
  return { ms: ns / 1e6, bytes: file.length }
}

/** 500 actors by GUID, each with an inventory. */
function generated(isUE5: boolean): SaveGame {
  const item = (slot: number): Properties => ({
    Id: { type: 'NameProperty', value: `item_${slot}` },
    Count: { type: 'IntProperty', value: slot },
  })
  const actor = (id: number): Properties => ({
    Name: { type: 'StrProperty', value: `Actor ${id}` },
    IsAlive: { type: 'BoolProperty', value: id % 3 > 0 },
    Health: { type: 'FloatProperty', value: id / 4 },
    Location: { type: 'StructProperty', of: 'Vector', value: { x: id, y: -id, z: 0.5 } },
    Inventory: { type: 'ArrayProperty', of: 'StructProperty(Item)', value: [id, id + 1, id + 2].map(item) },
  })
  const value = Array.from({ length: 500 }, (_, id) => ({
    key: `${String(id).padStart(8, '0')}-0000-4000-8000-0123456789ab`,
    value: actor(id),
  }))
  return {
    header: {
      ...(isUE5 ? { saveVersion: 3, packageVersionUE5: 1012 } : { saveVersion: 2 }),
      packageVersion: 522,
      engine: { major: isUE5 ? 5 : 4, minor: isUE5 ? 4 : 27, patch: 0, build: 0, branch: '' },
      customVersionFormat: 3,
      customVersions: [],
      className: '/Script/Game.WorldSave',
    },
    body: {
      properties: {
        Actors: { type: 'MapProperty', of: 'StructProperty(Guid),StructProperty(Actor)', value },
      },
      trailer: new Uint8Array(4),
    },
  }
}
