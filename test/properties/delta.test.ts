import { asReceived, BitReader, BitWriter, equals, struct, u8, uint, type Codec } from 'bitloom'
import { delta, keyedList } from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { deepStrictEqual } from 'node:assert'
import { describe, expect, test } from 'vitest'
import { compiledSameBits } from '../../src/replication/delta/unchanged.js'
import { outsideCall } from '../../src/runtime/outside.js'
import { sameBits } from '../../src/runtime/same.js'
import { valueOf } from '../support/bytes.js'
import { confined, runs, schemas, VERSIONS } from '../support/schemas.js'

const seeds = fc.noShrink(fc.nat())
const versions = fc.constantFrom(undefined, undefined, ...VERSIONS)

/** Random values, each followed by a near miss of it: what its bytes decode to with one bit flipped. */
function historyOf(codec: Codec<unknown>, seed: number, version: number | undefined): unknown[] {
  const options = { version: version ?? Infinity, maxItems: 64 }
  return fc.sample(arbitrary(codec, { version }), { seed, numRuns: 4 }).flatMap((value, index) => {
    const bytes = codec.encode(value, { version })
    const bit = (seed + index * 7919) % (bytes.length * 8 || 1)
    bytes[bit >> 3]! ^= 1 << (bit & 7)
    const near = codec.decode(bytes, options)
    const fits = near._tag === 'Right' && codec.tryEncode(near.right, options)._tag === 'Right'
    return fits ? [value, near.right, value] : [value]
  })
}

describe.each([
  ['single codecs', schemas(0), 60],
  ['nested schemas', schemas(2), 60],
  ['deeply nested schemas', schemas(3), 20],
])('for %s', (_, generator, count) => {
  test('a chain of patches gives what decoding each target gives', () => {
    const property = fc.property(generator, versions, seeds, ({ value: codec }, version, seed) => {
      const options = { version }
      const { diff, patch } = delta(codec)
      const arrived = asReceived(codec, options)
      const history = historyOf(codec, seed, version)
      let held = arrived(history[0])
      history.slice(1).forEach((target, index) => {
        const baseline = history[index]
        const bytes = diff(baseline, target, options)
        const next = valueOf(patch(held, bytes, options))
        deepStrictEqual(next, arrived(target))
        deepStrictEqual(held, arrived(baseline))
        // So it is with the same baseline at both ends, be it raw or decoded.
        const same = equals(codec, options)
        expect(same(valueOf(patch(baseline, bytes, options)), target)).toBe(true)
        expect(same(valueOf(patch(held, diff(held, target, options), options)), target)).toBe(true)
        held = next
      })
    })
    fc.assert(property, runs(count))
  })

  test('a delta says that there is a change exactly when the bits differ, and ends where it ends', () => {
    const property = fc.property(generator.map(confined), seeds, ({ value: codec }, seed) => {
      const { write, read } = delta(codec)
      const history = historyOf(codec, seed, undefined)
      const pairs = history.flatMap((value) => [
        [history[0], value],
        [value, asReceived(codec)(value)],
      ])
      const writer = new BitWriter()
      const ends = pairs.map(([baseline, target]) => {
        expect(write(writer, baseline, target)).toBe(!equals(codec)(baseline, target))
        return writer.bitOffset
      })
      const reader = new BitReader(writer.toBytes())
      pairs.forEach(([baseline], index) => {
        valueOf(read(reader, baseline))
        expect(reader.bitOffset).toBe(ends[index])
      })
    })
    fc.assert(property, runs(count / 2))
  })

  test('the generated comparison agrees with the exact one', () => {
    const property = fc.property(generator, seeds, ({ value: codec }, seed) => {
      const [fast, exact] = [compiledSameBits(codec.node), sameBits(codec.node)]
      const values = historyOf(codec, seed, undefined).flatMap((value) => [value, asReceived(codec)(value)])
      outsideCall((writer) => {
        for (const a of values)
          for (const b of values) deepStrictEqual(fast(a, b, writer), exact(a, b, writer))
      })
    })
    fc.assert(property, runs(count))
  })

  test('any bytes give a Left or a value that fits, and leave the baseline alone', () => {
    const noise = fc.array(fc.uint8Array({ maxLength: 6 }), { minLength: 8, maxLength: 8 })
    const property = fc.property(generator, seeds, noise, ({ value: codec }, seed, inputs) => {
      const [value] = historyOf(codec, seed, undefined)
      const baseline = asReceived(codec)(value)
      for (const bytes of inputs) {
        const result = delta(codec).patch(baseline, bytes)
        if (result._tag === 'Right') expect(codec.tryEncode(result.right)._tag).toBe('Right')
      }
      deepStrictEqual(baseline, asReceived(codec)(value))
    })
    fc.assert(property, runs(count / 2))
  })
})

test('a keyed list arrives in order after any additions, removals, moves and changes', () => {
  const { diff, patch } = delta(keyedList(struct({ id: u8, count: uint(12) }), 'id'))
  const item = fc.record({ id: fc.nat(15), count: fc.constantFrom(0, 1, 4095) }, { noNullPrototype: true })
  const list = fc.uniqueArray(item, { selector: ({ id }) => id })
  const property = fc.property(list, list, (baseline, target) => {
    expect(valueOf(patch(baseline, diff(baseline, target)))).toEqual(target)
  })
  fc.assert(property, runs(500))
})
