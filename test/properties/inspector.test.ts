import { array, BitWriter, lengthPrefixed, type AnyCodec } from 'bitloom'
import {
  formatSizeReport,
  formatTrace,
  sizeReport,
  trace,
  type SizeReport,
  type TraceField,
} from 'bitloom/inspect'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { deepStrictEqual } from 'node:assert'
import { expect, test } from 'vitest'
import { rawBits } from '../../src/inspect/raw-bits.js'
import { damagedBytes, damages } from '../../src/testing/laws/damage.js'
import { expectCompletePage } from '../inspect/page-tree.js'
import { runs, schemas } from '../support/schemas.js'

const anySchema = fc.oneof({ withCrossShrink: true }, schemas(2), schemas(3))
const seeds = fc.noShrink(fc.nat())
const options = { version: Infinity, maxItems: 200 }

/** Every field lies in its bytes and shows them, and those that are not elsewhere lie in their parent, in order. */
function checkPlaces(field: TraceField, outer: Uint8Array) {
  const { bytes = outer, bitOffset, bitLength, raw, mirroredFrom } = field
  if (mirroredFrom === undefined) expect(bitOffset + bitLength).toBeLessThanOrEqual(bytes.length * 8)
  expect(raw).toBe(rawBits(bytes, bitOffset, bitOffset + Math.min(bitLength, 64), mirroredFrom))
  let position = bitOffset
  for (const child of field.children) {
    checkPlaces(child, bytes)
    if (child.elsewhere || child.bytes) continue
    expect(child.bitOffset).toBeGreaterThanOrEqual(position)
    position = child.bitOffset + child.bitLength
  }
  expect(position).toBeLessThanOrEqual(bitOffset + bitLength)
}

test('a trace gives what decode gives and places every field, however it is folded or damaged', () => {
  const folding = fc.constantFrom({}, { foldAfter: 1 }, { maxFields: 3 })
  fc.assert(
    fc.property(anySchema, seeds, damages(), folding, ({ value: codec }, seed, damage, folding) => {
      const bytes = codec.encode(fc.sample(arbitrary(codec), { seed, numRuns: 1 })[0])
      for (const input of [bytes, ...damage.flatMap((each) => damagedBytes(bytes, each))]) {
        const traced = trace(codec, input, { ...options, ...folding })
        const decoded = codec.decode(input, options)
        if (decoded._tag === 'Left') expect(traced.issue).toEqual(decoded.left)
        else deepStrictEqual([traced.issue, traced.root.value], [undefined, decoded.right])
        checkPlaces(traced.root, input)
        expect(formatTrace(traced).split('<- stopped here').length - 1).toBe(traced.root.stopped ? 1 : 0)
      }
    }),
    runs(60),
  )
})

/** An item that takes the rest of its input needs a block around it. */
function listOf(item: AnyCodec, length: number) {
  try {
    return array(item, { length })
  } catch {
    return array(lengthPrefixed(item), { length })
  }
}

test('a page has every field of the unfolded trace, with its place and its value', async () => {
  // Enough items that some are written ahead of their list, and that they are counted instead of listed.
  const counts = fc.constantFrom(1, 1, 45)
  await fc.assert(
    fc.asyncProperty(anySchema, seeds, damages(), counts, async ({ value: item }, seed, damage, count) => {
      const samples = fc.sample(arbitrary(item), { seed, numRuns: Math.min(count, 12) })
      const codec = count > 1 ? listOf(item, count) : item
      const bytes = codec.encode(
        count > 1 ? Array.from({ length: count }, (_, at) => samples[at % 12]) : samples[0],
      )
      // The check compares fields that share a place with each other, which is slow for thousands of them.
      fc.pre(bytes.length < 4000)
      for (const input of [bytes, ...damage.flatMap((each) => damagedBytes(bytes, each)).slice(0, 2)])
        await expectCompletePage(codec, input, options)
    }),
    runs(20),
  )
})

function checkSums({ label, totalBits, count, maxBits, children, content }: SizeReport) {
  expect(children.reduce((sum, child) => sum + child.totalBits, 0)).toBeLessThanOrEqual(totalBits)
  // A union's case is charged with the frames around the union too, which its bounds leave out.
  if (!label.startsWith('<')) expect(totalBits).toBeLessThanOrEqual(count === 0 ? 0 : count * maxBits)
  for (const part of content ? [...children, content] : children) checkSums(part)
}

test('a size report counts each bit that was written once', () => {
  fc.assert(
    fc.property(anySchema, seeds, ({ value: codec }, seed) => {
      const samples = fc.sample(arbitrary(codec), { seed, numRuns: 3 })
      const sizes = samples.map((sample) => {
        const writer = new BitWriter()
        writer.write(codec, sample)
        return writer.bitOffset
      })
      const report = sizeReport(codec, samples)
      expect(report.totalBits).toBe(sizes.reduce((sum, bits) => sum + bits))
      checkSums(report)
      expect(formatSizeReport(report)).not.toContain('NaN')
    }),
    runs(60),
  )
})
