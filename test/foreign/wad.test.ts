import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { Things, Wad } from '../../examples/wad.js'
import { fromHex, issueOf, toHex } from '../support/bytes.js'
import { hasFiles, realFile, realFiles } from '../support/files.js'

/** Reads a WAD without bitloom. */
function lumpsByHand(file: Uint8Array) {
  const view = new DataView(file.buffer, file.byteOffset, file.length)
  return Array.from({ length: view.getUint32(4, true) }, (_, index) => {
    const entry = view.getUint32(8, true) + index * 16
    const [offset, size] = [view.getUint32(entry, true), view.getUint32(entry + 4, true)]
    expect(offset + size).toBeLessThanOrEqual(file.length)
    const name = String.fromCharCode(...file.subarray(entry + 8, entry + 16)).replace(/\0+$/, '')
    return { name, data: file.slice(offset, offset + size) }
  })
}

type Lumps = { name: string; data: Uint8Array }[]
const edits: [string, (lumps: Lumps) => unknown][] = [
  ['grown', (lumps) => (lumps[1]!.data = Uint8Array.from([...lumps[1]!.data, 1, 2, 3]))],
  ['shrunk', (lumps) => (lumps[1]!.data = lumps[1]!.data.slice(0, 1))],
  ['added', (lumps) => lumps.splice(1, 0, { name: 'DEHACKED', data: Uint8Array.of(9, 8, 7) })],
  ['removed', (lumps) => lumps.splice(1, 1)],
]

function testUntouchedAndEdited(file: Uint8Array) {
  test('comes back identical', () => {
    const wad = Wad.decodeOrThrow(file)
    expect(wad.value.lumps).toEqual(lumpsByHand(file))
    expect(Wad.encode(wad)).toEqual(file)
  })

  test.each(edits)('with a lump %s', (_, edit) => {
    const [wad, expected] = [Wad.decodeOrThrow(file), lumpsByHand(file)]
    edit(wad.value.lumps)
    edit(expected)
    expect(lumpsByHand(Wad.encode(wad))).toEqual(expected)
  })
}

describe('an untidy WAD', () => {
  // The lumps are out of order with a stray byte between them, two share their data, and the marker's offset is 0.
  const file = fromHex(`
    50 57 41 44  04 00 00 00  19 00 00 00
    aa bb  ee  20 00 c0 ff 5a 00 01 00 07 00
    00 00 00 00  00 00 00 00  45 31 4d 31 00 00 00 00
    0f 00 00 00  0a 00 00 00  54 48 49 4e 47 53 00 00
    0c 00 00 00  02 00 00 00  42 4c 4f 43 4b 4d 41 50
    0c 00 00 00  02 00 00 00  43 4f 50 59 00 00 00 00`)

  testUntouchedAndEdited(file)

  test('has its values', () => {
    const { kind, lumps } = Wad.decodeOrThrow(file).value
    expect([kind, ...lumps.map(({ name }) => name)]).toEqual(['PWAD', 'E1M1', 'THINGS', 'BLOCKMAP', 'COPY'])
    expect(Things.decodeOrThrow(lumps[1]!.data)).toEqual([{ x: 32, y: -64, angle: 90, type: 1, flags: 7 }])
  })

  test('an edit of shared data changes one lump alone', () => {
    const wad = Wad.decodeOrThrow(file)
    wad.value.lumps[3]!.data[0] = 0
    const [, , first, second] = lumpsByHand(Wad.encode(wad))
    expect([toHex(first!.data), toHex(second!.data)]).toEqual(['aa bb', '00 bb'])
  })

  test('damage has a path', () => {
    expect(issueOf(Wad.decode(file.with(0, 0x58)))).toMatchObject({
      code: 'invalid_value',
      path: ['value', 'kind'],
    })
    expect(issueOf(Wad.decode(file.with(41, 0xff)))).toMatchObject({
      code: 'out_of_range',
      path: ['value', 'lumps', 1, 'data'],
    })
    for (let size = 0; size < file.length; size++)
      expect(Wad.decode(file.subarray(0, size))._tag).toBe('Left')
  })
})

test('a new WAD has its directory first', () => {
  const file = Wad.encode({ value: { kind: 'IWAD', lumps: [{ name: 'A', data: Uint8Array.of(7) }] } })
  expect(file).toEqual(fromHex('49574144 01000000 0c000000  1c000000 01000000 4100000000000000  07'))
})

test('THINGS is lawful', () => checkLaws(Things, { runs: 20 }))

describe.skipIf(!hasFiles)("Freedoom's maps", () => {
  for (const name of realFiles('wad')) describe(name, () => testUntouchedAndEdited(realFile(name)))

  test('E1M1 has its known values', () => {
    const { lumps } = Wad.decodeOrThrow(realFile('wad/e1m1.wad')).value
    const things = Things.decodeOrThrow(lumps.find(({ name }) => name === 'THINGS')!.data)
    expect([lumps.length, things.length]).toEqual([11, 292])
    expect(things[0]).toEqual({ x: 1712, y: 1088, angle: 270, type: 2015, flags: 1 })
  })
})
