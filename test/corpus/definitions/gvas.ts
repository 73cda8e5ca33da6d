import * as b from 'bitloom'
import * as saves from 'bitloom/formats/gvas'
import { exact, type Definitions } from '../definition.js'

const id = '01234567-89ab-cdef-0123-456789abcdef'
const pet: saves.Properties = { Age: { type: 'FloatProperty', value: 1.5 } }

/** `pets` is the type of a map from GUIDs to property lists, which old saves do not name. */
const propertiesOf = (pets: string): saves.Properties => ({
  Gold: { type: 'IntProperty', value: -250 },
  'Gold[1]': { type: 'Int64Property', value: 7n, name: 'Gold', index: 1, guid: id },
  Hardcore: { type: 'BoolProperty', value: true },
  Mode: { type: 'ByteProperty', of: 'EMode', value: 'EMode::Story' },
  Names: { type: 'ArrayProperty', of: 'StrProperty', value: ['Ada', 'Zoë', ''] },
  Wide: { type: 'StrProperty', value: 'a', quirks: { 'string 2': 'utf16' } },
  Title: {
    type: 'TextProperty',
    value: { flags: 0, history: { type: 'Base', namespace: '', key: 'K', text: 'Hi' } },
  },
  Route: { type: 'ArrayProperty', of: 'StructProperty(Vector)', value: [{ x: 1, y: 2, z: -0.5 }] },
  Pet: { type: 'StructProperty', of: 'Pet', value: pet },
  Pets: { type: 'MapProperty', of: pets, value: [{ key: id, value: pet }] },
  Seen: { type: 'SetProperty', of: 'NameProperty', value: ['Cave'], removed: ['Town'] },
  Blob: { type: 'FancyProperty' as 'StructProperty', opaque: Uint8Array.of(1, 2, 3) },
})

export function save(major: number, minor: number, packageVersionUE5?: number): saves.SaveGame {
  const pets = `StructProperty(Guid),StructProperty(${packageVersionUE5 === 1012 ? 'Pet' : '?'})`
  return {
    header: {
      ...(packageVersionUE5 ? { saveVersion: 3, packageVersionUE5 } : { saveVersion: 2 }),
      packageVersion: 522,
      engine: { major, minor, patch: 1, build: 77, branch: 'main' },
      customVersionFormat: 3,
      customVersions: [{ key: id, version: 4 }],
      className: '/Script/Game.Save',
    },
    body: { properties: propertiesOf(pets), trailer: new Uint8Array(4) },
  }
}

export const gvasSaves: Definitions = {
  'engine 4.27': exact(saves.gvas(), [save(4, 27)]),
  'engine 5.1': exact(saves.gvas(), [save(5, 1, 1008)]),
  'engine 5.4': exact(saves.gvas(), [save(5, 4, 1012)]),
  'a sized body': exact(saves.gvas({ body: (content) => b.lengthPrefixed(content, { length: b.u32 }) }), [
    save(5, 4, 1012),
  ]),
}
