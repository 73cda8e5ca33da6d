import type { Properties, SaveGame, SaveHeader } from './values.js'

// Example saves for property tests, since random bytes never decode as a valid save.

const properties: Properties = {
  Gold: { type: 'IntProperty', value: 250 },
  Hardcore: { type: 'BoolProperty', value: true },
  Names: { type: 'ArrayProperty', of: 'StrProperty', value: ['Ada', 'Zoë', ''] },
  Route: { type: 'ArrayProperty', of: 'StructProperty(Vector)', value: [{ x: 1, y: 2, z: -0.5 }] },
  Pet: { type: 'StructProperty', of: 'Pet', value: { Age: { type: 'FloatProperty', value: 1.5 } } },
  Scores: { type: 'MapProperty', of: 'NameProperty,Int64Property', value: [{ key: 'Best', value: 7n }] },
}

export const EXAMPLES: readonly SaveGame[] = [
  /* @__PURE__ */ example(5, 4, { saveVersion: 3, packageVersion: 522, packageVersionUE5: 1012 }),
  /* @__PURE__ */ example(5, 1, { saveVersion: 3, packageVersion: 522, packageVersionUE5: 1008 }),
  /* @__PURE__ */ example(4, 27, { saveVersion: 2, packageVersion: 522 }),
]

function example(
  major: number,
  minor: number,
  versions: Pick<SaveHeader, 'saveVersion' | 'packageVersion' | 'packageVersionUE5'>,
): SaveGame {
  const engine = { major, minor, patch: 0, build: 0, branch: '' }
  return {
    header: {
      ...versions,
      engine,
      customVersionFormat: 3,
      customVersions: [],
      className: '/Script/Game.Save',
    },
    body: { properties, trailer: new Uint8Array(4) },
  }
}
