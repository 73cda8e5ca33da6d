/* eslint-disable @typescript-eslint/no-explicit-any -- each operation has its own shape */
import {
  align,
  array,
  bigRanged,
  bigUint,
  bind,
  bits,
  bool,
  bytes,
  f32,
  f64,
  imap,
  ranged,
  string,
  struct,
  tuple,
  u32,
  type Codec,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { fromHex } from '../support/bytes.js'
import { hasVectors, loadVectors } from '../support/vectors.js'
import { decodeBits, expectEncoding, type Bits } from './support.js'

// The bit stream of the C++ library `serialize`, spelled with the general combinators and no custom codec.

const single = Math.fround

/** The codec, then zeros up to a whole byte. */
const thenAligned = <T>(codec: Codec<T>) =>
  tuple([codec, align()]).pipe(
    imap(
      ([value]) => value,
      (value): [T, undefined] => [value, undefined],
    ),
  )

const alignedBytes = (length: number) =>
  struct({ gap: align(), data: bytes({ length }) }).pipe(
    imap(
      ({ data }) => data,
      (data) => ({ data }),
    ),
  )

const wideString = (size: number) =>
  array(u32, { length: ranged(0, size - 1) }).pipe(
    imap(
      (units) => String.fromCodePoint(...units),
      (text) => Array.from(text, (char) => char.codePointAt(0)!),
    ),
  )

function compressedFloat(min: number, max: number, resolution: number) {
  const range = single(max - min)
  const top = Math.ceil(single(range / single(resolution)))
  return ranged(0, top).pipe(
    imap(
      (code) => single(single(single(code / top) * range) + min),
      (value) => Math.floor(single(single(single(single(single(value) - min) / range) * top) + 0.5)),
    ),
  )
}

/** A gap in the first tier that holds it, after a bit for each tier. */
function gap([min, ...later]: number[]): Codec<number> {
  const max = later[0]! - 1
  const next = later.length > 1 ? gap(later) : undefined
  return struct({ here: bool }).pipe(
    bind('value', ({ here }) => (here ? ranged(min!, max) : next!)),
    imap(
      ({ value }) => value,
      (value) => ({ here: value <= max, value }),
    ),
  )
}

const relative = (previous: number) =>
  gap([1, 2, 7, 24, 281, 4378, 69915]).pipe(
    imap(
      (step) => previous + step,
      (value) => value - previous,
    ),
  )

const floatOfBits = (hex: string) => new DataView(fromHex(hex).buffer).getFloat32(0)

const operations: Record<string, (field: any) => [codec: Codec<any>, value: unknown, decoded?: unknown]> = {
  bits: ({ n, value }) => (typeof value === 'string' ? [bigUint(n), BigInt(value)] : [bits(n), value]),
  int: ({ min, max, value }) =>
    typeof value === 'string'
      ? [bigRanged(BigInt(min), BigInt(max)), BigInt(value)]
      : [ranged(min, max), value],
  bool: ({ value }) => [bool, value],
  float: ({ value }) => [f32, value, single(value)],
  double: ({ value }) => [f64, value],
  compressed_float: ({ min, max, res, value, decodedF32Bits }) => [
    compressedFloat(min, max, res),
    value,
    decodedF32Bits && floatOfBits(decodedF32Bits),
  ],
  int_relative: ({ previous, value }) => [relative(previous), value],
  align: () => [align(), undefined],
  bytes: ({ value }) => [alignedBytes(value.length / 2), fromHex(value)],
  string: ({ bufferSize, value }) => [string({ length: thenAligned(ranged(0, bufferSize - 1)) }), value],
  wstring: ({ bufferSize, value }) => [wideString(bufferSize), value],
  fixed: ({ fractionBits, min, max, raw }) => [
    bigRanged(BigInt(min) << BigInt(fractionBits), BigInt(max) << BigInt(fractionBits)),
    BigInt(raw),
  ],
}

describe.skipIf(!hasVectors)('bytes from the tests of serialize', () => {
  const rows = loadVectors<Bits & { name: string; fields: { op: string }[] }>('serialize.json')

  test('every operation is there', () => {
    expect(new Set(rows.flatMap(({ fields }) => fields.map(({ op }) => op)))).toEqual(
      new Set(Object.keys(operations)),
    )
  })

  test.each(rows)('$name', (row) => {
    const parts = row.fields.map((field) => operations[field.op]!(field))
    const codec = tuple(parts.map(([part]) => part))
    expectEncoding(
      codec,
      parts.map(([, value]) => value),
      row,
    )
    expect(decodeBits(codec, row)).toStrictEqual(parts.map(([, value, decoded]) => decoded ?? value))
  })
})
