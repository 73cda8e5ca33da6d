import { deflateSync, inflateSync } from 'node:zlib'
import { gvas } from '../formats/gvas/index.js'
import {
  bytes,
  custom,
  lengthPrefixed,
  magic,
  string,
  struct,
  switchOn,
  transformed,
  u32,
  u8,
  withLengths,
  type ByteTransform,
  type Codec,
} from '../index.js'
import type { Definition } from './definition.js'

// The definition `gvas`. Someone with a save file should need no module of their own, so besides the engine's layout
// it knows two wrappings that a file gives away.

const MAX_HEADER_BYTES = 256

/** What a game puts between the class name and the size of all the rest. */
const gameHeader = custom<Uint8Array>({
  name: 'bytes',
  json: bytes(),
  read(reader) {
    const header: number[] = []
    // The four zeros that end any save are no size.
    while (reader.peek(u32) !== reader.remainingBits / 8 - 4 || reader.remainingBits === 32)
      if (header.push(reader.read(u8)) > MAX_HEADER_BYTES)
        reader.fail('invalid_value', `is longer than ${MAX_HEADER_BYTES} bytes`)
    return Uint8Array.from(header)
  },
  write: (writer, header) => writer.writeBytes(header),
})

function afterGameHeader<T>(content: Codec<T>): Codec<unknown> {
  return struct({ gameHeader, content: lengthPrefixed(content, { length: u32 }) }) as Codec<unknown>
}

const plainSave = gvas()
const headedSave = gvas({ body: afterGameHeader })
/** Finds the game's header without decoding any property. */
const headerProbe = gvas({ body: () => afterGameHeader(bytes({ length: 'rest' })) })

const ZLIB: ByteTransform = {
  name: 'zlib',
  decode: (stored, { maxBytes }) => inflateSync(stored, { maxOutputLength: maxBytes }),
  encode: (plain) => deflateSync(plain),
}

const PALWORLD_MAGIC = 'PlZ'
/** It follows the two sizes. */
const PALWORLD_MAGIC_OFFSET = 8

/** Palworld compresses a save once or twice. The second size is that after the first time. */
const palworldSave = withLengths({ plain: u32, packed: u32 }, ({ plain, packed }) => {
  const once = transformed(lengthPrefixed(plainSave, { length: plain }), {
    ...ZLIB,
    length: packed,
    keep: true,
  })
  return struct({
    plainSize: plain.slot,
    packedSize: packed.slot,
    signature: magic(PALWORLD_MAGIC),
    compression: string({ length: 1 }),
  }).pipe(switchOn('save', 'compression', { 1: once, 2: transformed(once, { ...ZLIB, keep: true }) }))
})

export const unrealSaves: Definition = {
  forFile(file, options) {
    if (
      file.toString('latin1', PALWORLD_MAGIC_OFFSET, PALWORLD_MAGIC_OFFSET + PALWORLD_MAGIC.length) ===
      PALWORLD_MAGIC
    )
      return palworldSave as Codec<unknown>
    const decodes = <T>(codec: Codec<T>): boolean => codec.decode(file, options)._tag === 'Right'
    // A property's value may happen to be the size of the rest, so the engine's own layout comes first.
    return (decodes(headerProbe) && !decodes(plainSave) ? headedSave : plainSave) as Codec<unknown>
  },
  forJson(json) {
    const { compression, save, body } = Object(json) as Record<string, unknown>
    if (compression !== undefined || save !== undefined) return palworldSave as Codec<unknown>
    // Either key will do, so that a misspelling of the other is reported as one.
    return (
      'gameHeader' in Object(body) || 'content' in Object(body) ? headedSave : plainSave
    ) as Codec<unknown>
  },
}
