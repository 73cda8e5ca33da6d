import { deflateSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { bytesOf, chars, headerOf, ints, NONE, old, str, type Part } from '../formats/gvas-bytes.js'
import { hasFiles, realFile, realFiles } from '../support/files.js'
import { bitloom } from './support.js'

/** Checks that a save comes back identical and takes an edit. Gives its JSON. */
async function throughJson(file: Uint8Array) {
  const decoded = await bitloom('decode gvas -', { stdin: file })
  expect(decoded).toMatchObject({ code: 0, stderr: '' })
  const encode = async (stdin: string) => {
    const { code, stderr, bytes } = await bitloom('encode gvas - -o - --exact', { stdin })
    expect([code, stderr]).toEqual([0, ''])
    return Buffer.from(bytes)
  }
  expect((await encode(decoded.stdout)).equals(file)).toBe(true)

  const added = '"Added": { "type": "StrProperty", "value": "é" },'
  const edited = await encode(decoded.stdout.replace('"properties": {', `$& ${added}`))
  expect((await bitloom('decode gvas -', { stdin: edited })).stdout.includes(added)).toBe(true)
  return decoded.stdout
}

const content = (gold: number) => [old('Gold', 'Int', [], ints(gold)), NONE, ints(0)]
const contentJson = (value: number) => ({
  properties: { Gold: { type: 'IntProperty', value } },
  trailer: '00000000',
})
const sized = (part: Part) => [ints(bytesOf(part).length), part]
const plain = bytesOf(headerOf('4.27'), content(250))

describe('the definition gvas', () => {
  test.each<[Part, string]>([
    [[], ''],
    [[str('A'), ints(3)], '02000000410003000000'],
  ])("keeps a game's header that ends in the size of the rest: case %#", async (header, gameHeader) => {
    const json = await throughJson(bytesOf(headerOf('4.27'), header, sized(content(250))))
    expect(JSON.parse(json).body).toEqual({ gameHeader, content: contentJson(250) })
  })

  test.each([
    ['7', {}, '7#0'],
    ['__proto__', {}, '__proto__#0'],
    ['Coins', { name: 'Gold' }, 'Gold'],
    ['Slots[1]', { name: 'Slots', index: 2 }, 'Slots[2]'],
  ])('says that a property under the key %s is stored, and under which', async (key, details, readBack) => {
    const json = JSON.parse((await bitloom('decode gvas -', { stdin: plain })).stdout)
    json.body.properties = { [key]: { ...json.body.properties.Gold, ...details } }
    const { stderr } = await bitloom('encode gvas - -o -', { stdin: JSON.stringify(json) })
    expect(stderr.split(': ').slice(3)).toEqual([
      `is stored, but will be read back under the key "${readBack}"\n`,
    ])
  })

  test('does not take a value for that size', async () => {
    const rest = bytesOf(NONE, ints(0)).length
    const json = await throughJson(bytesOf(headerOf('4.27'), content(rest)))
    expect(JSON.parse(json).body).toEqual(contentJson(rest))
  })

  test.each(['1', '2'])("opens Palworld's compression %s", async (compression) => {
    const once = deflateSync(plain, { level: 1 })
    const stored = compression === '1' ? once : deflateSync(once, { level: 0 })
    const json = await throughJson(
      bytesOf(ints(plain.length, once.length), chars(`PlZ${compression}`), [...stored]),
    )
    const kept = {
      value: { header: expect.anything(), body: contentJson(250) },
      stored: once.toString('hex'),
    }
    expect(JSON.parse(json)).toEqual({
      compression,
      save: compression === '1' ? kept : { value: kept, stored: stored.toString('hex') },
    })
  })

  test('says that a header of another kind may be the trouble', async () => {
    const stdin = bytesOf(headerOf('5.4'), ints(17), NONE, ints(0))
    expect(await bitloom('decode gvas -', { stdin })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('a header of its own'),
    })
  })

  test.skipIf(!hasFiles).each(realFiles('gvas'))('edits %s', async (name) => {
    await throughJson(realFile(name))
  })
})
