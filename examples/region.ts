// Minecraft's region files (.mca and .mcr): 32 by 32 chunks, each compressed on its own, in sectors of 4,096 bytes.
import { deflateSync, inflateSync } from 'node:zlib'
import {
  addressSpace,
  array,
  bigEndian,
  bytes,
  lengthPrefixed,
  pointer,
  struct,
  tagged,
  transformed,
  u32,
  u8,
  uint,
} from 'bitloom'
import { GzippedNbt, JavaNbt } from './nbt.js'

const DeflatedNbt = transformed(JavaNbt, {
  name: 'zlib',
  decode: (stored, { maxBytes }) => inflateSync(stored, { maxOutputLength: maxBytes }),
  encode: deflateSync,
  keep: true,
})

const Chunk = tagged(
  'compression',
  {
    gzip: struct({ nbt: GzippedNbt }),
    zlib: struct({ nbt: DeflatedNbt }),
    none: struct({ nbt: struct({ value: JavaNbt }) }),
    // LZ4 is 4, and a chunk that is in a file of its own has 128 added.
    other: struct({ data: bytes({ length: 'rest' }) }),
  },
  { tag: u8, codes: { gzip: 1, zlib: 2, none: 3 }, fallback: 'other' },
)

const Location = pointer(lengthPrefixed(Chunk, { length: u32 }), {
  offset: uint(24),
  size: u8,
  unit: 4096,
  absent: 0,
  // A chunk may have more sectors than it needs.
  trailing: 'skip',
})

/** The chunk at x and z has the index `(x & 31) + (z & 31) * 32`. Its time is in seconds since 1970. */
export const Region = addressSpace(
  bigEndian(struct({ chunks: array(Location, { length: 1024 }), times: array(u32, { length: 1024 }) })),
  { keep: true },
)
