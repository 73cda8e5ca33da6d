// Reads a PNG's chunks, checks their CRCs, and writes the file back byte for byte.
//   npx tsx examples/png.ts [file.png]
// The default file, weave.png, was written with Python's zlib and struct modules.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import {
  arrayThrough,
  bigEndian,
  bytes,
  checksummed,
  lengthPrefixed,
  magic,
  string,
  struct,
  tagged,
  u32,
  u8,
  withLengths,
} from 'bitloom'

const Header = struct({
  width: u32,
  height: u32,
  bitDepth: u8,
  colorType: u8,
  compression: u8,
  filter: u8,
  interlace: u8,
})

const Text = struct({
  keyword: string({ encoding: 'latin1', length: 'terminated', maxLength: 79 }),
  text: string({ encoding: 'latin1', length: 'rest' }),
})

// The size comes first and counts the data alone. The CRC comes last and covers the type and the data.
const Chunk = withLengths({ size: u32 }, ({ size }) => {
  const body = tagged(
    'type',
    {
      header: lengthPrefixed(Header, { length: size }),
      text: lengthPrefixed(Text, { length: size }),
      end: struct({}),
      other: struct({ data: bytes({ length: size }) }),
    },
    {
      tag: string({ encoding: 'ascii', length: 4 }),
      codes: { header: 'IHDR', text: 'tEXt', end: 'IEND' },
      fallback: 'other',
    },
  )
  return struct({ size: size.slot, chunk: checksummed(body) })
})

export const Png = bigEndian(
  struct({
    signature: magic('\x89PNG\r\n\x1a\n'),
    chunks: arrayThrough(Chunk, ({ chunk }) => chunk.type === 'end'),
  }),
)

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const file = readFileSync(process.argv[2] ?? new URL('weave.png', import.meta.url))
  const png = Png.decodeOrThrow(file)
  for (const { chunk } of png.chunks) {
    console.log(chunk.type === 'other' ? `${chunk.code}, ${chunk.data.length} bytes` : chunk)
  }
  console.log('Written back identically:', file.equals(Png.encode(png)))
}
