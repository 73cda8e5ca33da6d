import {
  addressSpace,
  align,
  array,
  arrayUntil,
  asReceived,
  bigEndian,
  bind,
  bits,
  bytes,
  checksummed,
  context,
  crc32,
  decodeStream,
  equals,
  f32,
  i8,
  imap,
  lengthPrefixed,
  mapOf,
  msbFirst,
  placedAt,
  pointer,
  provide,
  quantized,
  ranged,
  recursive,
  sizeBounds,
  sparse,
  string,
  struct,
  switchOn,
  u16,
  u32,
  u8,
  varuint,
  withContext,
  withLengths,
  type Codec,
} from 'bitloom'
import { toType } from 'bitloom/io-ts'
import {
  component,
  decodeVersioned,
  delta,
  fingerprint,
  interpolator,
  protocol,
  since,
  versioned,
} from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const near = { offset: u8 }
const rest = bytes({ length: 'rest' })
const name = pointer(string(), near)
const block = pointer(rest, { offset: u8, size: u8 })

interface Link {
  data: Uint8Array
  next?: Link
}
const chainOf = (data: Codec<Uint8Array>) =>
  addressSpace(
    recursive<Link>((self) => struct({ data, next: pointer(self, { offset: u32, absent: 2 ** 32 - 1 }) })),
  )

describe('bytes', () => {
  test('targets follow the root, each before those that it points at', () => {
    const codec = addressSpace(struct({ a: pointer(struct({ name, n: u8 }), near), b: name }))
    expectBytes(codec, { a: { name: 'x', n: 7 }, b: 'y' }, '02 06  04 07  01 78  01 79')
  })

  test('a size follows its offset, and may be 0', () => {
    expectBytes(
      addressSpace(array(block)),
      [fromHex('aa bb'), fromHex(''), fromHex('cc')],
      '03 07 02 09 00 09 01 aa bb cc',
    )
  })

  test('a unit scales both, and fills the block up', () => {
    const sector = pointer(string(), { offset: u8, size: u8, unit: 4 })
    expectBytes(
      addressSpace(struct({ a: sector, b: sector })),
      { a: 'abcd', b: '' },
      '01 02 03 01  04 61 62 63 64 00 00 00  00 00 00 00',
    )
  })

  test('align places a target, together with the unit', () => {
    expectBytes(addressSpace(pointer(u8, { offset: u8, align: 4 })), 9, '04 00 00 00 09')
    expectBytes(addressSpace(pointer(u8, { offset: u8, align: 3, unit: 2 })), 9, '03 00 00 00 00 00 09')
  })

  test('an absent pointer leaves no key, and no target gets its offset', () => {
    const codec = addressSpace(struct({ a: pointer(u8, { offset: i8, size: u8, absent: -1 }) }))
    expectBytes(codec, {}, 'ff 00')
    expect(issueOf(codec.decode(fromHex('ff 01 00'))).message).toBe(
      'a: the pointer is absent, but has a size of 1 byte',
    )
    expectBytes(addressSpace(pointer(u8, { offset: u8, absent: 1 })), 9, '02 00 09')
    expectBytes(
      addressSpace(arrayUntil(pointer(u8, { offset: u8, absent: 0 }), undefined)),
      [7, 8],
      '03 04 00 07 08',
    )
    expect(() => arrayUntil(pointer(u8, { offset: u8 }), 0)).toThrow('an absent one')
  })

  test('offsets count from the start of their space, on whatever bit that is', () => {
    expectBytes(struct({ head: u16, body: addressSpace(name) }), { head: 0, body: 'x' }, '00 00 01 01 78')
    expectBytes(
      struct({ head: bits(4), body: addressSpace(pointer(u8, near)) }),
      { head: 0, body: 0xab },
      '10 b0 0a',
    )
  })

  test('a space inside a target has its own origin', () => {
    const codec = addressSpace(
      struct({ inner: pointer(addressSpace(name), { offset: u8, size: u8 }), after: name }),
    )
    expectBytes(codec, { inner: 'x', after: 'y' }, '03 03 06  01 01 78  01 79')
  })

  test('alignment in a target counts from its start', () => {
    expectBytes(
      addressSpace(pointer(struct({ a: u8, gap: align(16), b: u8 }), near)),
      { a: 1, b: 2 },
      '01 01 00 02',
    )
  })

  test('a part at a fixed place takes no bits, and targets keep clear of it', () => {
    const codec = addressSpace(struct({ footer: placedAt(u16, -2), fixed: placedAt(u8, 2), name }))
    expectBytes(codec, { footer: 0xbbaa, fixed: 9, name: 'x' }, '03 00 09 01 78 aa bb')
    const Tight = addressSpace(struct({ head: u16, fixed: placedAt(u8, 1) }))
    expect(issueOf(Tight.tryEncode({ head: 0, fixed: 1 })).message).toBe(
      'a part at a fixed place overlaps other bytes',
    )
    expect(issueOf(addressSpace(placedAt(string(), -2)).tryEncode('abc')).code).toBe('wrong_length')
    expect(issueOf(addressSpace(placedAt(u8, -2)).decode(fromHex('00'))).code).toBe('out_of_range')
  })

  test('varint offsets are as short as they can be', () => {
    const far = { offset: varuint }
    const codec = addressSpace(struct({ a: pointer(bytes({ length: 126 }), far), b: pointer(u8, far) }))
    expectBytes(codec, { a: new Uint8Array(126), b: 9 }, `03 81 01 ${'00'.repeat(126)} 09`)
  })

  test.each([50, 64, 65])(
    '%i varint offsets settle, though each may push the next over a limit',
    (length) => {
      const codec = withLengths({ size: u32 }, ({ size }) =>
        struct({
          size: size.slot,
          all: lengthPrefixed(addressSpace(array(pointer(u8, { offset: varuint }))), { length: size }),
        }),
      )
      const all = Array.from({ length }, (_, index) => index % 251)
      expect(codec.decodeOrThrow(codec.encode({ all }))).toEqual({ all })
    },
  )

  test('size bounds cover the pointer, and the space has no upper one', () => {
    expect(sizeBounds(pointer(string(), { offset: u32, size: u16 }))).toEqual({ minBits: 48, maxBits: 48 })
    expect(sizeBounds(addressSpace(name))).toEqual({ minBits: 8, maxBits: Infinity })
  })
})

describe('the parts around and inside', () => {
  const sum = { compute: (data: Uint8Array) => data.reduce((a, b) => a + b, 0) & 255, sum: u8 }

  test('checksums see the final offsets', () => {
    expectBytes(addressSpace(checksummed(name, sum)), 'a', '02 02 01 61')
    expectBytes(addressSpace(pointer(checksummed(name, sum), near)), 'a', '01 03 03 01 61')
    expect(toHex(checksummed(addressSpace(name)).encode('a'))).toBe(
      `01 01 61 ${toHex(u32.encode(crc32(fromHex('01 01 61'))))}`,
    )
  })

  test('lengths see the final offsets', () => {
    const far = pointer(u8, { offset: varuint, align: 128 })
    expectBytes(addressSpace(lengthPrefixed(far)), 9, `02 80 01 ${'00'.repeat(125)} 09`)
    expectBytes(lengthPrefixed(addressSpace(far)), 9, `81 01 80 01 ${'00'.repeat(126)} 09`)
    const Apart = withLengths({ n: u8 }, ({ n }) =>
      struct({ n: n.slot, p: lengthPrefixed(far, { length: n }) }),
    )
    expectBytes(addressSpace(Apart), { p: 9 }, `02 80 01 ${'00'.repeat(125)} 09`)
  })

  test('a count may be stored outside the target that it counts', () => {
    const Table = withLengths({ n: u8 }, ({ n }) =>
      struct({ n: n.slot, names: pointer(array(name, { length: n }), near) }),
    )
    expectBytes(addressSpace(Table), { names: ['a', ''] }, '02 02 04 06 01 61 00')
  })

  test('a length may itself be behind a pointer', () => {
    const Footed = withLengths({ n: placedAt(u8, -1) }, ({ n }) =>
      struct({ n: n.slot, names: array(name, { length: n }) }),
    )
    expectBytes(addressSpace(Footed), { names: ['a'] }, '01 01 61 01')
    expectBytes(addressSpace(array(u8, { length: pointer(u8, near) })), [7], '02 07 01')
  })

  test('a later field sees a target as the reader will', () => {
    const rough = pointer(quantized({ min: 0, max: 255, step: 1 }), near)
    const Head = struct({ n: lengthPrefixed(struct({ gap: bytes({ length: 128 }), rough })) })
    const codec = addressSpace(Head.pipe(bind('data', ({ n }) => bytes({ length: n.rough }))))
    const written = codec.encode({ n: { gap: new Uint8Array(128), rough: 1.9 }, data: fromHex('aa bb') })
    expect(toHex(written.slice(-4))).toBe('85 aa bb 02')
    const Switched = addressSpace(
      struct({ rough }).pipe(switchOn('v', 'rough', { 2: u16 }, { otherwise: u8 })),
    )
    expect(toHex(Switched.encode({ rough: 1.9, v: 5 }))).toBe('03 05 00 02')
  })

  test('a later field may look at a large space inside the one that is being written', () => {
    const Inner = lengthPrefixed(addressSpace(struct({ scale: f32, data: pointer(bytes(), near) })))
    const codec = addressSpace(
      struct({ inner: Inner }).pipe(bind('end', ({ inner }) => (inner.scale ? u8 : u16))),
    )
    expect(codec.encode({ inner: { scale: 1, data: new Uint8Array(2 ** 20 + 1) }, end: 7 }).at(-1)).toBe(7)
  })

  test('version, byte order, context and limits reach the target', () => {
    const wide = context<boolean>('wide')
    const Target = struct({
      n: withContext(wide, (isWide) => (isWide ? u16 : u8)),
      extra: since(2, u8, { default: 0 }),
    })
    const codec = versioned(
      [1, 2],
      bigEndian(provide(addressSpace(pointer(Target, { offset: u16 })), wide, true)),
      { header: u8 },
    )
    expectBytes(codec, { n: 1, extra: 0 }, '01 00 02 00 01', { version: 1 })
    expectBytes(codec, { n: 1, extra: 5 }, '02 00 02 00 01 05')
    const Inside = addressSpace(pointer(versioned([1, 2], u8, { header: u8 }), near))
    expect(valueOf(decodeVersioned(Inside, fromHex('01 02 09')))).toEqual({ value: 9, version: 2 })
    expect(
      issueOf(addressSpace(pointer(array(u8), near)).decode(fromHex('01 02 00 00'), { maxItems: 1 })).code,
    ).toBe('limit_exceeded')
  })

  test('keys and defaults may be behind pointers', () => {
    expectBytes(
      addressSpace(mapOf(name, u8)),
      new Map([
        ['a', 1],
        ['b', 2],
      ]),
      '02 05 01 07 02 01 61 01 62',
    )
    const Settings = addressSpace(sparse({ name }, { defaults: { name: 'a' } }))
    expectBytes(Settings, { name: 'a' }, '00')
    expectBytes(Settings, { name: 'b' }, '05 00 01 62')
  })

  test('encodeInto leaves no old bytes in the gaps', () => {
    const target = new Uint8Array(8).fill(0xee)
    addressSpace(pointer(u8, { offset: u8, align: 4 })).encodeInto(9, target, 1)
    expect(toHex(target)).toBe('ee 04 00 00 00 09 ee ee')
  })
})

describe('bad input', () => {
  const File = struct({ head: u8, body: addressSpace(array(struct({ name }))) })

  test('an issue in a target has its path and its place in the file', () => {
    expect(issueOf(File.decode(fromHex('00 01 03 ee 05 61')))).toMatchObject({
      code: 'truncated',
      path: ['body', 0, 'name'],
      bitOffset: 32,
    })
  })

  test('an offset past the end has the place of its pointer', () => {
    expect(issueOf(File.decode(fromHex('00 01 09')))).toEqual({
      code: 'out_of_range',
      path: ['body', 0, 'name'],
      bitOffset: 16,
      message: 'body[0].name: the offset 9 is outside the 2 bytes that there are',
    })
    const halves = u8.pipe(
      imap(
        (code) => code / 2,
        (offset) => offset * 2,
      ),
    )
    expect(issueOf(addressSpace(block).decode(fromHex('02 02 aa'))).code).toBe('out_of_range')
    expect(issueOf(addressSpace(pointer(u8, { offset: i8 })).decode(fromHex('ff'))).code).toBe('out_of_range')
    expect(issueOf(addressSpace(pointer(u8, { offset: halves })).decode(fromHex('01'))).message).toBe(
      '0.5 is not an offset',
    )
  })

  test('a target reads neither past its block nor past its space', () => {
    expect(
      issueOf(addressSpace(pointer(u16, { offset: u8, size: u8 })).decode(fromHex('02 01 aa bb'))).code,
    ).toBe('truncated')
    const codec = struct({ a: lengthPrefixed(addressSpace(pointer(u16, near))), b: u8 })
    expect(issueOf(codec.decode(fromHex('02 01 aa bb'))).code).toBe('truncated')
  })

  test('what a target leaves of its block is refused, unless it is skipped', () => {
    const sized = { offset: u8, size: u8 }
    expect(issueOf(addressSpace(pointer(u8, sized)).decode(fromHex('02 02 aa bb')))).toMatchObject({
      code: 'trailing_data',
      bitOffset: 24,
    })
    expect(
      addressSpace(pointer(u8, { ...sized, trailing: 'skip' })).decodeOrThrow(fromHex('02 02 aa bb')),
    ).toBe(0xaa)
  })

  test('a cycle and an overlong chain are limit_exceeded, in both directions', () => {
    const Chain = chainOf(bytes({ length: 0 }))
    const long = new Uint8Array(Uint32Array.from({ length: 50_000 }, (_, index) => index * 4 + 4).buffer)
    const ring: Link = { data: fromHex('') }
    ring.next = ring
    for (const options of [{}, { maxDepth: Infinity }]) {
      expect(issueOf(Chain.decode(fromHex('00 00 00 00'), options)).code).toBe('limit_exceeded')
      expect(issueOf(Chain.decode(long, options)).code).toBe('limit_exceeded')
      expect(issueOf(Chain.tryEncode(ring, options)).code).toBe('limit_exceeded')
    }
  })

  test('a cycle through a large target ends long before maxDepth', () => {
    const issue = issueOf(chainOf(bytes({ length: 2 ** 18 })).decode(new Uint8Array(2 ** 18 + 4)))
    expect(issue.message).toContain('maxRereads')
    expect(issue.path.length).toBeLessThan(25)
  })

  test('a chain of large targets is counted only once', () => {
    const data = bytes({ length: 2 ** 19 })
    const Chain = addressSpace(
      pointer(
        struct({
          data,
          next: pointer(struct({ data, next: pointer(data, { offset: u32 }), also: placedAt(u8, 0) }), {
            offset: u32,
          }),
        }),
        near,
      ),
      { maxRereads: 1 },
    )
    const zeros = new Uint8Array(2 ** 19)
    const written = Chain.encode({ data: zeros, next: { data: zeros, next: zeros, also: 1 } })
    expect(Chain.decodeOrThrow(written).next.also).toBe(1)
  })

  test('each pointer counts for some bytes, however small its target', () => {
    const empty = array(pointer(rest, { offset: ranged(0, 0), size: ranged(0, 0) }), { length: 2 ** 20 })
    const issue = issueOf(addressSpace(empty).decode(fromHex(''), { maxEmptyItems: Infinity }))
    expect(issue).toMatchObject({ code: 'limit_exceeded', path: [2 ** 17] })
  })

  test('pointers that double at each level are refused', () => {
    const Tree = addressSpace(
      recursive<unknown>(
        (self) => array(pointer(self, { offset: u8, absent: 0 }), { length: 2 }) as Codec<unknown>,
      ),
    )
    const file = Uint8Array.from({ length: 128 }, (_, at) => (at < 126 ? (at | 1) + 1 : 0))
    expect(issueOf(Tree.decode(file)).message).toContain('maxRereads')
  })

  test.each([
    ['with a size', pointer(bytes({ length: 2 ** 18 }), { offset: u8, size: u32 }), '00 00 00 04 00'],
    ['without one', pointer(bytes({ length: 2 ** 18 }), near), '00'],
  ])('many pointers %s at one large target are refused, by maxRereads', (_, item, hex) => {
    const file = new Uint8Array(2 ** 18)
    file.set(fromHex(hex.repeat(100)))
    const list = array(item, { length: 100 })
    expect(issueOf(addressSpace(list).decode(file))).toMatchObject({ code: 'limit_exceeded', path: [20] })
    expect(addressSpace(list, { maxRereads: 100 }).decodeOrThrow(file)).toHaveLength(100)
  })

  test('a space inside a target earns no rereads of its own', () => {
    const Inner = addressSpace(placedAt(bytes({ length: 2 ** 18 }), 0))
    const file = new Uint8Array(2 ** 18)
    file.set(fromHex('00 00 00 04 00'.repeat(100)))
    const codec = addressSpace(array(pointer(Inner, { offset: u8, size: u32 }), { length: 100 }))
    expect(issueOf(codec.decode(file))).toMatchObject({ code: 'limit_exceeded', path: [10] })
  })
})

describe('bad values', () => {
  test('an issue in a target has its path, and the place of its pointer', () => {
    const codec = addressSpace(struct({ head: u16, p: pointer(struct({ a: u8, b: u8 }), near) }))
    expect(issueOf(codec.tryEncode({ head: 0, p: { a: 0, b: 256 } }))).toMatchObject({
      path: ['p', 'b'],
      bitOffset: 16,
    })
  })

  test('an offset or a size that does not fit is refused', () => {
    const large = new Uint8Array(255)
    expect(issueOf(addressSpace(array(block)).tryEncode([large, large]))).toMatchObject({
      path: [1],
      message: expect.stringContaining('offset'),
    })
    expect(issueOf(addressSpace(block).tryEncode(new Uint8Array(256))).message).toContain('size')
  })

  test('a part that takes the rest may not take padding or a target for its own', () => {
    const inSectors = addressSpace(pointer(rest, { offset: u8, size: u8, unit: 4 }))
    expect(issueOf(inSectors.tryEncode(fromHex('aa'))).code).toBe('invalid_value')
    expect(
      issueOf(addressSpace(struct({ name, rest })).tryEncode({ name: '', rest: fromHex('') })).code,
    ).toBe('invalid_value')
  })

  test('maxBytes bounds the whole space', () => {
    expect(issueOf(addressSpace(placedAt(u8, 2 ** 40)).tryEncode(1)).code).toBe('limit_exceeded')
  })
})

describe('definitions', () => {
  const needsSpace = 'a pointer needs an addressSpace around it'

  test.each<[string, () => unknown]>([
    ['give the codec of the offset', () => pointer(u8, {} as never)],
    ['a target that takes the rest needs a size', () => pointer(rest, near)],
    ['trailing needs a size', () => pointer(u8, { offset: u8, trailing: 'skip' })],
    ['unit must be an integer', () => pointer(u8, { offset: u8, unit: 0 })],
    ['align must be an integer', () => pointer(u8, { offset: u8, align: 1.5 })],
    ['absent', () => pointer(u8, { offset: u8, absent: -1 })],
    ['offset must be a plain number', () => pointer(u8, { offset: pointer(u8, near) })],
    ['a length behind a pointer needs withLengths', () => lengthPrefixed(u8, { length: pointer(u8, near) })],
    ['the part would reach past the end', () => placedAt(u16, -1)],
    ['maxRereads must be an integer', () => addressSpace(u8, { maxRereads: 0 })],
    ['rest', () => struct({ a: addressSpace(name), b: u8 })],
    ['a pointer needs all of its message', () => decodeStream(struct({ name }))],
    ['cannot take the rest', () => decodeStream(addressSpace(name))],
    ['pointer', () => msbFirst(pointer(u8, near))],
    [needsSpace, () => delta(struct({ name }))],
    [needsSpace, () => component({ name })],
    [needsSpace, () => protocol({ components: {}, toServer: { say: name } })],
  ])('are refused: %s', (reason, define) => expect(define).toThrow(reason))

  test('a pointer with no space fails as it runs', () => {
    expect(issueOf(name.tryEncode('')).message).toBe(needsSpace)
    expect(issueOf(name.decode(fromHex('00'))).message).toBe(needsSpace)
  })

  test('every setting is in the fingerprint, but not keep', () => {
    const prints = [
      pointer(u8, near),
      pointer(u16, near),
      pointer(u8, { offset: u16 }),
      pointer(u8, { ...near, size: u8 }),
      pointer(u8, { ...near, size: u8, trailing: 'skip' }),
      pointer(u8, { ...near, unit: 2 }),
      pointer(u8, { ...near, align: 2 }),
      pointer(u8, { ...near, absent: 0 }),
      pointer(u8, { ...near, absent: 1 }),
      placedAt(u8, 1),
      placedAt(u8, -1),
    ].map((codec) => fingerprint(addressSpace(codec)))
    expect(new Set(prints).size).toBe(prints.length)
    expect(fingerprint(addressSpace(pointer(u8, near), { keep: true }))).toBe(prints[0])
  })
})

describe('the other tools', () => {
  const Marker = struct({ x: pointer(f32, near), label: pointer(string(), { offset: varuint, absent: 0 }) })
  const File = addressSpace(Marker)
  const [from, to] = [{ x: 1 }, { x: 3, label: 'a' }]

  test('find the laws kept', () => {
    checkLaws(File, { runs: 20 })
    checkLaws(addressSpace(Marker, { keep: true }), { runs: 20 })
  })

  test('send a change that is only in a target', () => {
    const { diff, patch } = delta(struct({ file: lengthPrefixed(File), n: u8 }))
    const before = { file: from, n: 0 }
    for (const file of [from, to, { x: 2 }])
      expect(valueOf(patch(before, diff(before, { file, n: 1 })))).toEqual({ file, n: 1 })
  })

  test('compare, round, blend and validate the targets', () => {
    expect([{ x: 1 + 1e-12 }, { x: 2 }].map((other) => equals(File)(from, other))).toEqual([true, false])
    expect(asReceived(File)({ x: 0.1 })).toEqual({ x: Math.fround(0.1) })
    expect(interpolator(File)(from, to, 0.5)).toEqual({ x: 2 })
    expect(toType(File).decode({ x: '', label: 1 })).toMatchObject({
      left: [{ context: [{}, { key: 'x' }] }, { context: [{}, { key: 'label' }] }],
    })
  })
})
