import { createHash } from 'node:crypto'
import { deflateSync, gzipSync, unzipSync } from 'node:zlib'
import type { Infer } from 'bitloom'
import { describe, expect, test } from 'vitest'
import { child, type Tag } from '../../examples/nbt.js'
import { Region } from '../../examples/region.js'
import { fromHex, issueOf } from '../support/bytes.js'
import { hasFiles, realFile } from '../support/files.js'
import { byPrismarine } from './prismarine.js'

const SECTOR = 4096

/** Reads a chunk without bitloom. */
function chunkByHand(bytes: Uint8Array, index: number) {
  const file = Buffer.from(bytes)
  const [start, size] = [file.readUIntBE(index * 4, 3) * SECTOR, file[index * 4 + 3]! * SECTOR]
  if (start === 0) return undefined
  const length = file.readUInt32BE(start)
  expect([file.length % SECTOR, 4 + length <= size, start + size <= file.length]).toEqual([0, true, true])
  const stored = file.subarray(start + 5, start + 4 + length)
  return byPrismarine(file[start + 4] === 3 ? stored : unzipSync(stored)).plain
}

function rootOf(region: Infer<typeof Region>, index: number) {
  const chunk = region.value.chunks[index]
  return chunk && 'nbt' in chunk ? (chunk.nbt.value as Tag<'compound'>) : expect.fail('no NBT there')
}

/** Takes several sectors, even compressed. */
const noise = new Int8Array(createHash('shake128', { outputLength: 10_000 }).digest())

describe('an untidy region', () => {
  // The chunks are out of order, sector 4 is free, one has a spare sector, and old bytes lie in between.
  const file = Buffer.alloc(9 * SECTOR, 0xee).fill(0, 0, 2 * SECTOR)
  const nbt = (x: number) => fromHex(`0a0000 01 0001 78 0${x} 00`)
  for (const [index, sector, sectors, scheme, stored] of [
    [0, 7, 1, 1, gzipSync(nbt(1), { level: 0 })],
    [1, 2, 2, 2, deflateSync(nbt(2), { level: 0 })],
    [33, 5, 1, 3, nbt(3)],
    [34, 8, 1, 4, fromHex('4c 5a 34')],
    [1023, 6, 1, 130, fromHex('')],
  ] as const) {
    file.writeUInt32BE(sector * 256 + sectors, index * 4)
    file.writeUInt32BE(1_700_000_000 + index, SECTOR + index * 4)
    file.writeUInt32BE(stored.length + 1, sector * SECTOR)
    file.set([scheme, ...stored], sector * SECTOR + 4)
  }

  test('has its values, and comes back identical', () => {
    const region = Region.decodeOrThrow(file)
    const { chunks, times } = region.value
    expect(chunks.flatMap((chunk) => chunk?.compression ?? [])).toEqual([
      'gzip',
      'zlib',
      'none',
      'other',
      'other',
    ])
    expect([0, 1, 33].map((index) => child(rootOf(region, index), 'x', 'byte').value)).toEqual([1, 2, 3])
    expect(chunks[34]).toEqual({ compression: 'other', code: 4, data: fromHex('4c 5a 34') })
    expect(times[33]).toBe(1_700_000_033)
    expect(file.equals(Region.encode(region))).toBe(true)
  })

  test('with a chunk grown, one added and one removed', () => {
    const region = Region.decodeOrThrow(file)
    rootOf(region, 1).value.push({ type: 'byteArray', name: 'noise', value: noise })
    region.value.chunks[500] = { compression: 'zlib', nbt: { value: rootOf(region, 33) } }
    region.value.chunks[33] = undefined
    const edited = Region.encode(region)
    expect([0, 1, 33, 500].map((index) => chunkByHand(edited, index))).toEqual([
      { x: 1 },
      { x: 2, noise: [...noise] },
      undefined,
      { x: 3 },
    ])
  })

  test('damage names its chunk', () => {
    expect(issueOf(Region.decode(file.subarray(0, 8 * SECTOR)))).toMatchObject({
      code: 'out_of_range',
      path: ['value', 'chunks', 34],
    })
    expect(issueOf(Region.decode(Uint8Array.from(file).with(2 * SECTOR + 13, 9)))).toMatchObject({
      code: 'invalid_value',
      path: ['value', 'chunks', 1, 'nbt'],
    })
  })

  test('a chunk of more than 255 sectors is refused', () => {
    const region = Region.decodeOrThrow(file)
    rootOf(region, 33).value.push({ type: 'byteArray', name: 'big', value: new Int8Array(255 * SECTOR) })
    expect(() => Region.encode(region)).toThrow('chunks[33]')
  })
})

test.skipIf(!hasFiles)('a real region comes back identical, and prismarine-nbt reads an edit', () => {
  const file = realFile('nbt/r.4.-4.mca')
  const region = Region.decodeOrThrow(file)
  const level = child(rootOf(region, 992), 'Level', 'compound')
  expect(region.value.chunks.filter(Boolean)).toHaveLength(1)
  expect([child(level, 'xPos', 'int').value, child(level, 'zPos', 'int').value]).toEqual([128, -97])
  expect(Buffer.compare(Region.encode(region), file)).toBe(0)

  level.value.push({ type: 'byteArray', name: 'noise', value: noise })
  const { Level, ...others } = chunkByHand(file, 992)!
  expect(chunkByHand(Region.encode(region), 992)).toEqual({
    ...others,
    Level: { ...Level, noise: [...noise] },
  })
})
