import { struct, uint, u8, type AnyCodec, type Codec } from 'bitloom'
import { byVersion, decodeVersioned, fingerprint, removed, since, versioned } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { SaveGame } from '../../examples/save-game.js'
import { valueOf } from '../support/bytes.js'

// A random history of a struct. Each release's plain struct is the oracle for the one codec that covers them all.

const VERSIONS = [1, 2, 3, 4, 5]
const version = fc.constantFrom(...VERSIONS)
const width = fc.integer({ min: 2, max: 40 })
const histories = fc.array(
  fc.record({
    added: version,
    gone: fc.option(version, { nil: Infinity }),
    widened: version,
    before: width,
    after: width,
    byDefault: fc.nat(3),
    value: fc.nat(3),
  }),
  { maxLength: 8 },
)
type History = typeof histories extends fc.Arbitrary<infer T> ? T : never

const named = <V>(history: History, pick: (field: History[number]) => V | undefined) =>
  Object.fromEntries(
    history.flatMap((field, index) => (pick(field) === undefined ? [] : [[`f${index}`, pick(field)!]])),
  )

function releaseOf(history: History, at: number) {
  const fields = named(history, ({ added, gone, widened, before, after }) =>
    at >= added && at < gone ? uint(at < widened ? before : after) : undefined,
  )
  return versioned(at, struct(fields), { header: u8 })
}

function todayOf(history: History): Codec<unknown> {
  const fields = named<AnyCodec>(history, ({ added, gone, widened, before, after, byDefault }) => {
    const field = since(added, byVersion(uint(before), { [widened]: uint(after) }), { default: byDefault })
    return gone === Infinity ? field : removed(gone, field, { default: byDefault })
  })
  return versioned(VERSIONS, struct(fields) as Codec<unknown>, { header: u8 })
}

it('reads what any release wrote, and writes what it can read', () => {
  fc.assert(
    fc.property(histories, version, (history, at) => {
      const [Release, Today] = [releaseOf(history, at), todayOf(history)]
      const read = valueOf(decodeVersioned(Today, Release.encode(named(history, ({ value }) => value))))
      const expected = named(history, ({ added, gone, value, byDefault }) =>
        gone !== Infinity ? undefined : at < added ? byDefault : value,
      )
      expect(read).toStrictEqual({ value: expected, version: at })
      const kept = named(history, ({ gone, value, byDefault }) => (gone === Infinity ? value : byDefault))
      expect(Today.encode(read.value, { version: at })).toEqual(Release.encode(kept))
    }),
  )
})

it("keeps each release's fingerprint", () => {
  fc.assert(
    fc.property(histories, version, (history, at) => {
      const options = { version: at }
      expect(fingerprint(todayOf(history), options)).toBe(fingerprint(releaseOf(history, at), options))
    }),
  )
})

it('gives a lawful codec', () => {
  expect(() => checkLaws(SaveGame)).not.toThrow()
})
