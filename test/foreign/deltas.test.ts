import {
  array,
  arrayThrough,
  arrayUntil,
  asReceived,
  bits,
  bool,
  bytes,
  checksummed,
  lengthPrefixed,
  msbFirst,
  string,
  struct,
  u16,
  u8,
  withLengths,
  type Codec,
} from 'bitloom'
import { delta } from 'bitloom/replication'
import { arbitrary } from 'bitloom/testing'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { valueOf } from '../support/bytes.js'

// A delta uses the parts of a codec without the frames around them.
test.each([
  [
    'withLengths',
    withLengths({ a: u8, b: u16, c: u16 }, ({ a, b, c }) =>
      struct({
        a: a.slot,
        b: b.slot,
        c: c.slot,
        ids: array(u8, { length: a }),
        name: string({ length: b }),
        block: lengthPrefixed(bytes({ length: 'rest' }), { length: c }),
      }),
    ),
  ],
  [
    'sentinels',
    struct({ ids: arrayUntil(u8, 0), steps: arrayThrough(struct({ last: bool }), ({ last }) => last) }),
  ],
  ['checksummed bit fields', checksummed(msbFirst(struct({ kind: bits(3), size: bits(13) })))],
] as [string, Codec<unknown>][])('a change to %s arrives', (_, codec) => {
  const { diff, patch } = delta(codec)
  fc.assert(
    fc.property(arbitrary(codec), arbitrary(codec), (before, after) => {
      expect(valueOf(patch(before, diff(before, after)))).toEqual(asReceived(codec)(after))
    }),
    { numRuns: 40 },
  )
})
