import { struct, type Codec } from 'bitloom'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { alwaysDecodes } from '../../src/schema/decodable.js'
import { interpreting } from '../../src/runtime/choice.js'
import { damagedValue, damages } from '../../src/testing/laws/damage.js'
import { flatSchemas, runs, schemas } from '../support/schemas.js'
import { call, type Term } from '../support/terms.js'
import { lanesOf, nodeFor, rig, UNTOUCHED } from './rows-rig.js'

const anySchema = fc.oneof({ withCrossShrink: true }, schemas(2), schemas(1), schemas(0), flatSchemas())
const isLaned = ({ value }: Term) => lanesOf(value) !== undefined
/** Something can follow it: no version of it takes the rest of the input. */
const isConfined = ({ value }: Term) => !nodeFor(value).extent.greedy
const nested = fc
  .tuple(schemas(1).filter(isLaned).filter(isConfined), schemas(0).filter(isLaned))
  .map(([a, b]) => call('bigEndian', call('tuple', [call('optional', a), b])))
const laned = fc.oneof({ arbitrary: anySchema, weight: 3 }, nested).filter(isLaned)
const seeds = fc.noShrink(fc.nat())
const samples = (codec: Codec<unknown>, seed: number) => fc.sample(arbitrary(codec), { seed, numRuns: 4 })

/** What `decode(encode(value))` gives, or the issue of the step that fails. */
function roundTrip(codec: Codec<unknown>, value: unknown) {
  let bytes: Uint8Array
  try {
    bytes = codec.encode(value)
  } catch (error) {
    const { code, path, message } = error as { code: string; path: unknown[]; message: string }
    return { issue: { code, path, message } }
  }
  const result = codec.decode(bytes, { version: Infinity })
  if (result._tag === 'Right') return { value: result.right }
  const { code, path, message } = result.left
  return { issue: { code, path, message }, wasEncoded: true }
}

test('a client gets what the codec gives, and a value is refused as the codec refuses it', () => {
  fc.assert(
    fc.property(laned, seeds, damages(), ({ value: codec }, seed, harms) => {
      const good = samples(codec, seed)
      const { spawn, takeFaults, cells } = rig({ field: codec })
      const entity = spawn({ field: good[0] })
      expect(takeFaults()).toEqual([])
      const widths = lanesOf(codec)!.map(({ bits }) => bits)
      const isFiller = (codec as { presence?: string }).presence === 'filler'
      const bad = isFiller ? [] : harms.map((harm, at) => damagedValue(good[at % good.length], harm))
      for (const field of [...good, ...bad].flatMap((value) => [value, value])) {
        const before = entity.lanes()
        const flags = entity.capture({ field })
        const after = entity.lanes()
        const { issue, value } = roundTrip(codec, field)
        expect(takeFaults()).toEqual(issue ? [{ key: 'field', ...issue }] : [])
        expect(flags).toBe(after.some((lane, at) => lane !== before[at]) ? 1 : 0)
        expect(cells[0]).toBe(UNTOUCHED)
        expect(after).toEqual(after.map((lane, at) => lane & (2 ** widths[at]! - 1)))
        if (issue) expect(flags).toBe(0)
        else {
          expect(entity.shown().field).toEqual(value)
          expect(interpreting(() => rig({ field: codec }).spawn({ field }).lanes())).toEqual(after)
        }
      }
    }),
    runs(300),
  )
})

test('any lanes give a value or a fault, and the same on both back ends', () => {
  fc.assert(
    fc.property(laned, seeds, ({ value: codec }, seed) => {
      const { spawn, takeFaults, cells } = rig({ field: codec })
      const entity = spawn({ field: samples(codec, seed)[0] })
      const lanes = lanesOf(codec)!
      for (const [place, noise] of fc.sample(fc.tuple(fc.nat(), fc.integer()), { seed, numRuns: 6 })) {
        const at = place % lanes.length
        if (lanes.length > 0) cells[entity.row + 1 + at] = noise & (2 ** lanes[at]!.bits - 1)
        const show = () => [entity.shown(), takeFaults()]
        expect(show()).toEqual(interpreting(show))
      }
    }),
    runs(200),
  )
})

test('fields side by side arrive as their struct does', () => {
  fc.assert(
    fc.property(fc.array(laned.filter(isConfined), { maxLength: 40, size: 'max' }), seeds, (terms, seed) => {
      const shape = Object.fromEntries(terms.map(({ value }, at) => [`f${at}`, value]))
      const whole = struct(shape) as Codec<object>
      const [first, ...states] = samples(whole as Codec<unknown>, seed) as object[]
      const { spawn, takeFaults } = rig(shape)
      const entity = spawn(first!)
      const target = entity.shown()
      for (const state of states) {
        const earlier = spawn(first!)
        entity.capture(state)
        expect(entity.shown(earlier.shown(), earlier.row)).toEqual(
          roundTrip(whole as Codec<unknown>, state).value,
        )
        expect(entity.shown(target)).toEqual(roundTrip(whole as Codec<unknown>, state).value)
      }
      expect(takeFaults()).toEqual([])
    }),
    runs(15),
  )
})

test('a node that always decodes reads whatever it writes', () => {
  const trusted = anySchema.filter(({ value }) => alwaysDecodes(nodeFor(value)))
  fc.assert(
    fc.property(trusted, seeds, damages(), ({ value: codec }, seed, harms) => {
      for (const good of samples(codec, seed))
        for (const value of [good, ...harms.map((harm) => damagedValue(good, harm))])
          expect(roundTrip(codec, value).wasEncoded).toBeUndefined()
    }),
    runs(200),
  )
})
