import * as b from 'bitloom'
import { versioned } from 'bitloom/replication'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { expectBytes, issueOf, valueOf } from '../support/bytes.js'

// A 'rest' inside bind or custom is hidden from the checks that are made as a definition is built.

const { u8 } = b
type Any = b.Codec<unknown>
const any = (codec: b.AnyCodec) => codec as Any

interface Case {
  readonly name: string
  readonly codec: Any
  readonly value: unknown
}

const RESTS: Record<string, [b.AnyCodec, (count: number) => unknown]> = {
  bytes: [b.bytes({ length: 'rest' }), (count) => new Uint8Array(count).fill(7)],
  text: [b.string({ length: 'rest' }), (count) => 'a'.repeat(count)],
  wideText: [b.string({ length: 'rest', encoding: 'utf16le' }), (count) => 'a'.repeat(count)],
  items: [b.array(b.bits(12), { length: 'rest' }), (count) => Array.from({ length: count }, () => 7)],
  checked: [b.checksummed(b.bytes({ length: 'rest' })), (count) => new Uint8Array(count).fill(7)],
}

type Wrap = (codec: Any, value: unknown) => [b.AnyCodec, unknown]
const around =
  (wrap: (codec: Any) => b.AnyCodec): Wrap =>
  (codec, value) => [wrap(codec), value]

const HIDERS: Record<string, Wrap> = {
  bind: (codec, body) => [b.struct({ key: u8 }).pipe(b.bind('body', () => codec)), { key: 1, body }],
  bareBind: (codec, body) => [b.struct({}).pipe(b.bind('body', () => codec)), { body }],
  custom: around((codec) =>
    b.custom<unknown>({ write: (to, value) => to.write(codec, value), read: (from) => from.read(codec) }),
  ),
}

const WRAPS: Record<string, Wrap> = {
  ...HIDERS,
  afterBit: (codec, value) => [b.tuple([b.bool, codec]), [true, value]],
  beforeBit: (codec, value) => [b.tuple([codec, b.bool]), [value, true]],
  beforeByte: (codec, value) => [b.tuple([codec, u8]), [value, 9]],
  beforeAlign: (codec, value) => [b.struct({ value: codec, gap: b.align(32) }), { value }],
  beforeNothing: (codec, value) => [b.tuple([codec, b.literal(0)]), [value, 0]],
  beforeRest: (codec, value) => [b.tuple([codec, b.bytes({ length: 'rest' })]), [value, new Uint8Array(0)]],
  beforeChosen: (codec, value) => [
    b.struct({ value: codec }).pipe(b.bind('next', () => u8)),
    { value, next: 9 },
  ],
  beforeBlock: (codec, value) => [b.tuple([codec, b.lengthPrefixed(u8)]), [value, 9]],
  oneItem: (codec, value) => [b.array(codec), [value]],
  twoItems: (codec, value) => [b.array(codec), [value, value]],
  restItems: (codec, value) => [b.array(codec, { length: 'rest' }), [value]],
  terminated: (codec, value) => [b.arrayUntil(codec, b.magic([255])), [value]],
  lastItem: (codec, value) => [b.arrayThrough(codec, () => true), [value]],
  entry: (codec, value) => [b.mapOf(u8, codec), new Map([[1, value]])],
  optional: around(b.optional),
  sparse: (codec, value) => [
    b.sparse({ a: u8, value: codec, z: u8 }, { defaults: { a: 0, z: 0 } }),
    { a: 1, value, z: 0 },
  ],
  sumAfter: around(b.checksummed),
  sumBefore: around((codec) => b.checksummed(codec, { position: 'before' })),
  shortSum: around((codec) =>
    b.checksummed(codec, { sum: b.bits(4), compute: (bytes) => bytes.length % 16 }),
  ),
  fixedSize: around((codec) => b.fixedSize(codec, 4)),
  laxSize: around((codec) => b.fixedSize(codec, 8, { trailing: 'skip' })),
  block: around(b.lengthPrefixed),
  bitBlock: around((codec) => b.lengthPrefixed(codec, { unit: 'bits' })),
  bigEndian: around(b.bigEndian),
  versioned: around((codec) => versioned(1, codec, { header: u8 })),
  limited: around((codec) => codec.with({ maxItems: 100 })),
  lengths: (codec, value) => [
    b.withLengths({ size: u8 }, ({ size }) =>
      b.struct({ slot: size.slot, name: b.string({ length: size }), value: codec }),
    ),
    { name: 'ab', value },
  ],
  recursion: (codec, value) => [
    b.recursive<unknown>((self) => any(b.struct({ next: b.nullable(self), value: codec }))),
    { next: { next: null, value }, value },
  ],
  tailRecursion: (codec, value) => [
    b.recursive<unknown>((self) => any(b.struct({ next: b.nullable(self), value: codec }))),
    { next: null, value },
  ],
}

/** Gives nothing if the definition is refused as it is built. */
function caseOf(rest: string, count: number, wraps: readonly string[]): Case | undefined {
  let [codec, value] = [RESTS[rest]![0], RESTS[rest]![1](count)]
  try {
    for (const wrap of wraps) [codec, value] = WRAPS[wrap]!(any(codec), value)
  } catch (thrown) {
    if (thrown instanceof TypeError) return undefined
    throw thrown
  }
  return { name: [rest, count, ...wraps].join(' '), codec: any(codec), value }
}

const keyOf = (named: object) => fc.constantFrom(...Object.keys(named))
const cases = fc.tuple(keyOf(RESTS), fc.nat(3), keyOf(HIDERS), fc.array(keyOf(WRAPS), { maxLength: 3 }))

it('encodes nothing that reads back as another value, by any route', () => {
  const seen = { written: 0, refused: 0 }
  fc.assert(
    fc.property(cases, ([rest, count, hider, wraps]) => {
      const built = caseOf(rest, count, [hider, ...wraps])
      if (!built) return
      const { name, codec, value } = built
      const encoded = codec.tryEncode(value)
      const [writer, target] = [new b.BitWriter(), new Uint8Array(256)]
      if (encoded._tag === 'Left') {
        seen.refused++
        expect(() => writer.write(codec, value), name).toThrow(encoded.left.message)
        expect(() => codec.encodeInto(value, target, 3), name).toThrow(encoded.left.message)
        return
      }
      seen.written++
      expect(codec.decode(encoded.right), name).toEqual({ _tag: 'Right', right: value })
      writer.write(codec, value)
      expect(writer.toBytes(), name).toEqual(encoded.right)
      expect(target.subarray(3, 3 + codec.encodeInto(value, target, 3)), name).toEqual(encoded.right)
    }),
    { numRuns: 1500 },
  )
  expect(Math.min(seen.written, seen.refused)).toBeGreaterThan(300)
})

it('still encodes what has room to read back', () => {
  const harmless = [
    'oneItem',
    'lastItem',
    'entry',
    'optional',
    'sparse',
    'beforeNothing',
    'sumBefore',
    'block',
    'bitBlock',
    'bigEndian',
    'versioned',
    'limited',
    'lengths',
    'tailRecursion',
    'afterBit',
    ...Object.keys(HIDERS),
  ]
  const followers = ['beforeByte', 'twoItems', 'terminated', 'sumAfter', 'laxSize', 'beforeBlock']
  for (const rest of ['bytes', 'text', 'wideText'])
    for (const hider of Object.keys(HIDERS))
      for (const wraps of [...harmless.map((wrap) => [wrap]), ...followers.map((wrap) => ['block', wrap])]) {
        const { codec, value, name } = caseOf(rest, 2, [hider, ...wraps])!
        expect(codec.decode(valueOf(codec.tryEncode(value))), name).toEqual({ _tag: 'Right', right: value })
      }
})

it('takes a block that it fills, and says what is wrong otherwise', () => {
  const { codec, value } = caseOf('bytes', 3, ['bind'])!
  expectBytes(b.fixedSize(codec, 4), value, '01 07 07 07')
  // One spare byte is no unit of UTF-16.
  const wide = caseOf('wideText', 1, ['bind', 'fixedSize'])!
  expectBytes(wide.codec, wide.value, '01 6100 00')
  expect(issueOf(b.fixedSize(codec, 8).tryEncode(value)).message).toBe(
    'the content takes 4 bytes in a block of 8',
  )
  expect(issueOf(b.checksummed(codec).tryEncode(value)).message).toContain(
    "'rest' would take what follows it",
  )
})

it("a 'rest' list does not read a last item that it could not write", () => {
  const items = b.array(b.optional(b.string()), { length: 'rest' })
  expect(issueOf(items.decode(Uint8Array.of(0xe2))).message).toContain('less than 8 bits')
})
