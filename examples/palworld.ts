// Reads a Palworld save, which is an Unreal save compressed with zlib once or twice, and writes it back.
//   npx tsx examples/palworld.ts FILE.sav
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { deflateSync, inflateSync } from 'node:zlib'
import {
  lengthPrefixed,
  magic,
  string,
  struct,
  switchOn,
  transformed,
  u32,
  withLengths,
  type ByteTransform,
} from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'

const zlib: ByteTransform = {
  name: 'zlib',
  decode: (bytes, { maxBytes }) => inflateSync(bytes, { maxOutputLength: maxBytes }),
  encode: (bytes) => deflateSync(bytes),
}

// Both sizes come first. The stored size is that after the first compression, even if a second one follows.
export const PalworldSave = withLengths({ plain: u32, stored: u32 }, ({ plain, stored }) => {
  const save = lengthPrefixed(gvas(), { length: plain })
  // With `keep`, a save that was not edited gets its own bytes back, whichever zlib the game used.
  const once = transformed(save, { ...zlib, length: stored, keep: true })
  const twice = transformed(once, { ...zlib, keep: true })
  return struct({
    plainSize: plain.slot,
    storedSize: stored.slot,
    signature: magic('PlZ'),
    compression: string({ length: 1 }),
  }).pipe(switchOn('save', 'compression', { 1: struct({ value: once }), 2: twice }))
})

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const file = readFileSync(process.argv[2]!)
  const wrapper = PalworldSave.decodeOrThrow(file)
  const { header, body } = wrapper.save.value.value
  console.log(header.className, Object.keys(body.properties))
  console.log('Written back identically:', file.equals(PalworldSave.encode(wrapper)))
}
