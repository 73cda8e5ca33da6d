// Uses all of bitloom/testing with whichever fast-check the project has, and prints that one's version.
import assert from 'node:assert/strict'
import { stdout } from 'node:process'
import * as b from 'bitloom'
import * as r from 'bitloom/replication'
import * as testing from 'bitloom/testing'
import fc from 'fast-check'

const options = { runs: 30, seed: 1 }
const Tree = b.recursive((self) => b.struct({ id: b.varint, children: b.array(self, { maxLength: 3 }) }))
const Everything = b.struct({
  numbers: b.tuple([b.u64, b.varint64, b.f32, b.f64, b.half, b.quantized({ min: 0, max: 1, bits: 9 })]),
  rotation: b.quatSmallest3(),
  text: b.tuple([b.string(), b.string({ encoding: 'utf16le' }), b.charArray(8), b.stringUntil('\n')]),
  binary: b.tuple([b.bytes(), b.typedArray('f32')]),
  collections: b.tuple([b.mapOf(b.string(), b.u8), b.setOf(b.u8), b.recordOf(b.bool)]),
  event: b.tagged('type', { hit: b.struct({ by: b.optional(b.u8) }), miss: b.struct({}) }),
  even: b.u8.pipe(b.refine((n) => n % 2 === 0, 'must be even')),
  sized: b
    .struct({ count: b.bits(2) })
    .pipe(b.bind('items', ({ count }) => b.array(b.u8, { length: count }))),
  tree: Tree,
})
testing.checkLaws(Everything, options)

const overrides = [testing.override(b.u8, fc.constant(9))]
assert.deepEqual(fc.sample(testing.arbitrary(b.vec2(b.u8), { overrides }), 1), [{ x: 9, y: 9 }])

const lossy = b.u8.pipe(
  b.imap(
    (n) => Math.min(n, 99),
    (n) => n,
  ),
)
const wide = fc.integer({ min: 0, max: 255 })
assert.throws(
  () => testing.checkLaws(lossy, { ...options, values: wide }),
  /"round trip" does not hold[^]*value: 100\n/,
)

const Save = r.versioned([1, 2], b.struct({ gold: b.u8, gems: r.since(2, b.u8, { default: 0 }) }))
testing.checkVersions(Save, options)
assert.throws(
  () => testing.checkVersions(Save, { ...options, valid: ({ gems }) => gems > 0 }),
  /checkVersions/,
)

const Player = r.component({ x: r.onChange(b.i16), name: r.onChange(b.string()) })
const Game = r.protocol({ components: { player: Player }, toServer: { move: r.inputs(b.i8) } })
testing.checkConvergence(Game, { runs: 2, seed: 1 })
const step = (state, input) => void (state.x = Math.max(-99, Math.min(99, state.x + input)))
testing.checkDeterminism(r.predicted(Game, { type: 'player', input: 'move', fields: ['x'], step }), options)

stdout.write(fc.__version)
