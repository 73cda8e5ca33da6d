import {
  array,
  imap,
  instance,
  mapOf,
  optional,
  recursive,
  refine,
  string,
  struct,
  tagged,
  u16,
  u8,
  type Codec,
} from 'bitloom'
import { byVersion, since, versioned } from 'bitloom/replication'
import { arbitrary, arbitraryPayload, checkVersions, override } from 'bitloom/testing'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { nodeLane } from '../../examples/node-lane.js'
import { SaveGame } from '../../examples/save-game.js'
import { toHex } from '../support/bytes.js'

const header = { header: u8 }
const sound = (options = {}) =>
  versioned(1, struct({ n: u8 }), options).migrate(2, struct({ m: u16 }), { up: ({ n }) => ({ m: n * 2 }) })
const overflowing = (options = {}) =>
  versioned(1, struct({ n: u8 }), options).migrate(2, struct({ m: u8 }), { up: ({ n }) => ({ m: n * 2 }) })

function versionsTried<T>(codec: Codec<T>, versions?: number[]) {
  const seen = new Set<number>()
  checkVersions(codec, { versions, runs: 30, valid: (_, version) => seen.add(version) })
  return [...seen]
}

describe('checkVersions', () => {
  it('tries the listed versions, or one for each layout', () => {
    expect(versionsTried(SaveGame)).toEqual([1, 2, 3])
    expect(versionsTried(nodeLane(40))).toEqual([39, 40])
    expect(versionsTried(struct({ a: since(7, u8, { default: 0 }), b: byVersion(u8, { 3: u16 }) }))).toEqual([
      2, 3, 7,
    ])
    expect(versionsTried(SaveGame, [2])).toEqual([2])
    expect(() => checkVersions(u8)).toThrow('checkVersions: found no versions')
  })

  it('finds the smallest payload whose migration overflows', () => {
    expect(() => checkVersions(overflowing(header), { seed: 4 })).toThrow(
      'checkVersions: version 1: its value does not fit the newest version: ' +
        'm: 256 does not fit in 8 bits (0 to 255)\n  payload: <01 80>\n  seed: 4',
    )
  })

  it('finds a field that became narrower', () => {
    expect(() => checkVersions(byVersion(u16, { 2: u8 }))).toThrow('payload: <00 01>')
  })

  const picky = versioned(1, u8).migrate(2, u8, { up: (n, refuse) => (n > 200 ? refuse('cheated') : n) })

  it('finds a migration that fails, unless that is allowed', () => {
    expect(() => checkVersions(picky)).toThrow(/version 1: it does not decode: cheated.*\n {2}payload: <c9>/)
    expect(() =>
      checkVersions(picky, { allow: ({ message }) => message.startsWith('cheated') }),
    ).not.toThrow()
  })

  it('does not pass a version of which nothing decodes', () => {
    const closed = versioned(1, u8).migrate(2, u8, { up: (_, refuse) => refuse('no') })
    expect(() => checkVersions(closed, { runs: 5, allow: () => true })).toThrow(
      'nearly every payload is refused',
    )
  })

  it("applies the caller's own test", () => {
    expect(() => checkVersions(sound(), { valid: ({ m }) => m < 600 })).toThrow(
      'version 2: {"m":600} is not valid',
    )
  })

  type Part = Codec<{ m: number }>
  class Holder {
    part = { m: 0 }
  }
  it.each<[string, (part: Part) => unknown]>([
    ['a map', (part) => mapOf(u8, optional(part))],
    ['a union', (part) => tagged('type', { part, none: struct({}) })],
    ['an instance', (part) => instance(Holder, struct({ part }))],
    [
      'a conversion',
      (part) =>
        part.pipe(
          imap(
            ({ m }) => m.toFixed(),
            (m) => ({ m: Number(m) }),
          ),
        ),
    ],
    ['a recursion', (part) => recursive<unknown>((self) => struct({ part, more: array(self) }) as never)],
    ['a longer chain', (part) => versioned([1, 2, 3], struct({ part }), header)],
  ])('reaches a chain inside %s', (_, wrap) => {
    for (const options of [{}, header]) {
      expect(() => checkVersions(wrap(sound(options)) as Codec<unknown>, { runs: 30 })).not.toThrow()
      expect(() => checkVersions(wrap(overflowing(options)) as Codec<unknown>)).toThrow(
        'does not fit in 8 bits',
      )
    }
  })
})

describe('arbitraryPayload', () => {
  it('writes an old layout that has no way down', () => {
    const payloads = fc.sample(arbitraryPayload(sound(header), { version: 1 }), 50).map(toHex)
    for (const payload of payloads) expect(payload).toMatch(/^01 ..$/)
    expect(new Set(payloads).size).toBeGreaterThan(20)
  })

  it('takes overrides for parts of an old layout', () => {
    const Word = string().pipe(refine((text) => text === 'ok', 'is not the word'))
    const Chain = versioned(1, struct({ Word })).migrate(2, u8, { up: () => 0 })
    const payloads = arbitraryPayload(Chain, { version: 1, overrides: [override(Word, fc.constant('ok'))] })
    expect(fc.sample(payloads, 1).map(toHex)).toEqual(['02 6f 6b'])
  })

  it('refuses an unknown version', () => {
    expect(() => arbitraryPayload(SaveGame, { version: 9 })).toThrow('version 9 is unknown')
  })
})

it('generates values for a nested part whose versions are its own', () => {
  const Outer = versioned(5, struct({ part: sound(header) }), header)
  fc.assert(fc.property(arbitrary(Outer), (value) => toHex(Outer.encode(value)).startsWith('05 02')))
})
