import { deflateSync, inflateSync } from 'node:zlib'
import type { Codec } from 'bitloom'
import { gvas, property, type Properties, type SaveContent, type SaveGame } from 'bitloom/formats/gvas'
import { toJson } from 'bitloom/json'
import { describe, expect, it } from 'vitest'
import { parsed } from '../json/support.js'
import { PlayerSave, WorldSave } from '../../examples/abiotic-factor.js'
import { PalworldSave } from '../../examples/palworld.js'
import { issueOf } from '../support/bytes.js'
import { hasFiles, realFile, realFiles } from '../support/files.js'
import {
  bytesOf,
  chars,
  headerOf,
  ints,
  modern,
  NONE,
  old,
  saveOf,
  str,
  tree,
  walkSizes,
} from './gvas-bytes.js'

type AnySave = SaveGame<SaveContent | { content: SaveContent }>

const isSame = (a: Uint8Array, b: Uint8Array) => Buffer.compare(a, b) === 0
const propertiesOf = ({ body }: AnySave) => ('content' in body ? body.content : body).properties

/** A sample without its compression, its codec, and the size of the game's header. */
function sample(name: string): [Uint8Array, Codec<AnySave>, number] {
  const file = realFile(name)
  if (name.includes('WorldSave')) return [file, WorldSave as unknown as Codec<AnySave>, 33]
  if (name.includes('player')) return [file, PlayerSave as unknown as Codec<AnySave>, 8]
  const plain = name.includes('palworld') ? new Uint8Array(inflateSync(file.subarray(12))) : file
  return [plain, gvas() as Codec<AnySave>, 0]
}

/** Every object in a value. */
function objectsIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return []
  return [value as Record<string, unknown>, ...Object.values(value).flatMap(objectsIn)]
}

describe.skipIf(!hasFiles)('real saves', () => {
  describe.each(realFiles('gvas'))('%s', (name) => {
    it('is decoded in full, and comes back identical', () => {
      const [file, codec] = sample(name)
      const save = structuredClone(codec.decodeOrThrow(file))
      expect(objectsIn(save).filter(({ opaque, of }) => opaque || /\?\d/.test(`${of}`))).toEqual([])
      expect(isSame(codec.encode(save), file)).toBe(true)
    })

    it('has the right sizes after an edit to every list and string', () => {
      const [file, codec, gameHeader] = sample(name)
      const save = codec.decodeOrThrow(file)
      const isModern = save.header.packageVersionUE5! >= 1012
      const { className } = save.header
      const start = Buffer.from(file).indexOf(className) + className.length + 1 + gameHeader
      const before = walkSizes(file, start + Number(isModern), isModern)
      for (const each of objectsIn(save)) {
        if (each.type === 'StrProperty') each.value += ' é'
        if (each.type === 'ArrayProperty' && Array.isArray(each.value))
          each.value.push(...each.value.slice(0, 1))
      }
      propertiesOf(save).Added = { type: 'StrProperty', value: 'new' }
      const edited = codec.encode(save)
      expect(walkSizes(edited, start + Number(isModern), isModern)).toBeGreaterThan(before)
      if (gameHeader > 0) expect(Buffer.from(edited).readUint32LE(start - 4)).toBe(edited.length - start)
      const plain = (value: unknown) =>
        JSON.stringify(value, (key, part) =>
          key === 'quirks' ? undefined : typeof part === 'bigint' ? `${part}` : part,
        )
      expect(plain(codec.decodeOrThrow(edited)) === plain(save)).toBe(true)
    })

    it('refuses cuts, and writes back whatever mutation it accepts', () => {
      const [file, codec] = sample(name)
      let seed = Number(process.env.BITLOOM_SEED ?? 1) + file.length
      const random = (limit: number) => (seed = (seed * 48271) % 0x7fffffff) % limit
      const rounds = Math.min(Math.ceil(3e6 / file.length), 300)
      for (let round = 0; round < rounds; round++) {
        expect(codec.decode(file.subarray(0, random(file.length - 4)))._tag).toBe('Left')
        const mutated = file.slice()
        const at = random(file.length - 4)
        mutated.set(
          [[random(256)], [file[at]! ^ (1 << random(8))], [255, 255, 255, 127], [0, 0, 0, 0]][round % 4]!,
          at,
        )
        const result = codec.decode(mutated)
        if (result._tag === 'Left') continue
        const save = round % 5 === 0 ? parsed(codec, toJson(codec, result.right)) : result.right
        expect(isSame(codec.encode(save), mutated), `at ${at}`).toBe(true)
      }
    })
  })

  it('have the known values', () => {
    const { header, body } = gvas().decodeOrThrow(realFile('gvas/Slot1.sav'))
    expect(header.engine).toMatchObject({ major: 4, minor: 27, patch: 2, build: 18319896 })
    expect(property(body.properties, 'u8_test', 'ByteProperty').value).toBe(129)
    expect(property(body.properties, 'i8_test', 'Int8Property').value).toBe(-123)
    expect(property(body.properties, 'ulong_test', 'UInt64Property').value).toBe(18446744073709551614n)
    expect(property(body.properties, 'array_of_ints', 'ArrayProperty', 'IntProperty').value).toEqual([
      12, 12, 12, 12, 12,
    ])
    const garden = WorldSave.decodeOrThrow(realFile('gvas/WorldSave_H_Garden.sav'))
    expect(Object.keys(garden.body.content.properties)[0]).toBe('DeployedObjectMap')
  })

  it("Palworld's comes back identical with its compression", () => {
    const file = realFile('gvas/palworld_zlib.sav')
    expect(isSame(PalworldSave.encode(PalworldSave.decodeOrThrow(file)), file)).toBe(true)
  })
})

describe('the examples', () => {
  const rename = (properties: Properties) => (property(properties, 'Name', 'StrProperty').value = 'Longer')

  it.each([1, 2])('edit a Palworld save that is compressed %i times', (times) => {
    const wrap = (name: string, level: number) => {
      const plain = saveOf('5.1', old('Name', 'Str', [], str(name)))
      const once = deflateSync(plain, { level })
      const stored = times === 1 ? once : deflateSync(once, { level })
      return bytesOf(ints(plain.length, once.length), chars(`PlZ${times}`), [...stored])
    }
    const file = wrap('Ada', 0)
    const wrapper = PalworldSave.decodeOrThrow(file)
    expect(PalworldSave.encode(wrapper)).toEqual(file)
    rename(wrapper.save.value.value.body.properties)
    expect(PalworldSave.encode(wrapper)).toEqual(wrap('Longer', -1))
    expect(PalworldSave.decode(file.with(0, file[0]! + 1))._tag).toBe('Left')
  })

  it("edit Abiotic Factor's worlds and players", () => {
    const fileOf = (name: string, ...gameHeader: Parameters<typeof bytesOf>) => {
      const content = bytesOf(0, modern('Name', tree('StrProperty'), 0, str(name)), NONE, ints(0))
      return bytesOf(headerOf('5.4'), gameHeader, ints(content.length), [...content])
    }
    const marker = [str('ABF_SAVE_VERSION'), ints(3, 1)]
    const world = WorldSave.decodeOrThrow(fileOf('Ada', marker))
    rename(world.body.content.properties)
    expect(WorldSave.encode(world)).toEqual(fileOf('Longer', marker))
    const player = PlayerSave.decodeOrThrow(fileOf('Ada', ints(1)))
    rename(player.body.content.properties)
    expect(PlayerSave.encode(player)).toEqual(fileOf('Longer', ints(1)))
    expect(issueOf(gvas().decode(fileOf('Ada', marker))).path).toEqual(['body'])
  })
})
