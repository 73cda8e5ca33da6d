import { u8 } from 'bitloom'
import {
  component,
  createRecorder,
  createServer,
  fingerprint,
  loadWorld,
  openReplay,
  protocol,
  saveWorld,
} from 'bitloom/replication'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileOf, got, hexOf, issueOf, packed } from './support.js'

const Game = protocol({ components: { a: component({ x: u8 }) }, toClient: { m: u8 } })
const codec = (name: string) => [1, name.charCodeAt(0), 8, 0, 0, ...Buffer.from(fingerprint(u8), 'hex')]
const saveCatalog = [1, 1, 0x61, 1, ...codec('x'), 0, 0]
const replayCatalog = [1, 1, 0x61, 1, ...codec('x'), 1, ...codec('m'), 0]
const entity = (id: number, x: number): (number | [number, number])[] => [id, 0, [0, 2], x]
const keyframe = packed(1, 0, 0, 0, 1, ...entity(1, 5), 0)
const HUGE = [0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]

function save() {
  const server = createServer(Game)
  server.spawn('a', { x: 5 }, { id: 3, owner: 'b', dormant: true })
  server.tick()
  return saveWorld(server)
}

function replay() {
  const server = createServer(Game)
  const state = { x: 5 }
  server.spawn('a', state)
  const recorder = createRecorder(server)
  state.x = 6
  recorder.record('m', 9)
  server.tick()
  return recorder.stop()
}

test('a save has the bytes that the docs give', () => {
  const body = packed(1, 4, 1, 3, 0, [1, 1], 1, 0x62, [0, 1], 5, [1, 1], [0, 1])
  expect(hexOf(save())).toBe(hexOf(fileOf('BLSV', saveCatalog, body)))
})

test('a replay has the bytes that the docs give', () => {
  // The gap 1, not reassigned, x changed, its byte changed, by a difference of one unit: 1.
  const changes = packed(0, 1, 1, 0, 9, 0, 0, 1, [1, 1], [0, 1], [1, 1], [1, 1], [0, 2], [1, 2])
  expect(hexOf(replay())).toBe(hexOf(fileOf('BLRP', replayCatalog, keyframe, changes, [2, 1, 0, 0, 0, 0])))
})

test.for([
  ['save', save(), (bytes: Uint8Array) => loadWorld(Game, bytes)],
  ['replay', replay(), (bytes: Uint8Array) => openReplay(Game, bytes)],
] as const)('every flipped bit of a %s is an issue', ([, bytes, open]) => {
  for (let bit = 0; bit < bytes.length * 8; bit++) {
    const damaged = bytes.slice()
    damaged[bit >> 3]! ^= 1 << (bit & 7)
    expect(open(damaged)._tag, `bit ${bit}`).toBe('Left')
  }
})

test('every cut of a save is truncated', () => {
  const bytes = save()
  for (let end = 0; end < bytes.length; end++)
    expect(issueOf(loadWorld(Game, bytes.subarray(0, end))).code).toBe('truncated')
})

test('other files, later formats and extra bytes are refused', () => {
  expect(issueOf(loadWorld(Game, replay())).message).toBe('this is not a save, which starts with "BLSV"')
  expect(issueOf(openReplay(Game, save())).code).toBe('invalid_value')
  expect(issueOf(loadWorld(Game, save().fill(2, 4, 5))).code).toBe('unknown_version')
  expect(issueOf(loadWorld(Game, Uint8Array.of(...save(), 0))).code).toBe('trailing_data')
  expect(issueOf(openReplay(Game, Uint8Array.of(...replay(), 0))).code).toBe('trailing_data')
  expect(issueOf(loadWorld(Game, 'text' as never)).code).toBe('wrong_type')
})

test.for([
  ['a false count of types', HUGE, [0, 1, 0], 'truncated'],
  ['a false count of entities', saveCatalog, [0, 1, ...HUGE], 'truncated'],
  [
    'a false size',
    [1, 1, 0x61, 1, ...codec('x').fill(0, 2, 3), 0, 0],
    packed(0, 2, 1, 1, 0, [0, 2], ...HUGE),
    'truncated',
  ],
  [
    'an id twice',
    saveCatalog,
    packed(0, 2, 2, ...entity(1, 0), [0, 2], ...entity(1, 0), [0, 2]),
    'duplicate_key',
  ],
  ['an id past the next', saveCatalog, packed(0, 2, 1, ...entity(2, 0), [0, 2]), 'out_of_range'],
  ['an unknown type', saveCatalog, [0, 2, 1, 1, 1, 0, 0], 'unknown_tag'],
  ['a field twice', [1, 1, 0x61, 2, ...codec('x'), ...codec('x'), 0, 0], [0, 1, 0], 'duplicate_key'],
] as [string, number[], number[], string][])('a save with %s is refused', ([, catalog, body, code]) => {
  expect(issueOf(loadWorld(Game, fileOf('BLSV', catalog, body))).code).toBe(code)
})

test('a frame that makes no sense leaves the replay where it was', () => {
  const opened = got(
    openReplay(Game, fileOf('BLRP', replayCatalog, keyframe, [0, 1, 0, 1, 1, 0, 0], [0, 2, 0, 1, 1, 0, 0])),
  )
  expect(issueOf(opened.seek(2)).message).toBe('the entity 1 does not exist')
  expect([opened.tick, opened.entities.size]).toEqual([0, 1])
  expect([got(opened.seek(1)), opened.entities.size]).toEqual([1, 0])
})

test('any sections with true checksums give a result, and no exception', () => {
  const body = fc.array(fc.oneof(fc.nat(3), fc.nat(255)), { maxLength: 24 })
  const outcomes = new Set<string>()
  fc.assert(
    fc.property(body, (bytes) => {
      outcomes.add(loadWorld(Game, fileOf('BLSV', saveCatalog, bytes))._tag)
      outcomes.add(loadWorld(Game, fileOf('BLSV', bytes, [0, 1, 0]))._tag)
      const opened = got(openReplay(Game, fileOf('BLRP', replayCatalog, keyframe, [0, 1, ...bytes])))
      outcomes.add(opened.seek(0.5)._tag).add(opened.messagesBetween(0, 1)._tag)
    }),
    { seed: 1, numRuns: 500 },
  )
  expect(outcomes).toEqual(new Set(['Left', 'Right']))
})
