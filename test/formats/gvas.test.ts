import { bigEndian, bits, bytes, refine, struct, u16, u8, type Codec } from 'bitloom'
import { gvas, property, type Properties, type SaveGame } from 'bitloom/formats/gvas'
import { toJson } from 'bitloom/json'
import { formatTrace, trace } from 'bitloom/inspect'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, expectTypeOf, it } from 'vitest'
import { parsed } from '../json/support.js'
import { issueOf, toHex } from '../support/bytes.js'
import {
  bytesOf,
  chars,
  doubles,
  floats,
  GUID,
  GUID_TEXT,
  headerOf,
  ints,
  long,
  modern,
  NONE,
  old,
  oldMap,
  oldStruct,
  oldStructs,
  saveOf,
  str,
  strs,
  tree,
  wide,
  ZERO_GUID,
  type Engine,
  type Part,
} from './gvas-bytes.js'

const Save = gvas()

/** Reads a file, and checks that a clone of its value is written back as the same bytes. */
function open(file: Uint8Array, codec: Codec<SaveGame> = Save) {
  const save = codec.decodeOrThrow(file)
  expect(toHex(codec.encode(structuredClone(save)))).toBe(toHex(file))
  expect(toHex(codec.encode(parsed(codec, toJson(codec, save))))).toBe(toHex(file))
  return save
}
const read = (engine: Engine, ...properties: Part[]) => open(saveOf(engine, properties)).body.properties
const refusal = (engine: Engine, ...properties: Part[]) => issueOf(Save.decode(saveOf(engine, properties)))

const hp = old('Hp', 'Int', [], ints(7))
const newHp = modern('Hp', tree('IntProperty'), 0, ints(7))
const HP = { Hp: { type: 'IntProperty', value: 7 } }
const core = (name: string) => tree('StructProperty', tree(name, tree('/Script/CoreUObject')))
const xyz = { x: 1, y: 2, z: 3 }

describe('the header', () => {
  const engine = (major: number, minor: number) => ({ major, minor, patch: 2, build: 77, branch: 'main' })

  it('has no custom versions in save version 1, and two package versions in 3', () => {
    expect(open(saveOf('4.12'))).toStrictEqual({
      header: { saveVersion: 1, packageVersion: 504, engine: engine(4, 12), className: 'Save' },
      body: { properties: {}, trailer: new Uint8Array(4) },
    })
    expect(open(saveOf('5.4')).header).toMatchObject({ packageVersionUE5: 1012, engine: engine(5, 4) })
  })

  it.each([
    [1, [GUID, ints(5), str('Core')], { key: GUID_TEXT, version: 5, name: 'Core' }],
    [2, ints(9, 5), { key: 9, version: 5 }],
    [3, [GUID, ints(5)], { key: GUID_TEXT, version: 5 }],
  ])('has custom versions in format %i', (format, entry, value) => {
    const { header } = open(bytesOf(headerOf('4.17', [ints(format, 1), entry]), NONE, ints(0)))
    expect(header.customVersions).toStrictEqual([value])
  })

  it('lets custom versions overrule the engine version', () => {
    const editor31 = ints(3, 1, 0xe4b068ed, 0xf49442e9, 0xa231da0b, 0x2e46bb41, 31)
    const { body } = open(bytesOf(headerOf('4.27', editor31), old('T', 'Text', [], ints(0), 255), NONE))
    expect(body.properties.T!.value).toStrictEqual({ flags: 0, history: { type: 'None' } })
    const largeWorlds = ints(3, 1, 0xd89b5e42, 0x24bd4d46, 0x8412aca8, 0xdf641779, 28)
    const early = open(
      bytesOf(headerOf('4.27', largeWorlds), oldStruct('V', 'Vector', doubles(1, 2, 3)), NONE),
    )
    expect(early.body.properties.V!.value).toEqual(xyz)
    const bareInstances = ints(3, 1, 0xe21e1caa, 0xaf47425e, 0x89bf6ad4, 0x4c44a8bb, 0)
    const bare = open(
      bytesOf(headerOf('5.1', bareInstances), oldStruct('I', 'InstancedStruct', ints(0, 0)), NONE),
    )
    expect(bare.body.properties.I!.value).toEqual({ struct: '', value: null })
  })

  it('keeps the override operation and what a game appends, and refuses a cut trailer', () => {
    const { body } = open(bytesOf(headerOf('5.4'), 2, 3, NONE, ints(0), 9))
    expect(body).toStrictEqual({ overrideOperation: 3, properties: {}, trailer: bytesOf(ints(0), 9) })
    expect(issueOf(Save.decode(saveOf('4.27').slice(0, -1)))).toMatchObject({
      code: 'truncated',
      path: ['body', 'trailer'],
    })
  })
})

const base = [ints(8), 0, strs('ns', 'key', 'Hi {0}')]
const BASE = { flags: 8, history: { type: 'Base', namespace: 'ns', key: 'key', text: 'Hi {0}' } }
const call = { object: '/Game/A', function: 'OnHit' }

describe.each<[string, Part, unknown]>([
  ['Int8', 0x85, -123],
  ['Int16', [0xfe, 0xff], -2],
  ['Int', ints(-5), -5],
  ['Int64', long(-5n), -5n],
  ['UInt16', [0xfe, 0xff], 65534],
  ['UInt32', ints(-1), 2 ** 32 - 1],
  ['UInt64', long(-2n), 2n ** 64n - 2n],
  ['Float', floats(-0), -0],
  ['Double', doubles(0.1), 0.1],
  ['Str', wide('Zoë 😀'), 'Zoë 😀'],
  ['Utf8Str', [ints(2), 0xc3, 0xab], 'ë'],
  ['AnsiStr', [ints(2), chars('ab')], 'ab'],
  ...['Name', 'Object', 'Class', 'Interface', 'WeakObject'].map((type): [string, Part, unknown] => [
    type,
    str('A'),
    'A',
  ]),
  ['LazyObject', GUID, GUID_TEXT],
  ['SoftObject', strs('/Game/A', 'A', 'B'), { path: '/Game/A', asset: 'A', subPath: 'B' }],
  ['FieldPath', [ints(1), strs('Hp', '/Game/A')], { path: ['Hp'], owner: '/Game/A' }],
  ['Delegate', strs('/Game/A', 'OnHit'), call],
  ['MulticastInlineDelegate', [ints(1), strs('/Game/A', 'OnHit')], [call]],
  ['MulticastSparseDelegate', ints(0), []],
  ['Text', base, BASE],
])('%sProperty', (name, data, value) => {
  const type = `${name}Property`

  it('is read under both kinds of tag', () => {
    expect(read('5.1', old('P', name, [], data))).toStrictEqual({ P: { type, value } })
    expect(read('5.4', modern('P', tree(type), 0, data))).toStrictEqual({ P: { type, value } })
  })

  it('is read inside containers', () => {
    expect(read('5.1', old('P', 'Array', str(type), ints(2), data, data)).P!.value).toEqual([value, value])
    expect(read('5.1', oldMap('P', name, name, [data, data])).P!.value).toEqual([{ key: value, value }])
    expect(read('5.4', modern('P', tree('SetProperty', tree(type)), 0, ints(0, 1), data)).P!.value).toEqual([
      value,
    ])
    expect(read('5.4', modern('P', tree('OptionalProperty', tree(type)), 0, ints(1), data)).P!.value).toEqual(
      value,
    )
  })
})

describe('tags', () => {
  it('hold a boolean, which in a container is a byte', () => {
    expect(
      read('4.27', old('A', 'Bool', 1), old('B', 'Array', str('BoolProperty'), ints(2), 0, 1)),
    ).toMatchObject({
      A: { value: true },
      B: { value: [false, true] },
    })
    const flagged = (flags: number) => read('5.4', modern('A', tree('BoolProperty'), flags)).A!.value
    expect([flagged(0), flagged(16)]).toEqual([false, true])
  })

  it('tell a byte from an enumerator', () => {
    expect(
      read(
        '4.27',
        old('A', 'Byte', NONE, 9),
        old('B', 'Byte', str('E'), str('E::X')),
        old('C', 'Enum', str('E'), str('E::Y')),
      ),
    ).toStrictEqual({
      A: { type: 'ByteProperty', value: 9 },
      B: { type: 'ByteProperty', of: 'E', value: 'E::X' },
      C: { type: 'EnumProperty', of: 'E', value: 'E::Y' },
    })
    const type = tree('ArrayProperty', tree('ByteProperty', tree('E', tree('/Game/A(1),\\'))))
    expect(read('5.4', modern('A', type, 0, ints(1), str('E::X'))).A).toStrictEqual({
      type: 'ArrayProperty',
      of: 'ByteProperty(E(/Game/A\\(1\\)\\,\\\\))',
      value: ['E::X'],
    })
  })

  it('keep an index, GUIDs and extensions', () => {
    const details = {
      name: 'A',
      index: 2,
      guid: GUID_TEXT,
      overridable: { operation: 3, experimental: true },
    }
    const extension = [2, 3, ints(1)]
    expect(
      read('5.4', modern('A', tree('IntProperty'), [7, ints(2), GUID, extension], ints(7))),
    ).toStrictEqual({
      'A[2]': { ...HP.Hp, ...details },
    })
    const tag = [strs('A', 'StructProperty'), ints(9, 2), str('Pet'), GUID, 1, GUID, extension]
    expect(read('5.4 preview', tag, NONE)).toStrictEqual({
      'A[2]': { type: 'StructProperty', of: `Pet,${GUID_TEXT}`, value: {}, ...details },
    })
  })

  it('keep a value that the engine skipped', () => {
    expect(read('5.6', modern('A', tree('IntProperty'), 32)).A).toMatchObject({
      skipped: true,
      opaque: bytesOf(),
    })
  })

  it('have fewer parts in early package versions', () => {
    const vector = [strs('V', 'StructProperty'), ints(12, 0), str('Vector')]
    expect(read('4.7', vector, floats(1, 2, 3)).V!.value).toEqual(xyz)
    expect(read('4.11', vector, ZERO_GUID, floats(1, 2, 3)).V!.value).toEqual(xyz)
    const array = [strs('A', 'ArrayProperty'), ints(13, 0), str('StructProperty'), ints(1), NONE]
    expect(read('4.11', array).A!.value).toEqual([{}])
  })

  it('keep repeated and awkward names, in order', () => {
    const names = ['b', '7', 'b', '__proto__', 'b#2', 'toString']
    const properties = read(
      '4.27',
      names.map((name) => old(name, 'Int', [], ints(1))),
    )
    expect(Object.keys(properties)).toEqual(['b', '7#1', 'b#2', '__proto__#3', 'b#2#4', 'toString'])
    expect(Object.entries(properties).map(([key, { name }]) => name ?? key)).toEqual(names)
  })
})

describe('structs', () => {
  it.each<[string, Engine, Part, unknown]>([
    ['Vector', '4.27', floats(1, 2, 3), xyz],
    ['Vector', '5.0', doubles(1, 2, 3), xyz],
    ['Vector3f', '5.0', floats(1, 2, 3), xyz],
    ['Vector2D', '5.0', doubles(1, 2), { x: 1, y: 2 }],
    ['Quat', '4.27', floats(1, 2, 3, 4), { ...xyz, w: 4 }],
    ['Plane', '5.0', doubles(1, 2, 3, 4), { ...xyz, w: 4 }],
    ['Rotator', '4.12', floats(1, 2, 3), { pitch: 1, yaw: 2, roll: 3 }],
    ['Box', '5.0', [doubles(1, 2, 3, 1, 2, 3), 1], { min: xyz, max: xyz, isValid: 1 }],
    ['Box2D', '4.27', [floats(1, 2, 3, 4), 1], { min: { x: 1, y: 2 }, max: { x: 3, y: 4 }, isValid: 1 }],
    ['Color', '4.27', [1, 2, 3, 4], { b: 1, g: 2, r: 3, a: 4 }],
    ['LinearColor', '5.0', floats(1, 2, 3, 4), { r: 1, g: 2, b: 3, a: 4 }],
    ['IntPoint', '5.0', ints(1, -2), { x: 1, y: -2 }],
    ['IntVector', '5.0', ints(1, 2, 3), xyz],
    ['Uint32Point', '5.1', ints(1, -1), { x: 1, y: 2 ** 32 - 1 }],
    ['Int32Vector4', '5.1', ints(1, 2, 3, -4), { ...xyz, w: -4 }],
    ['Uint64Vector2', '5.1', [long(1n), long(-1n)], { x: 1n, y: 2n ** 64n - 1n }],
    ['Sphere3f', '5.1', floats(1, 2, 3, 4), { center: xyz, radius: 4 }],
    ['PerPlatformFloat', '4.27', [ints(0), floats(2)], { cooked: false, value: 2 }],
    ['PerPlatformBool', '4.27', ints(0, 1), { cooked: false, value: true }],
    ['SimpleCurveKey', '4.27', floats(1, 2), { time: 1, value: 2 }],
    ['NavAgentSelector', '4.27', ints(5), 5],
    ['StringAssetReference', '4.17', NONE, { path: 'None' }],
    [
      'SoftObjectPath',
      '5.1',
      strs('/Game/DA_Property', 'DA_Property', ''),
      { path: '/Game/DA_Property', asset: 'DA_Property', subPath: '' },
    ],
    ['Guid', '4.27', GUID, GUID_TEXT],
    ['DateTime', '4.27', long(5n), 5n],
    ['Timespan', '4.27', long(-5n), -5n],
    ['FrameNumber', '4.27', ints(5), 5],
    ['GameplayTagContainer', '4.27', [ints(1), str('A.B')], ['A.B']],
    ['StringAssetReference', '4.17', str('/A.A'), { path: '/A.A' }],
    ['SoftObjectPath', '5.0', strs('None', ''), { path: 'None', subPath: '' }],
    ['SoftClassPath', '5.1', strs('/A', 'A', ''), { path: '/A', asset: 'A', subPath: '' }],
    ['UniqueNetIdRepl', '4.17', [ints(8), str('76')], { size: 8, id: '76' }],
    ['UniqueNetIdRepl', '4.27', [ints(8), strs('STEAM', '76')], { size: 8, type: 'STEAM', id: '76' }],
    ['UniqueNetIdRepl', '4.27', ints(0), { size: 0 }],
    [
      'InstancedStruct',
      '5.1',
      [0, str('/Script/A.Pet'), ints(45), hp, NONE],
      { struct: '/Script/A.Pet', value: HP },
    ],
    ['Pet', '4.12', [hp, NONE], HP],
    ['Pet', '4.12', NONE, {}],
  ])('%s in engine %s', (name, engine, data, value) => {
    expect(
      read(engine, oldStruct('S', name, data), oldStructs('A', name, data, data), oldStructs('E', name)),
    ).toStrictEqual({
      S: { type: 'StructProperty', of: name, value },
      A: { type: 'ArrayProperty', of: `StructProperty(${name})`, value: [value, value] },
      E: { type: 'ArrayProperty', of: `StructProperty(${name})`, value: [] },
    })
  })

  it('follow the native flag from engine 5.4', () => {
    const properties = read(
      '5.6',
      modern('A', core('SoftObjectPath'), 8, strs('/A', 'A'), ints(2), 0xc3, 0xab),
      modern('B', core('Box'), 0, newHp, NONE),
      modern('C', core('Brush'), 8, newHp, NONE),
      modern('D', core('InstancedStruct'), 8, ints(0, 0)),
      modern('E', tree('MapProperty', core('Guid'), core('Pet')), 8, ints(0, 1), GUID, newHp, NONE),
    )
    expect(Object.values(properties).map(({ native, value }) => [native, value])).toEqual([
      [undefined, { path: '/A', asset: 'A', subPath: 'ë' }],
      [false, HP],
      [true, HP],
      [undefined, { struct: '', value: null }],
      [undefined, [{ key: GUID_TEXT, value: HP }]],
    ])
  })

  it("may be a game's own under a name of the engine's", () => {
    expect(read('4.27', oldStruct('S', 'Box', hp, NONE)).S).toMatchObject({ native: false, value: HP })
    expect(read('4.27', oldStruct('S', 'Box', NONE), oldStructs('A', 'Color', NONE, NONE))).toMatchObject({
      S: { native: false, value: {} },
      A: { native: false, value: [{}, {}] },
    })
  })

  it('keep an item tag that differs from the usual', () => {
    const array = old('A', 'Array', str('StructProperty'), ints(1), oldStruct('Inner', 'Pet', NONE))
    expect(read('4.27', array).A).toMatchObject({ itemTag: { name: 'Inner' }, value: [{}] })
  })
})

describe('text', () => {
  const time = { ticks: 5n, timeZone: 'UTC', culture: 'en' }
  const number = { value: { type: 'Double', value: 0.5 }, options: null, culture: '' }
  const half = [3, doubles(0.5), ints(0), str('')]
  const digits = {
    minIntegralDigits: 1,
    maxIntegralDigits: 2,
    minFractionalDigits: 3,
    maxFractionalDigits: 4,
  }
  const options = { useGrouping: true, roundingMode: 2, ...digits }
  const formatted = (...list: unknown[]) => ({ format: BASE, arguments: list })
  const named = (type: string, value: unknown) => ({ name: 'n', value: { type, value } })

  it.each<[string, Engine, Part, object]>([
    ['None', '4.17', 255, {}],
    ['None', '4.27', [255, ints(0)], { text: null }],
    ['None', '4.27', [255, ints(1), str('Hi')], { text: 'Hi' }],
    ['NamedFormat', '4.27', [1, base, ints(1), str('n'), 4, base], formatted(named('Text', BASE))],
    ['OrderedFormat', '4.27', [2, base, ints(1), 1, long(9n)], formatted({ type: 'UInt', value: 9n })],
    ['ArgumentFormat', '4.12', [3, base, ints(1), str('n'), base], formatted(named('Text', BASE))],
    [
      'ArgumentFormat',
      '4.27',
      [3, base, ints(2), str('n'), 0, ints(-9), str('n'), 5, 1],
      formatted(named('Int', -9n), named('Gender', 1n)),
    ],
    ['ArgumentFormat', '5.1', [3, base, ints(1), str('n'), 0, long(-9n)], formatted(named('Int', -9n))],
    [
      'AsNumber',
      '4.17',
      [4, 3, doubles(0.5), ints(1, 1), 2, ints(1, 2, 3, 4), str('')],
      { ...number, options },
    ],
    [
      'AsNumber',
      '4.27',
      [4, 3, doubles(0.5), ints(1, 0, 1), 2, ints(1, 2, 3, 4), str('')],
      { ...number, options: { alwaysSign: false, ...options } },
    ],
    ['OrderedFormat', '4.17', [2, base, ints(1), 5], formatted({ type: 'Gender' })],
    ['OrderedFormat', '5.1', [2, base, ints(1), 5, long(1n)], formatted({ type: 'Gender', value: 1n })],
    ['AsPercent', '4.27', [5, half], number],
    ['AsCurrency', '4.27', [6, str('EUR'), half], { currency: 'EUR', ...number }],
    ['AsDate', '4.27', [7, long(5n), 1, strs('UTC', 'en')], { dateStyle: 1, ...time }],
    ['AsTime', '4.27', [8, long(5n), 2, strs('UTC', 'en')], { timeStyle: 2, ...time }],
    ['AsDateTime', '4.27', [9, long(5n), 1, 2, strs('UTC', 'en')], { dateStyle: 1, timeStyle: 2, ...time }],
    [
      'AsDateTime',
      '5.1',
      [9, long(5n), 5, 5, strs('%Y', 'UTC', 'en')],
      { dateStyle: 5, timeStyle: 5, pattern: '%Y', ...time },
    ],
    ['Transform', '4.27', [10, base, 1], { source: BASE, transform: 1 }],
    ['StringTableEntry', '4.27', [11, strs('T', 'K')], { table: 'T', key: 'K' }],
    ['TextGenerator', '4.27', [12, str('G'), ints(1), 7], { generator: 'G', data: bytesOf(7) }],
  ])('%s in engine %s', (type, engine, data, history) => {
    expect(read(engine, old('T', 'Text', [], ints(2), data)).T!.value).toStrictEqual({
      flags: 2,
      history: { type, ...history },
    })
  })
})

describe('quirks', () => {
  const names = old(
    'A',
    'Array',
    str('StrProperty'),
    ints(6),
    str(''),
    ints(1),
    0,
    wide(''),
    wide('a'),
    str('é'),
    wide('\ud800'),
  )

  it('give plain strings, and write each back as it was stored', () => {
    expect(read('4.27', names).A).toMatchObject({ value: ['', '', '', 'a', 'é', '\ud800'] })
    expect(read('4.27', old('A', 'Str', [], str('x'.repeat(200_000)))).A!.value).toHaveLength(200_000)
    const header = [
      chars('GVAS'),
      ints(2, 522),
      4,
      0,
      27,
      0,
      0,
      0,
      ints(0),
      ints(1),
      0,
      ints(3, 0),
      wide('Save'),
    ]
    expect(open(bytesOf(header, NONE)).header).toMatchObject({ engine: { branch: '' }, className: 'Save' })
  })

  it('do not confuse names that are alike', () => {
    const alike = Array.from({ length: 3000 }, (_, at) => `Name${at >> 1}${at & 1 ? '\0' : ''}`)
    expect(read('4.27', old('A', 'Array', str('NameProperty'), ints(3000), alike.map(str))).A!.value).toEqual(
      alike,
    )
    expect(read('4.27', wide('Hp'), [...bytesOf(hp).slice(7)]).Hp).toMatchObject(HP.Hp)
  })

  it('give way to an edit that they cannot hold', () => {
    const save = open(saveOf('4.27', names))
    const edited = ['é', 'é', 'b', '', '語', 'c']
    save.body.properties.A!.value = edited
    expect(Save.decodeOrThrow(Save.encode(save)).body.properties.A!.value).toEqual(edited)
  })

  it('keep the sign and payload of a NaN', () => {
    const vector = oldStruct('V', 'Vector', ints(0x7fc00000, 0xffc00000, 0x7f800001))
    expect(read('4.27', vector, old('D', 'Double', [], ints(1, 0xfff00000)))).toMatchObject({
      V: { value: { x: NaN, y: NaN, z: NaN }, quirks: { 'NaN 1': 'ffc00000', 'NaN 2': '7f800001' } },
      D: { value: NaN },
    })
  })
})

describe('containers before engine 5.4', () => {
  const list = [hp, NONE]
  it.each<[string, string, Part, string, unknown, unknown]>([
    ['Struct', 'Struct', [GUID, list], 'StructProperty(Guid),StructProperty(?)', GUID_TEXT, HP],
    ['Struct', 'Struct', [list, GUID], 'StructProperty(?),StructProperty(Guid)', HP, GUID_TEXT],
    ['Struct', 'Struct', [NONE, list], 'StructProperty(?),StructProperty(?)', {}, HP],
    [
      'Struct',
      'Int',
      [ZERO_GUID, ints(1)],
      'StructProperty(Guid),IntProperty',
      '00000000-0000-0000-0000-000000000000',
      1,
    ],
    [
      'Name',
      'Struct',
      [str('A'), Array(12).fill(0x77)],
      'NameProperty,StructProperty(?12)',
      'A',
      new Uint8Array(12).fill(0x77),
    ],
    [
      'Int',
      'Struct',
      [ints(1), strs('/Game/A.A', '')],
      'IntProperty,StructProperty(SoftObjectPath)',
      1,
      { path: '/Game/A.A', subPath: '' },
    ],
    // Each of the next three has the size of a binary struct too.
    [
      'Int',
      'Struct',
      [ints(1), strs('/Game/Sword.Sword12', '')],
      'IntProperty,StructProperty(SoftObjectPath)',
      1,
      { path: '/Game/Sword.Sword12', subPath: '' },
    ],
    [
      'Int',
      'Struct',
      [ints(1, 1), str('Item.Ax')],
      'IntProperty,StructProperty(GameplayTagContainer)',
      1,
      ['Item.Ax'],
    ],
    [
      'Struct',
      'Int',
      [ints(8), strs('STEAM', '76561'), ints(1)],
      'StructProperty(UniqueNetIdRepl),IntProperty',
      { size: 8, type: 'STEAM', id: '76561' },
      1,
    ],
    [
      'Int',
      'Struct',
      [ints(1), 0, str('/Script/A.Pet'), ints(45), list],
      'IntProperty,StructProperty(InstancedStruct)',
      1,
      { struct: '/Script/A.Pet', value: HP },
    ],
    [
      'Struct',
      'Struct',
      [ints(1, -2), floats(1, 2, 3)],
      'StructProperty(IntPoint),StructProperty(Vector)',
      { x: 1, y: -2 },
      xyz,
    ],
    [
      'Struct',
      'Struct',
      [floats(1, 2, 3), GUID],
      'StructProperty(Vector),StructProperty(Guid)',
      xyz,
      GUID_TEXT,
    ],
    ['Struct', 'Struct', [ints(1, 2, 3), list], 'StructProperty(IntVector),StructProperty(?)', xyz, HP],
    ['Int', 'Struct', [ints(1), floats(0.5, 0)], 'IntProperty,StructProperty(Vector2D)', 1, { x: 0.5, y: 0 }],
    [
      'Int',
      'Struct',
      [ints(1), long(638400000000000000n)],
      'IntProperty,StructProperty(DateTime)',
      1,
      638400000000000000n,
    ],
    ['Text', 'Struct', [base, list], 'TextProperty,StructProperty(?)', BASE, HP],
    ['Byte', 'Byte', [str('E::X'), 3], 'ByteProperty(?),ByteProperty', 'E::X', 3],
    ['Byte', 'Byte', [3, str('E::X')], 'ByteProperty,ByteProperty(?)', 3, 'E::X'],
  ])('works out a map of %s to %s', (keyType, valueType, entry, of, key, value) => {
    expect(read('4.27', oldMap('M', keyType, valueType, entry, entry)).M).toStrictEqual({
      type: 'MapProperty',
      of,
      value: [
        { key, value },
        { key, value },
      ],
    })
  })

  it.each<Engine>(['4.27', '5.4 preview'])(
    'finds the end of a list with every kind of tag in engine %s',
    (engine) => {
      const extension = engine === '4.27' ? [] : [2, 3, ints(1)]
      const tagged = (type: string, extras: Part, ...value: Part[]) => [
        wide(type),
        str(`${type}Property`),
        ints(bytesOf(value).length, 0),
        extras,
        1,
        GUID,
        extension,
        value,
      ]
      const all = [
        tagged('Bool', 1),
        tagged('Byte', NONE, 9),
        tagged('Enum', str('E'), str('E::X')),
        tagged('Struct', [str('Pet'), GUID], NONE),
        tagged('Array', str('IntProperty'), ints(0)),
        tagged('Set', str('IntProperty'), ints(0, 0)),
        tagged('Optional', str('IntProperty'), ints(0)),
        tagged('Map', strs('IntProperty', 'IntProperty'), ints(0, 0)),
      ]
      const map = tagged('Map', strs('StructProperty', 'StructProperty'), ints(-1, 1), GUID, all, NONE)
      expect(read(engine, map).Map!.of).toBe('StructProperty(Guid),StructProperty(?)')
    },
  )

  it('knows a vector of doubles, and takes any numbers for one that the option maps names', () => {
    expect(read('5.1', oldMap('M', 'Struct', 'Struct', [GUID, doubles(1, 2, 3)])).M!.value).toEqual([
      { key: GUID_TEXT, value: xyz },
    ])
    const far = saveOf('5.1', oldMap('M', 'Struct', 'Struct', [GUID, doubles(1, 2, 1e300)]))
    expect(open(far).body.properties.M!.opaque).toHaveLength(48)
    expect(open(far, gvas({ maps: { M: { value: 'Vector' } } })).body.properties.M!.value).toEqual([
      { key: GUID_TEXT, value: { ...xyz, z: 1e300 } },
    ])
  })

  it('comes to the last guess for both keys and values', () => {
    const instance = [0, str('/Script/A.Pet'), ints(9), NONE]
    const file = saveOf('5.1', oldMap('M', 'Struct', 'Struct', [instance, instance]))
    expect(open(file).body.properties.M!.of).toBe(
      'StructProperty(InstancedStruct),StructProperty(InstancedStruct)',
    )
  })

  it('reads each level of nested instanced structs once', () => {
    let reads = 0
    const Counted = gvas({ structs: { Probe: u8.pipe(refine(() => ++reads > 0, 'never')) } })
    const wrap = (part: Part) =>
      oldMap('M', 'Int', 'Struct', [
        ints(1),
        0,
        str('/Script/A.Pet'),
        ints(bytesOf(part, NONE).length),
        part,
        NONE,
      ])
    Counted.decodeOrThrow(saveOf('5.1', wrap(wrap(wrap(oldStruct('P', 'Probe', 1))))))
    expect(reads).toBe(1)
  })

  it('tells bytes from enumerators in an array', () => {
    const array = (...items: Part[]) =>
      read('4.27', old('A', 'Array', str('ByteProperty'), ints(items.length), items)).A!.value
    expect([array(), array(1, 2), array(str('E::X'))]).toEqual([bytesOf(), bytesOf(1, 2), ['E::X']])
  })

  it('keeps a map between two binary structs whole', () => {
    const entry = ints(1, 2, 3)
    expect(read('4.27', oldMap('M', 'Struct', 'Struct', entry)).M!.opaque).toEqual(bytesOf(ints(0, 1), entry))
  })

  it('keeps removed keys', () => {
    const set = old('S', 'Set', str('StructProperty'), ints(1), GUID, ints(0))
    const map = old('M', 'Map', strs('IntProperty', 'IntProperty'), ints(-1, 0))
    expect(read('4.27', set, map)).toMatchObject({
      S: { removed: [GUID_TEXT], value: [] },
      M: { removed: 'all' },
    })
  })

  it('takes the names of structs from the option maps', () => {
    const Hinted = gvas({
      maps: { Spots: { key: 'IntPoint', value: 'Vector' }, Old: { key: 'IntProperty', value: 'Pet' } },
    })
    const name = `Spots_2_${'A'.repeat(32)}`
    const spots = saveOf('4.27', oldMap(name, 'Struct', 'Struct', [ints(1, 2), floats(1, 2, 3)]))
    expect(open(spots, Hinted).body.properties[name]!.value).toEqual([{ key: { x: 1, y: 2 }, value: xyz }])
    const untyped = saveOf('4.12', old('Old', 'Map', [], ints(0, 1, 5), list))
    expect(open(untyped, Hinted).body.properties.Old!.value).toEqual([{ key: 5, value: HP }])
    expect(open(untyped).body.properties.Old).toStrictEqual({
      type: 'MapProperty',
      opaque: bytesOf(ints(0, 1, 5), list),
    })
  })

  it('reads each level of nested maps once, whole or damaged', () => {
    let reads = 0
    const Counted = gvas({ structs: { Probe: u8.pipe(refine(() => ++reads > 0, 'never')) } })
    const nest = (inner: Part) =>
      Array.from({ length: 30 }).reduce<Part>(
        (part) => oldMap('M', 'Struct', 'Struct', [GUID, part, NONE]),
        inner,
      )
    Counted.decodeOrThrow(saveOf('4.27', nest(oldStruct('P', 'Probe', 1))))
    expect(reads).toBe(1)
    const { path } = issueOf(
      Counted.decode(saveOf('4.27', nest([oldStruct('P', 'Probe', 1), old('B', 'Bool', 1, 0)]))),
    )
    expect([path.length, path.at(-1)]).toEqual([2 + 30 * 4 + 1, 'B'])
    // A failure is explained by a second run.
    expect(reads).toBeLessThanOrEqual(3)
  })
})

describe("a game's own data", () => {
  const blob = [1, 2, 3, 4, 5, 6]

  it('stays as bytes, visibly', () => {
    expect(
      read(
        '4.27',
        oldStruct('S', 'Chunk', blob),
        oldStructs('A', 'Chunk', blob, blob),
        old('P', 'Fancy', [], blob),
      ),
    ).toStrictEqual({
      S: { type: 'StructProperty', of: 'Chunk', opaque: bytesOf(blob) },
      A: { type: 'ArrayProperty', of: 'StructProperty(Chunk)', opaque: bytesOf(blob, blob), count: 2 },
      P: { type: 'FancyProperty', opaque: bytesOf(blob) },
    })
    expect(read('5.4', modern('S', core('Chunk'), 8, blob)).S).toMatchObject({
      native: true,
      opaque: bytesOf(blob),
    })
    expect(read('4.27', oldStruct('S', 'Chunk', ints(1), NONE)).S!.opaque).toHaveLength(13)
  })

  it.each<[string, Part]>([
    ['before', [ints(3), hp, NONE]],
    ['after', [hp, NONE, blob]],
  ])('may come %s a list in one struct', (_, data) => {
    expect(
      read('4.27', oldStruct('S', 'Chunk', data), oldStructs('A', 'Chunk', data, data), hp),
    ).toStrictEqual({
      S: { type: 'StructProperty', of: 'Chunk', opaque: bytesOf(data) },
      A: { type: 'ArrayProperty', of: 'StructProperty(Chunk)', opaque: bytesOf(data, data), count: 2 },
      ...HP,
    })
  })

  it('is decoded by the option structs', () => {
    const Game = gvas({
      structs: { Chunk: struct({ id: u16, data: bytes({ length: 'rest' }) }), Pair: u16, Mixed: 'opaque' },
    })
    const file = saveOf(
      '4.27',
      oldStruct('S', 'Chunk', blob),
      oldStructs('A', 'Pair', [1, 0]),
      oldStruct('M', 'Mixed', hp, NONE, 9),
      hp,
    )
    expect(open(file, Game).body.properties).toMatchObject({
      S: { value: { id: 0x201, data: bytesOf(3, 4, 5, 6) } },
      A: { value: [1] },
      M: { opaque: bytesOf(hp, NONE, 9) },
      ...HP,
    })
  })

  it('must take whole bytes', () => {
    const save = open(saveOf('4.27'))
    save.body.properties.S = { type: 'StructProperty', of: 'Odd', value: 1 }
    expect(issueOf(gvas({ structs: { Odd: bits(3) } }).tryEncode(save)).code).toBe('wrong_length')
  })
})

describe('damage', () => {
  const hasBytes = (value: unknown): boolean =>
    value instanceof Uint8Array || (typeof value === 'object' && Object.values(value ?? {}).some(hasBytes))

  it.each<[string, Engine, Part]>([
    ['a struct', '4.27', oldStruct('S', 'Pet', hp, NONE)],
    ['an empty struct', '4.27', oldStruct('S', 'Pet', NONE)],
    ['a native struct', '4.27', oldStruct('S', 'Vector', floats(1, 2, 3))],
    ['an array of structs', '4.27', oldStructs('A', 'Pet', NONE, [hp, NONE])],
    ['a map of structs', '4.27', oldMap('M', 'Struct', 'Struct', [GUID, hp, NONE], [GUID, NONE])],
    ['a map of empty structs', '4.27', oldMap('M', 'Struct', 'Struct', ...Array<Part>(4).fill([GUID, NONE]))],
    ['a map of numbers', '4.27', oldMap('M', 'Name', 'Int', [str('A'), ints(1)])],
    ['a new struct', '5.4', modern('S', core('Pet'), 0, newHp, NONE)],
    ['a new native struct', '5.4', modern('S', core('Vector'), 8, doubles(1, 2, 3))],
    [
      'a new map',
      '5.4',
      modern('M', tree('MapProperty', core('Guid'), core('Pet')), 8, ints(0, 1), GUID, newHp, NONE),
    ],
  ])('to any byte of %s never passes for binary data', (_, engine, part) => {
    const file = saveOf(engine, part)
    for (let at = saveOf(engine).length - 13; at < file.length - 4; at++) {
      for (const mask of [1, 2, 4, 8, 16, 32, 64, 128, 255]) {
        const damaged = file.with(at, file[at]! ^ mask)
        const result = Save.decode(damaged)
        if (result._tag === 'Left') continue
        expect(hasBytes(result.right.body.properties), `byte ${at} ^ ${mask}`).toBe(false)
        expect(Save.encode(result.right)).toEqual(damaged)
      }
    }
  })

  it.each<[string, Part, string, unknown[]]>([
    ['a size too large', old('A', 'Int', [], ints(1), 0), 'wrong_length', ['A']],
    ['a damaged type', old('A', 'Imt', [], ints(1)), 'unknown_tag', ['A']],
    [
      'a string with no NUL',
      oldStruct('S', 'Pet', old('A', 'Str', [], ints(1), 65), NONE),
      'invalid_text',
      ['S', 'value', 'A', 'value'],
    ],
    [
      'a boolean of 2',
      oldStructs('A', 'Pet', NONE, [old('B', 'Bool', 2), NONE]),
      'out_of_range',
      ['A', 'value', 1, 'B'],
    ],
    [
      'a tag in a map',
      oldMap('M', 'Struct', 'Struct', [GUID, old('B', 'Bool', 2), NONE]),
      'out_of_range',
      ['M', 'value', 0, 'value', 'B'],
    ],
    ['a map that nothing fits', oldMap('M', 'Int', 'Struct', [ints(1), 1, 2, 3]), 'invalid_value', ['M']],
    [
      'an item of a static array',
      [strs('A', 'StrProperty'), ints(5, 2), 0, ints(1), 65],
      'invalid_text',
      ['A[2]', 'value'],
    ],
  ])('%s is an error with a path', (_, part, code, path) => {
    expect(refusal('4.27', part)).toMatchObject({ code, path: ['body', 'properties', ...path] })
  })

  it('cannot nest without limit', () => {
    const nest = (depth: number, wrap: (part: Part) => Part, inner: Part) =>
      Array.from({ length: depth }).reduce<Part>(wrap, inner)
    const struct = (part: Part) => [...bytesOf(oldStruct('S', 'Pet', part, NONE))]
    expect(Object.keys(read('4.27', nest(100, struct, hp)))).toEqual(['S'])
    expect(refusal('4.27', nest(101, struct, hp)).code).toBe('limit_exceeded')
    const type = nest(50, (part) => tree('ArrayProperty', part), tree('IntProperty'))
    expect(refusal('5.4', modern('A', type, 0, ints(0))).code).toBe('limit_exceeded')
  })

  it('to a count does not turn lists into binary structs', () => {
    // What follows the first key has the size of a binary struct.
    const map = old(
      'M',
      'Map',
      strs('NameProperty', 'StructProperty'),
      ints(0, 1),
      str('A'),
      NONE,
      str('B'),
      NONE,
    )
    expect(refusal('4.27', map).path).toEqual(['body', 'properties', 'M'])
  })

  it('obeys maxItems in an old array of structs', () => {
    expect(
      issueOf(Save.decode(saveOf('4.27', oldStructs('A', 'Pet', NONE, NONE)), { maxItems: 1 })).code,
    ).toBe('limit_exceeded')
  })
})

describe.each<Engine>(['4.27', '5.4'])('a wrong edit in engine %s', (engine) => {
  it.each<[object | null, string, unknown[]]>([
    [{ type: 'IntProperty', value: '7' }, 'wrong_type', ['value']],
    [{ type: 'IntProperty', value: 2 ** 31 }, 'out_of_range', ['value']],
    [{ type: 'FloatProperty', value: '7' }, 'wrong_type', ['value']],
    [{ type: 'BoolProperty', value: 1 }, 'wrong_type', ['value']],
    [{ type: 'ByteProperty', value: 'E::X' }, 'wrong_type', ['value']],
    [{ type: 'IntPropety', value: 7 }, 'unknown_tag', []],
    [{ type: 'IntegerProperty', value: 7 }, 'unknown_tag', []],
    [{ type: 'IntProperty', value: 7, indx: 1 }, 'invalid_value', ['indx']],
    [{ type: 'IntProperty', value: 7, name: 'None' }, 'invalid_value', []],
    [{ type: 'IntProperty', value: 7, removed: [] }, 'invalid_value', ['removed']],
    [{ type: 'IntProperty', value: 7, guid: 'x' }, 'invalid_value', ['guid']],
    [{ type: 'IntProperty', opaque: bytesOf(1) }, 'invalid_value', ['opaque']],
    [{ type: 'StructProperty', of: 'Pet', value: {}, opaque: bytesOf(1) }, 'invalid_value', ['value']],
    [{ type: 'StructProperty', value: {} }, 'invalid_value', []],
    [{ type: 'StructProperty', of: 'Pet', value: [] }, 'wrong_type', ['value']],
    [{ type: 'StructProperty', of: 'Pet', value: new Map() }, 'wrong_type', ['value']],
    [{ type: 'StructProperty', of: 'Vectr', value: xyz }, 'wrong_type', ['value', 'x']],
    [{ type: 'ArrayProperty', of: 'StructProperty(Vector', value: [] }, 'invalid_value', []],
    [
      { type: 'ArrayProperty', of: 'StructProperty(Vector)', value: [{ x: 1 }] },
      'wrong_type',
      ['value', 0, 'y'],
    ],
    [
      { type: 'MapProperty', of: 'IntProperty,IntProperty', value: [{ key: 'a', value: 1 }] },
      'wrong_type',
      ['value', 0, 'key'],
    ],
    [null, 'wrong_type', []],
  ])('%o is refused', (edit, code, path) => {
    const save = open(saveOf(engine))
    save.body.properties.P = edit as never
    expect(issueOf(Save.tryEncode(save))).toMatchObject({ code, path: ['body', 'properties', 'P', ...path] })
  })
})

describe('property', () => {
  const field = `Home_4_${'0'.repeat(32)}`
  const make = (): Properties =>
    read(
      '4.27',
      hp,
      oldStruct('Pet', 'Pet', oldStruct(field, 'Vector', floats(1, 2, 3)), NONE),
      oldMap('M', 'Struct', 'Struct', [GUID, hp, NONE]),
      oldStruct('Raw', 'Chunk', 1),
      old('E', 'Byte', str('E'), str('E::X')),
    )

  it('reads and changes a value in one typed line', () => {
    const properties = make()
    property(properties, 'Hp', 'IntProperty').value += 1
    expect(properties.Hp!.value).toBe(8)
    expect(property(properties, ['Pet', 'Home'], 'Vector').value.z).toBe(3)
    expect(property(properties, 'E', 'EnumProperty').value).toBe('E::X')
    const map = property(properties, 'M', 'MapProperty', 'Guid', 'StructProperty').value
    expectTypeOf(map).toEqualTypeOf<{ key: string; value: Properties }[]>()
    expect(map).toEqual([{ key: GUID_TEXT, value: HP }])
    expect(property(properties, 'Raw').opaque).toEqual(bytesOf(1))
  })

  it('takes an empty old map for what it is asked to be', () => {
    const properties = read('4.27', oldMap('M', 'Struct', 'Struct'))
    expect(property(properties, 'M', 'MapProperty', 'Guid', 'Vector').value).toEqual([])
    expect(() => property(properties, 'M', 'SetProperty', 'Guid')).toThrow('is MapProperty')
  })

  it('says what is there instead', () => {
    expect(() => property(make(), 'Hp', 'StrProperty')).toThrow(
      'property: "Hp" is IntProperty, not StrProperty',
    )
    expect(() => property(make(), ['Pet', 'Home'], 'StructProperty')).toThrow(
      '"Pet.Home" is Vector, not StructProperty',
    )
    expect(() => property(make(), 'toString')).toThrow('there is no property "toString"')
    expect(() => property(make(), 'Raw', 'StructProperty')).toThrow('"Raw" is opaque')
  })
})

describe('gvas', () => {
  it('builds its codecs once for each version of the format', () => {
    let calls = 0
    const Wrapped = gvas({ body: (content) => (calls++, content) })
    for (let round = 0; round < 3; round++)
      for (const engine of ['4.27', '5.4'] as const) open(saveOf(engine), Wrapped)
    expect([calls, gvas()]).toEqual([2, Save])
  })

  it.each([
    { bodie: 1 },
    { body: u8 },
    { body: () => 1 },
    { structs: { A: 1 } },
    { maps: { A: { kye: 'Guid' } } },
  ])('refuses the options %o', (options) => {
    expect(() => gvas(options as never)).toThrow(/^gvas: /)
  })

  it('stays little-endian', () => void open(saveOf('4.27', hp), bigEndian(Save)))

  it('is lawful', () => checkLaws(Save))

  it('shows properties in a trace', () => {
    const text = formatTrace(trace(Save, saveOf('4.27', oldStruct('Pet', 'Dog', hp, NONE))))
    expect(text).toMatch(/Pet[^]*Hp[^]*value .* 7/)
  })
})
