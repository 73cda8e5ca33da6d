// Reads an Abiotic Factor world or player, and writes it back. The game puts a header of its own after the class name.
//   npx tsx examples/abiotic-factor.ts FILE.sav
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { lengthPrefixed, magic, struct, u32 } from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { fString } from 'bitloom/formats/unreal'

export const WorldSave = gvas({
  body: (content) =>
    struct({
      marker: magic(fString.encode('ABF_SAVE_VERSION')),
      version: u32,
      id: u32,
      content: lengthPrefixed(content, { length: u32 }),
    }),
})

export const PlayerSave = gvas({
  body: (content) => struct({ version: u32, content: lengthPrefixed(content, { length: u32 }) }),
})

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const file = readFileSync(process.argv[2]!)
  const Save = file.includes('ABF_SAVE_VERSION') ? WorldSave : PlayerSave
  const save = Save.decodeOrThrow(file)
  console.log(save.header.className, Object.keys(save.body.content.properties))
  console.log('Written back identically:', file.equals(Save.encode(save as never)))
}
