// Saves put together by hand, with nothing from the library.

export type Part = number | Part[]

export const bytesOf = (...parts: Part[]) => Uint8Array.from((parts as number[]).flat(Infinity))
const sizeOf = (parts: Part[]) => bytesOf(parts).length

function little(size: number, store: (view: DataView) => void): Part {
  const view = new DataView(new ArrayBuffer(size))
  store(view)
  return [...new Uint8Array(view.buffer)]
}

export const ints = (...values: number[]) => values.map((n) => little(4, (view) => view.setInt32(0, n, true)))
export const long = (n: bigint) => little(8, (view) => view.setBigInt64(0, n, true))
export const floats = (...values: number[]) =>
  values.map((n) => little(4, (view) => view.setFloat32(0, n, true)))
export const doubles = (...values: number[]) =>
  values.map((n) => little(8, (view) => view.setFloat64(0, n, true)))
export const chars = (text: string) => text.split('').map((char) => char.charCodeAt(0))
export const str = (text: string): Part => (text ? [ints(text.length + 1), chars(text), 0] : ints(0))
export const strs = (...texts: string[]) => texts.map(str)
export const wide = (text: string): Part => [
  ints(-text.length - 1),
  chars(`${text}\0`).map((c) => [c & 255, c >> 8]),
]

export const NONE = str('None')
export const ZERO_GUID = ints(0, 0, 0, 0)
export const GUID = ints(0x01234567, 0x089abcde, 0x7edcba98, 0x76543210)
export const GUID_TEXT = '01234567-089a-bcde-7edc-ba9876543210'

/** A property before engine 5.4. */
export const old = (name: string, type: string, extras: Part, ...value: Part[]): Part => [
  strs(name, `${type}Property`),
  ints(sizeOf(value), 0),
  extras,
  0,
  value,
]
export const oldStruct = (name: string, struct: string, ...value: Part[]) =>
  old(name, 'Struct', [str(struct), ZERO_GUID], value)
export const oldStructs = (name: string, struct: string, ...items: Part[]) =>
  old(name, 'Array', str('StructProperty'), ints(items.length), oldStruct(name, struct, items))
export const oldMap = (name: string, key: string, value: string, ...entries: Part[]) =>
  old(name, 'Map', strs(`${key}Property`, `${value}Property`), ints(0, entries.length), entries)

/** A type and a property from engine 5.4. `flags` is the byte and all that it announces. */
export const tree = (name: string, ...parameters: Part[]): Part => [
  str(name),
  ints(parameters.length),
  parameters,
]
export const modern = (name: string, type: Part, flags: Part, ...value: Part[]): Part => [
  str(name),
  type,
  ints(sizeOf(value)),
  flags,
  value,
]

/** The engine's major and minor version, the save version, and the package versions. */
const ENGINES = {
  '4.7': [4, 7, 1, 434],
  '4.11': [4, 11, 1, 498],
  '4.12': [4, 12, 1, 504],
  '4.17': [4, 17, 2, 513],
  '4.27': [4, 27, 2, 522],
  '5.0': [5, 0, 3, 522, 1004],
  '5.1': [5, 1, 3, 522, 1008],
  '5.4 preview': [5, 4, 3, 522, 1011],
  '5.4': [5, 4, 3, 522, 1012],
  '5.6': [5, 6, 3, 522, 1017],
}
export type Engine = keyof typeof ENGINES

export function headerOf(engine: Engine, customVersions: Part = ints(3, 0)): Part {
  const [major, minor, ...versions] = ENGINES[engine] as [number, number, number, number, number?]
  const build = [major, 0, minor, 0, 2, 0, ints(77), str('main')]
  return [
    chars('GVAS'),
    ints(...(versions as number[])),
    build,
    versions[0] >= 2 ? customVersions : [],
    str('Save'),
  ]
}

export const saveOf = (engine: Engine, ...properties: Part[]) =>
  bytesOf(headerOf(engine), (ENGINES[engine][4] ?? 0) >= 1011 ? 0 : [], properties, NONE, ints(0))

/**
 * Checks that the size in each tag leads exactly to the next tag, down through structs and their containers, and
 * gives the count of properties. `at` is where the top list starts.
 */
export function walkSizes(file: Uint8Array, at: number, isModern: boolean): number {
  const buffer = Buffer.from(file)
  let seen = 0
  const int = () => buffer.readInt32LE((at += 4) - 4)
  const text = () => {
    const count = int()
    const size = count < 0 ? -2 * count : count
    return buffer.toString(count < 0 ? 'utf16le' : 'latin1', at, (at += size)).slice(0, -1)
  }
  const names = (): string[] => [text(), ...Array.from({ length: int() }, names).flat()]
  const tag = () => {
    if (isModern) {
      const [types, size, flags] = [names(), int(), buffer[at++]!]
      at += (flags & 1 ? 4 : 0) + (flags & 2 ? 16 : 0)
      return { types, end: at + size, isNative: (flags & 8) > 0 }
    }
    const [type, size] = [text(), int(), int()]
    const count = type === 'MapProperty' ? 2 : /^(Struct|Byte|Enum|Array|Set)P/.test(type) ? 1 : 0
    const types = [type, ...Array.from({ length: count }, text)]
    at += type === 'StructProperty' ? 16 : type === 'BoolProperty' ? 1 : 0
    at += buffer[at] ? 17 : 1
    return {
      types,
      end: at + size,
      isNative: /^(Vector|Vector2D|Rotator|Quat|Guid|DateTime|LinearColor|GameplayTagContainer)$/.test(
        types[1]!,
      ),
    }
  }
  const list = () => {
    for (let name = text(); name !== 'None'; name = text(), seen++) {
      const { types, end, isNative } = tag()
      const kind = types.slice(0, types[0] === 'MapProperty' ? 3 : 2).join()
      if (isNative) at = end
      else if (types[0] === 'StructProperty') list()
      else if (types[0] === 'StrProperty') text()
      else if (kind === 'ArrayProperty,StrProperty') Array.from({ length: int() }, text)
      else if (kind === 'MapProperty,StrProperty,StructProperty')
        Array.from({ length: int() + int() }, () => (text(), list()))
      else if (kind === 'ArrayProperty,StructProperty') {
        const count = int()
        const inner = isModern ? { end, isNative } : (text(), tag())
        if (inner.isNative) at = inner.end
        else Array.from({ length: count }, list)
        if (inner.end !== end) throw new Error(`the item tag of ${name} has a wrong size`)
      } else at = end
      if (at !== end) throw new Error(`${name} ends at ${at}, but its tag says ${end}`)
    }
  }
  list()
  if (at !== file.length - 4) throw new Error('the properties do not end before the trailer')
  return seen
}
