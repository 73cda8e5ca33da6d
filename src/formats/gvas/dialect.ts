import type { SaveHeader } from './values.js'

/** Which revisions of the save format a file uses, as flags. Files of one dialect share their codecs. */
export type Dialect = Readonly<ReturnType<typeof dialectOf>>

// The keys of the custom versions that matter here.
const EDITOR = 'e4b068ed-f494-42e9-a231-da0b2e46bb41'
const UE5_RELEASE = 'd89b5e42-24bd-4d46-8412-aca8df641779'
const FORTNITE_MAIN = '601d1886-ac64-4f84-aa16-d3de0deac7d6'
const INSTANCED_STRUCT = 'e21e1caa-af47-425e-89bf-6ad44c44a8bb'

// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- The type is derived from this list.
export function dialectOf({ packageVersion, packageVersionUE5, engine, customVersions }: SaveHeader) {
  const ue5 = packageVersionUE5 ?? 0
  const isEngine = (major: number, minor: number): boolean =>
    (engine.major - major || engine.minor - minor) >= 0
  /** Whether the file has reached a custom version, or `undefined` if it does not list that one. */
  const reaches = (key: string, version: number): boolean | undefined => {
    const listed = customVersions?.find((entry) => String(entry.key).toLowerCase() === key)
    return listed && listed.version >= version
  }
  return {
    structGuids: packageVersion >= 441,
    arrayItemTags: packageVersion >= 500,
    propertyGuids: packageVersion >= 503,
    mapTypes: packageVersion >= 509,
    subPaths: packageVersion >= 514,
    // Early builds of engine 5 do not store their second package version.
    doubleVectors: packageVersionUE5 === undefined ? reaches(UE5_RELEASE, 28) === true : ue5 >= 1004,
    topLevelAssetPaths: ue5 >= 1007,
    tagExtensions: ue5 >= 1011,
    completeTypes: ue5 >= 1012,
    utf8SubPaths: reaches(FORTNITE_MAIN, 192) ?? isEngine(5, 6),
    typedTextArguments: reaches(EDITOR, 5) ?? isEngine(4, 13),
    alwaysSign: reaches(EDITOR, 21) ?? isEngine(4, 19),
    invariantText: reaches(EDITOR, 32) ?? isEngine(4, 23),
    longTextArguments: reaches(UE5_RELEASE, 12) ?? isEngine(5, 0),
    genderValues: isEngine(5, 0),
    netIdTypes: isEngine(4, 20),
    bareInstancedStructs: reaches(INSTANCED_STRUCT, 0) ?? isEngine(5, 3),
  }
}
