import { fail } from '../../bits/fault.js'
import { varuint } from '../../codecs/integers.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import type { BitWriter } from '../../runtime/bit-writer.js'

// The small parts that saves and replays are made of. docs/saves.md gives the formats.

export function writeList<T>(writer: BitWriter, items: readonly T[], write: (item: T) => void): void {
  writer.write(varuint, items.length)
  for (const item of items) write(item)
}

/** Every item takes some bits, so a false count runs out of input before it can fill the memory. */
export function readList<T>(reader: BitReader, read: () => T): T[] {
  const items: T[] = []
  for (let count = reader.read(varuint); count > 0; count--) items.push(read())
  return items
}

/** As UTF-16 code units, since an owner may be any string, and UTF-8 cannot hold half of a surrogate pair. */
export function writeName(writer: BitWriter, name: string): void {
  writeList(writer, name.split(''), (unit) => writer.write(varuint, unit.charCodeAt(0)))
}

export function readName(reader: BitReader): string {
  return readList(reader, () => String.fromCharCode(readIndex(reader, 0x10000, 'code unit'))).join('')
}

export function writeOptionalName(writer: BitWriter, name: string | undefined): void {
  writer.writeBool(name !== undefined)
  if (name !== undefined) writeName(writer, name)
}

export function readOptionalName(reader: BitReader): string | undefined {
  return reader.readBool() ? readName(reader) : undefined
}

export function readIndex(reader: BitReader, count: number, noun: string): number {
  const index = reader.read(varuint)
  return index < count ? index : fail('unknown_tag', `there is no ${noun} ${index}`)
}

/** Writes a number of at least 1 as n zeros, a one, and its n lower bits. So 1 takes one bit, and 2 or 3 take three. */
export function writeGamma(writer: BitWriter, value: number): void {
  const width = value.toString(2).length - 1
  writer.writeBits(2 ** width, width + 1)
  writer.writeBits(value - 2 ** width, width)
}

export function readGamma(reader: BitReader): number {
  let width = 0
  while (!reader.readBool()) if (++width > 52) fail('out_of_range', 'a number has more than 53 bits')
  return 2 ** width + reader.readBits(width)
}

export function expectNoMore(reader: BitReader): void {
  if (reader.remainingBits >= 8) fail('trailing_data', 'a section is longer than its content')
}
