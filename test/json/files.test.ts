import { readFileSync } from 'node:fs'
import type { AnyCodec, Codec } from 'bitloom'
import { gvas } from 'bitloom/formats/gvas'
import { toJson } from 'bitloom/json'
import { describe, expect, test } from 'vitest'
import { PlayerSave, WorldSave } from '../../examples/abiotic-factor.js'
import { BedrockNbt, GzippedNbt, JavaNbt, NetworkNbt } from '../../examples/nbt.js'
import { PalworldSave } from '../../examples/palworld.js'
import { Png } from '../../examples/png.js'
import { Region } from '../../examples/region.js'
import { Wad } from '../../examples/wad.js'
import { hasFiles, realFile, realFiles } from '../support/files.js'
import { parsed } from './support.js'

const CODECS: [RegExp, AnyCodec][] = [
  [/WorldSave/, WorldSave],
  [/player/, PlayerSave],
  [/palworld/, PalworldSave],
  [/\.sav$/, gvas()],
  [/\.wad$/, Wad],
  [/\.mca$/, Region],
  [/\.le\.nbt$/, NetworkNbt],
  [/\.dat$/, BedrockNbt],
  [/\.gz$/, GzippedNbt],
  [/\.nbt$/, JavaNbt],
]

/** Where the text has a string that may be made longer, or a lump's first byte. */
const EDITABLE = /("className":"|"type":"\w+","name":"|"data":"(?=\w))/

function checkFile(codec: Codec<unknown>, file: Uint8Array) {
  const text = JSON.stringify(toJson(codec, codec.decodeOrThrow(file)))
  const encode = (source: string) => codec.encode(parsed(codec, JSON.parse(source)))
  expect(Buffer.compare(encode(text), file)).toBe(0)
  expect(text).not.toMatch(/"\$\w+":/)

  const edited = text.replace(EDITABLE, '$1abcd')
  expect(edited).not.toBe(text)
  const withoutKept = (source: string) =>
    JSON.stringify(JSON.parse(source), (key, value) =>
      key === 'stored' || key === 'layout' ? undefined : value,
    )
  const reread = JSON.stringify(toJson(codec, codec.decodeOrThrow(encode(edited))))
  expect(withoutKept(reread) === withoutKept(edited)).toBe(true)
}

describe('a file comes back identical from JSON text, and takes an edit', () => {
  test('weave.png', () =>
    checkFile(Png as Codec<unknown>, readFileSync(new URL('../../examples/weave.png', import.meta.url))))

  test.skipIf(!hasFiles).each(['gvas', 'nbt', 'wad'].flatMap(realFiles))('%s', (name) =>
    checkFile(CODECS.find(([pattern]) => pattern.test(name))![1] as Codec<unknown>, realFile(name)),
  )
})
