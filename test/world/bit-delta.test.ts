import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { WordReader } from '../../src/bits/word-reader.js'
import { WordWriter } from '../../src/bits/word-writer.js'
import { bitDelta, readBitDelta } from '../../src/replication/world/blocks/bit-delta.js'
import type { Block } from '../../src/replication/world/blocks/block.js'
import { noise } from './rigs.js'

const bitsOf = (bytes: Uint8Array) =>
  [...bytes].flatMap((byte) => Array.from({ length: 8 }, (_, at) => (byte >> at) & 1))

function blockOf(bits: number[]): Block {
  const bytes = new Uint8Array((bits.length + 7) >> 3)
  bits.forEach((bit, at) => (bytes[at >> 3]! |= bit << (at & 7)))
  return { bytes, bits: bits.length }
}

const textBlock = (text: string) => blockOf(bitsOf(new TextEncoder().encode(text)))

describe('a bit delta', () => {
  const edit = fc.tuple(fc.nat(), fc.nat(60), fc.array(fc.nat(1), { maxLength: 60 }))

  it('builds its target, and costs little more than the edits', () => {
    const property = fc.property(
      fc.noBias(fc.nat(600)),
      fc.nat(),
      fc.array(edit, { maxLength: 5 }),
      (size, seed, edits) => {
        const bits = bitsOf(noise(size, seed)).slice(seed % 8)
        const baseline = blockOf(bits)
        for (const [at, removed, added] of edits) bits.splice(at % (bits.length + 1), removed, ...added)
        const delta = bitDelta(baseline, blockOf(bits))
        const input = new WordReader().open(delta.bytes)
        expect(readBitDelta(input, baseline)).toEqual(blockOf(bits))
        expect(input.position).toBe(delta.bits)
        expect(delta.bits).toBeLessThan(50 + 200 * edits.length)
      },
    )
    fc.assert(property, { numRuns: 200 })
  })

  it('builds its target out of a baseline that repeats itself', () => {
    const runs = fc
      .array(fc.tuple(fc.nat(1), fc.nat(100)))
      .map((all) => blockOf(all.flatMap(([bit, length]) => Array<number>(length).fill(bit))))
    const property = fc.property(runs, runs, (baseline, target) => {
      expect(readBitDelta(new WordReader().open(bitDelta(baseline, target).bytes), baseline)).toEqual(target)
    })
    fc.assert(property, { numRuns: 200 })
  })

  it('has these bytes', () => {
    const baseline = textBlock('the quick brown fox jumps over the lazy dog')
    const hexOf = (text: string) => Buffer.from(bitDelta(baseline, textBlock(text)).bytes).toString('hex')
    expect(
      [
        '',
        'the quick brown fox jumps over the lazy dog',
        'the quick brown cat jumps over the lazy dog',
        'over the lazy dog the quick brown fox',
      ].map(hexOf),
    ).toMatchInlineSnapshot(`
      [
        "01",
        "11b106",
        "9180f25818257100",
        "910880a102486200041600",
      ]
    `)
  })

  it('is refused if a run lies outside its baseline, or if it builds too large a value', () => {
    const baseline = { bytes: new Uint8Array(1000), bits: 8000 }
    function readRuns(count: number, length: number, change: number): Block {
      const out = new WordWriter()
      for (let run = 0; run < count; run++) {
        out.putGolomb(0, 3)
        out.putFlag(true)
        out.putGolomb(length - 32, 5)
        out.putGolomb(run === 0 ? change : 2 * length - 1, 0)
      }
      out.putGolomb(0, 3)
      out.putFlag(false)
      return readBitDelta(new WordReader().open(out.toBytes()), baseline)
    }
    expect(readRuns(2, 8000, 0).bits).toBe(16_000)
    for (const [length, change] of [
      [8001, 0],
      [8000, 1],
      [8000, 2],
    ] as const)
      expect(() => readRuns(1, length, change)).toThrow()
    expect(() => readRuns(1100, 8000, 0)).toThrow()
  })
})
