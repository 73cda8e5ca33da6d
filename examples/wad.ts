// Doom's WAD archives. An untouched file is written back byte for byte, and an edited one is laid out anew.
//   npx tsx examples/wad.ts file.wad
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import {
  addressSpace,
  array,
  bytes,
  i16,
  pointer,
  refine,
  string,
  struct,
  u16,
  u32,
  withLengths,
} from 'bitloom'

const Kind = string({ encoding: 'latin1', length: 4 }).pipe(
  refine((kind) => kind === 'IWAD' || kind === 'PWAD', 'a WAD starts with IWAD or PWAD'),
)

/** An entry of the directory. Markers, such as the name of a map, are lumps with no data. */
const Lump = struct({
  data: pointer(bytes({ length: 'rest' }), { offset: u32, size: u32 }),
  name: string({ encoding: 'latin1', length: 8, pad: '\0' }),
})

const Archive = withLengths({ count: u32 }, ({ count }) =>
  struct({ kind: Kind, count: count.slot, lumps: pointer(array(Lump, { length: count }), { offset: u32 }) }),
)

/** Every editor orders and pads the lumps in its own way, so `keep` records how. */
export const Wad = addressSpace(Archive, { keep: true })

/** The data of a map's THINGS lump: its monsters, items and starting points. */
export const Things = array(struct({ x: i16, y: i16, angle: i16, type: u16, flags: u16 }), { length: 'rest' })

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const file = readFileSync(process.argv[2] ?? process.stdin.fd)
  const wad = Wad.decodeOrThrow(file)
  for (const { name, data } of wad.value.lumps) console.log(name.padEnd(8), data.length)
  console.log('Written back identically:', file.equals(Wad.encode(wad)))
}
