// Minecraft's NBT in its three dialects. A file is one tag, nearly always a compound.
import { gunzipSync, gzipSync } from 'node:zlib'
import {
  array,
  arrayUntil,
  bigEndian,
  varint64,
  f32,
  f64,
  i16,
  i32,
  i64,
  i8,
  imap,
  lengthPrefixed,
  magic,
  recursive,
  refine,
  string,
  struct,
  tagged,
  transformed,
  typedArray,
  u16,
  u32,
  u8,
  varint,
  type Codec,
} from 'bitloom'
import { javaString } from './nbt-text.js'

/** The value of each type of tag. */
interface Values {
  byte: number
  short: number
  int: number
  long: bigint
  float: number
  double: number
  byteArray: Int8Array
  string: string
  list: List
  /** Not an object, which would move the name "1" to the front and drop a repeated name. */
  compound: Tag[]
  intArray: Int32Array
  longArray: BigInt64Array
}
type Type = keyof Values
export type Tag<T extends Type = Type> = { [K in T]: { type: K; name: string; value: Values[K] } }[T]
/** Even an empty list has a type, which is often `'end'`. */
export type List = { [K in Type]: { type: K; items: Values[K][] } }[Type] | { type: 'end'; items: never[] }

// prettier-ignore
const codes = {
  byte: 1, short: 2, int: 3, long: 4, float: 5, double: 6,
  byteArray: 7, string: 8, list: 9, compound: 10, intArray: 11, longArray: 12,
}

/** The codecs in which the dialects differ. */
type Dialect = { [K in 'int' | 'long' | 'string' | 'intArray' | 'longArray']: Codec<Values[K]> }

function nbt(dialect: Dialect): Codec<Tag> {
  const counted = { length: dialect.int }
  const leaves = {
    ...dialect,
    byte: i8,
    short: i16,
    float: f32,
    double: f64,
    byteArray: typedArray('i8', counted),
  }

  const tagOf = (list: Codec<List>, compound: Codec<Tag[]>): Codec<Tag> => {
    const cases = mapValues({ ...leaves, list, compound }, (value) => struct({ name: dialect.string, value }))
    return tagged('type', cases, { tag: u8, codes }) as Codec<Tag>
  }
  const listOf = (list: Codec<List>, compound: Codec<Tag[]>): Codec<List> => {
    const cases = mapValues({ ...leaves, list, compound }, (item) => struct({ items: array(item, counted) }))
    const end = struct({ items: array(u8, { ...counted, maxLength: 0 }) })
    return tagged('type', { ...cases, end }, { tag: u8, codes: { ...codes, end: 0 } }) as Codec<List>
  }

  // Lists and compounds hold each other, so one is defined inside the other, and the tag is taken from inside both.
  let tag!: Codec<Tag>
  recursive<List>((list) => {
    const compound = recursive<Tag[]>((self) => arrayUntil((tag = tagOf(list, self)), magic([0])))
    return listOf(list, compound)
  })
  return tag
}

/** TypeScript cannot follow each type through this, so its callers state theirs. */
function mapValues<R>(codecs: Record<Type, unknown>, wrap: (codec: Codec<unknown>) => R): Record<Type, R> {
  const entries = Object.entries(codecs).map(([type, codec]) => [type, wrap(codec as Codec<unknown>)])
  return Object.fromEntries(entries)
}

const fixedWidth = {
  int: i32,
  long: i64,
  intArray: typedArray('i32', { length: i32 }),
  longArray: typedArray('i64', { length: i32 }),
}

/** Java Edition. */
export const JavaNbt = bigEndian(nbt({ ...fixedWidth, string: javaString }))

/** Java Edition's level.dat, players and structures. With `keep`, an untouched file is not compressed again. */
export const GzippedNbt = transformed(JavaNbt, {
  name: 'gzip',
  decode: (stored, { maxBytes }) => gunzipSync(stored, { maxOutputLength: maxBytes }),
  encode: gzipSync,
  keep: true,
})

/** Bedrock Edition on disk. */
export const BedrockNbt = nbt({ ...fixedWidth, string: string({ length: u16 }) })

/** Bedrock Edition's level.dat, with its header. */
export const BedrockLevel = struct({ version: u32, root: lengthPrefixed(BedrockNbt, { length: u32 }) })

const int = varint.pipe(refine((value) => value === (value | 0), 'must fit in 32 bits'))

/** Bedrock Edition in packets. */
export const NetworkNbt = nbt({
  int,
  long: varint64,
  string: string(),
  intArray: array(int, { length: int }).pipe(
    imap(
      (items): Int32Array => Int32Array.from(items),
      (items) => [...items],
    ),
  ),
  longArray: array(varint64, { length: int }).pipe(
    imap(
      (items): BigInt64Array => BigInt64Array.from(items),
      (items) => [...items],
    ),
  ),
})

/** The tag of this name and type in a compound, to read or to change. Throws if there is none. */
export function child<T extends Type>(compound: Tag | Tag[], name: string, type: T): Tag<T> {
  const tags = Array.isArray(compound) ? compound : compound.type === 'compound' ? compound.value : []
  // Of two tags with one name, the game takes the last.
  const found = tags.findLast((tag) => tag.name === name)
  if (found?.type !== type) throw new Error(`There is no ${type} named "${name}"`)
  return found as Tag<T>
}
