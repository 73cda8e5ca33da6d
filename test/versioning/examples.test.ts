import { describeLayout } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { nodeLane } from '../../examples/node-lane.js'
import { SaveGame, upgrade } from '../../examples/save-game.js'
import { expectBytes, fromHex, issueOf, toHex } from '../support/bytes.js'

describe('NodeLane', () => {
  const NodeLane = nodeLane(40)
  const lane = (x: number, y: number) => ({ widthOffset: { x, y }, sharedStartCount: 0, sharedEndCount: 0 })

  it.each([
    [0, 0, '00', '00000000 00000000'],
    [0.5, 0, '01 0000003f', '0000003f 00000000'],
    [0, -1.25, '02 0000a0bf', '00000000 0000a0bf'],
    [0.5, -1.25, '03 0000003f 0000a0bf', '0000003f 0000a0bf'],
  ])('has (%d, %d) in both layouts', (x, y, compact, bare) => {
    expectBytes(NodeLane, lane(x, y), compact, { version: 40 })
    expectBytes(NodeLane, lane(x, y), bare, { version: 39 })
  })

  it('writes the compact layout by default, and no counts', () => {
    expect(toHex(NodeLane.encode({ ...lane(0.5, 0), sharedStartCount: 1 }))).toBe('01 00 00 00 3f')
  })

  it('leaves out −0 in the compact layout, and keeps it in the bare one', () => {
    expect(toHex(NodeLane.encode(lane(-0, -1e-60)))).toBe('00')
    expect(toHex(NodeLane.encode(lane(-0, 0.5)))).toBe('02 00 00 00 3f')
    expectBytes(NodeLane, lane(-0, 0), '00000080 00000000', { version: 39 })
    expect(NodeLane.decodeOrThrow(fromHex('01 00000080'), { version: 40 })).toStrictEqual(lane(-0, 0))
  })

  it('passes over the mask bits that it does not know', () => {
    expect(NodeLane.decodeOrThrow(fromHex('fc'), { version: 40 })).toStrictEqual(lane(0, 0))
    expect(NodeLane.decodeOrThrow(fromHex('86 0000003f'), { version: 40 })).toStrictEqual(lane(0, 0.5))
  })

  it('places a cut', () => {
    const issue = issueOf(NodeLane.decode(fromHex('03 0000003f 00'), { version: 41 }))
    expect(issue).toMatchObject({ code: 'truncated', path: ['widthOffset', 'y'], bitOffset: 40 })
  })
})

describe('the save game', () => {
  const save: SaveGame = {
    hero: { name: 'Al', copper: 200 },
    difficulty: 'normal',
    inventory: new Map([
      [7, 2],
      [9, 1],
    ]),
  }
  const files = {
    1: '53415645 01 02416c 02 03 03070709',
    2: '53415645 02 02416c 0200 01 03070709',
    3: '53415645 03 02416c c801 01 02 070002 090001',
  }

  it.each([1, 2, 3] as const)('reads and writes version %d', (version) => {
    expectBytes(SaveGame, save, files[version], { version })
    expect(upgrade(fromHex(files[version]))).toEqual(fromHex(files[3]))
  })

  it('leaves a current file alone', () => {
    const file = fromHex(files[3])
    expect(upgrade(file)).toBe(file)
  })

  it('refuses what an old release could not hold', () => {
    const pathOf = (changes: Partial<SaveGame>) =>
      issueOf(SaveGame.tryEncode({ ...save, ...changes }, { version: 1 })).path
    expect(pathOf({ hero: { name: 'Al', copper: 250 } })).toEqual(['hero', 'copper'])
    expect(pathOf({ hero: { name: 'Al', copper: 25600 } })).toEqual(['gold'])
    expect(pathOf({ difficulty: 'hard' })).toEqual(['difficulty'])
  })

  it('explains a file from the future, and a damaged one', () => {
    expect(() => upgrade(fromHex('53415645 04'))).toThrow('version 4 is unknown (known versions: 1, 2, 3)')
    const cut = issueOf(SaveGame.decode(fromHex(files[1]).subarray(0, -1)))
    expect(cut).toMatchObject({ code: 'truncated', path: ['items', 2], bitOffset: 104 })
  })

  // vitest evaluates the file behind toMatchSnapshot, which the interpreter's process forbids.
  it.each(SaveGame.versions)('keeps the released layout of version %d', async (version) => {
    await expect(describeLayout(SaveGame, { version })).toMatchFileSnapshot(`layouts/save-${version}.txt`)
  })
})
