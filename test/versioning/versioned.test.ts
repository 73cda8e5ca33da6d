import {
  array,
  asReceived,
  bigEndian,
  BitReader,
  bytes,
  CodecError,
  custom,
  equals,
  lengthPrefixed,
  magic,
  sizeBounds,
  string,
  struct,
  tagged,
  u16,
  u32,
  u8,
} from 'bitloom'
import { atVersion, byVersion, decodeVersioned, since, versioned } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { expectBytes, fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const widened = byVersion(u8, { 2: u16 })
const Headed = versioned([1, 2], widened, { header: u8 })

describe('a header', () => {
  it('is written first, and decides the layout', () => {
    expectBytes(Headed, 7, '02 07 00')
    expectBytes(Headed, 7, '01 07', { version: 1 })
    expect(Headed.decodeOrThrow(fromHex('01 07'), { version: 2 })).toBe(7)
    expect(sizeBounds(Headed)).toEqual({ minBits: 16, maxBits: 24 })
    expect(asReceived(Headed)(300)).toBe(300)
    expect(equals(Headed)(1, 2)).toBe(false)
  })

  it('follows the byte order around it', () => {
    expectBytes(bigEndian(versioned(2, widened, { header: u16 })), 7, '0002 0007')
  })

  it('lists the known versions for one that is not', () => {
    const Many = struct({ pad: u8, part: versioned([1, 3, 4, 5, 6, 9], u8, { header: u8 }) })
    const message = 'part: version 2 is unknown (known versions: 1, 3 to 6, 9)'
    const issue = { code: 'unknown_version', path: ['part'], bitOffset: 8, message }
    expect(issueOf(Many.decode(fromHex('00 02 00')))).toEqual(issue)
    expect(issueOf(Many.tryEncode({ pad: 0, part: 0 }, { version: 2 }))).toEqual(issue)
  })

  it('leaves the version as it was after a failure', () => {
    const reader = new BitReader(fromHex('02 07'), { version: 1 })
    expect(issueOf(reader.tryRead(Headed)).code).toBe('truncated')
    expect(reader.read(widened)).toBe(2)
  })
})

describe('a version from outside', () => {
  const Bare = versioned([1, 2], widened)

  it('is checked against the known ones', () => {
    expectBytes(Bare, 7, '07', { version: 1 })
    expect(toHex(Bare.encode(7))).toBe('07 00')
    const messageAt = (version: unknown) => issueOf(Bare.decode(fromHex('07'), { version } as never)).message
    expect(messageAt(undefined)).toBe('a version is needed (known versions: 1, 2)')
    expect(messageAt(3)).toBe('version 3 is unknown (known versions: 1, 2)')
    expect(messageAt('1')).toBe('version "1" is unknown (known versions: 1, 2)')
    expect(messageAt(NaN)).toBe('version NaN is unknown (known versions: 1, 2)')
  })

  it('is shared with an enclosing part, whose versions may go further', () => {
    const Outer = versioned([0, 1, 2, 3], struct({ part: Bare }), { header: u8 })
    expectBytes(Outer, { part: 7 }, '01 07', { version: 1 })
    expectBytes(Outer, { part: 7 }, '03 07 00')
    expect(issueOf(Outer.decode(fromHex('00 07')))).toMatchObject({ code: 'unknown_version', path: ['part'] })
  })
})

describe('a nested part with a version of its own', () => {
  const Outer = versioned([1, 2], struct({ part: Headed, after: widened }), { header: u8 })

  it('reads its header, and gives the outer version back', () => {
    expect(Outer.decodeOrThrow(fromHex('02 01 07 0800'))).toEqual({ part: 7, after: 8 })
  })

  it("writes its newest, whatever the call's version", () => {
    expectBytes(Outer, { part: 7, after: 8 }, '01 02 0700 08', { version: 1 })
  })

  it('can be pinned', () => {
    const Pinned = struct({ field: atVersion(1, widened), part: atVersion(1, Headed), after: widened })
    expectBytes(versioned(2, Pinned, { header: u8 }), { field: 6, part: 7, after: 8 }, '02 06 0107 0800')
    expectBytes(atVersion(1, widened), 6, '06')
  })

  it('can be a case of a union', () => {
    const Event = tagged(
      'type',
      { hit: versioned([1, 2], struct({ n: widened }), { header: u8 }) },
      { tag: u8 },
    )
    expectBytes(Event, { type: 'hit', n: 7 }, '00 01 07', { version: 1 })
  })
})

describe('migrations', () => {
  const V1 = versioned(1, struct({ gold: u8 }), { header: u8 })
  const V3 = V1.migrate([2, 3], struct({ silver: u16, debt: since(3, u8, { default: 0 }) }), {
    up: ({ gold }, refuse) =>
      gold === 255 ? refuse('is cheated', ['gold']) : { silver: gold * 10, debt: 0 },
  })
  const V4 = V3.migrate(4, u32, {
    up: ({ silver, debt }) => (silver - debt) * 10,
    down: (copper, refuse) =>
      copper % 10 ? refuse('is not whole silver') : { silver: copper / 10, debt: 0 },
  })

  it.each([
    [1, '01 02'],
    [2, '02 1400'],
    [3, '03 1500 01'],
    [4, '04 c8000000'],
  ])('bring version %d to the current type, and tell which it was', (version, hex) => {
    expect(valueOf(decodeVersioned(V4, fromHex(hex)))).toEqual({ value: 200, version })
  })

  it('leave the shorter chain as it was', () => {
    expect([V1.versions, V4.versions]).toEqual([[1], [1, 2, 3, 4]])
    expectBytes(V1, { gold: 2 }, '01 02')
  })

  it('write the newest, or an older one as far as down goes', () => {
    expectBytes(V4, 200, '04 c8000000')
    expectBytes(V4, 200, '02 1400', { version: 2 })
    expect(issueOf(V4.tryEncode(200, { version: 1 }))).toMatchObject({
      code: 'unknown_version',
      message: 'version 1 cannot be written: the migration to 2 has no down',
    })
  })

  it('run each down in turn', () => {
    const step = (mark: string) => ({ up: (s: string) => s, down: (s: string) => s + mark })
    const Text = versioned(1, string()).migrate(2, string(), step('a')).migrate(3, string(), step('b'))
    expect(toHex(Text.encode('', { version: 1 }))).toBe('02 62 61')
  })

  it('fail with an issue that has a path and names the step', () => {
    expect(issueOf(array(V4).decode(fromHex('02 0102 01ff')))).toEqual({
      code: 'invalid_value',
      path: [1, 'gold'],
      bitOffset: 24,
      message: '[1].gold: is cheated (migrating from version 1 to 2)',
    })
    expect(issueOf(V4.tryEncode(205, { version: 2 })).message).toBe(
      'is not whole silver (migrating from version 4 to 3)',
    )
  })

  it.each([
    [new Error('oops'), 'invalid_value'],
    [new CodecError({ code: 'out_of_range', path: [], bitOffset: 0, message: 'oops' }), 'out_of_range'],
  ])('turn an exception into an issue: %#', (error, code) => {
    const up = () => {
      throw error
    }
    const issue = issueOf(versioned(1, u8).migrate(2, u8, { up }).decode(fromHex('00'), { version: 1 }))
    expect(issue).toMatchObject({ code, message: 'oops (migrating from version 1 to 2)' })
  })

  it('can be hundreds long', () => {
    let chain = versioned(0, u16, { header: u16 })
    for (let version = 1; version <= 300; version++) chain = chain.migrate(version, u16, { up: (n) => n + 1 })
    expect(chain.decodeOrThrow(fromHex('0000 0500'))).toBe(305)
  })
})

describe('decodeVersioned', () => {
  const versionOf = (...call: Parameters<typeof decodeVersioned>) => valueOf(decodeVersioned(...call)).version

  it('finds the first versioned part, however it is wrapped', () => {
    const File = struct({ magic: magic('A'), body: lengthPrefixed(versioned(5, Headed, { header: u8 })) })
    expect(versionOf(File, fromHex('41 03 05 01 07'))).toBe(5)
  })

  it("falls back on the call's version", () => {
    expect(versionOf(widened, fromHex('07'), { version: 1 })).toBe(1)
    expect(versionOf(u8, fromHex('07'))).toBeUndefined()
  })

  it('is not misled by a decode within the decode', () => {
    const busy = custom({ write: () => {}, read: () => Headed.decodeOrThrow(fromHex('02 0700')) })
    expect(versionOf(struct({ busy, part: Headed }), fromHex('01 07'))).toBe(1)
  })

  it('fails as decode does', () => {
    expect(issueOf(decodeVersioned(Headed, fromHex('01 07 00'))).code).toBe('trailing_data')
  })
})

describe('an old reader of a newer payload', () => {
  const block = { trailing: 'skip' } as const

  it('skips fields that were appended inside a sized block', () => {
    const Old = versioned(1, array(lengthPrefixed(struct({ hp: u8 }), block)), {
      header: u8,
      acceptNewer: true,
    })
    const New = versioned(
      [1, 2],
      array(lengthPrefixed(struct({ hp: u8, title: since(2, string(), { default: '' }) }), block)),
      { header: u8 },
    )
    const file = New.encode([
      { hp: 1, title: 'a' },
      { hp: 2, title: '' },
    ])
    expect(toHex(file)).toBe('02 02 03 01 01 61 02 02 00')
    expect(valueOf(decodeVersioned(Old, file))).toEqual({ value: [{ hp: 1 }, { hp: 2 }], version: 2 })
    expect(issueOf(Old.decode(fromHex('00 00'))).code).toBe('unknown_version')
    expect(issueOf(Old.tryEncode([], { version: 2 })).code).toBe('unknown_version')
  })

  it('keeps unknown sized cases, and writes them back unchanged', () => {
    const move = lengthPrefixed(struct({ x: u8 }))
    const Old = array(
      tagged('type', { move, other: struct({ data: bytes() }) }, { tag: u8, fallback: 'other' }),
    )
    const New = array(tagged('type', { move, chat: lengthPrefixed(struct({ text: string() })) }, { tag: u8 }))
    const file = New.encode([
      { type: 'chat', text: 'hi' },
      { type: 'move', x: 5 },
    ])
    expect(toHex(file)).toBe('02 01 03 02 68 69 00 01 05')
    const seen = Old.decodeOrThrow(file)
    expect(seen).toEqual([
      { type: 'other', code: 1, data: fromHex('02 68 69') },
      { type: 'move', x: 5 },
    ])
    expect(Old.encode(seen)).toEqual(file)
  })
})

const up = (n: number) => n

it.each([
  [() => versioned([], u8), 'versioned: give at least one version'],
  [() => versioned([2, 1], u8), 'versioned: versions must ascend, but 1 follows 2'],
  [() => versioned(256, u8, { header: u8 }), 'versioned: version 256 does not fit'],
  [() => versioned(1, u8, u8 as never), 'versioned: expected an object of options'],
  [() => versioned(2, u8).migrate(2, u8, { up }), 'migrate: versions must ascend, but 2 follows 2'],
  [() => Headed.migrate(256, u8, { up }), 'migrate: version 256 does not fit'],
  [() => Headed.migrate(3, u8, up as never), 'migrate: give { up }'],
  [() => Headed.migrate(3, u8, { up, down: 1 as never }), 'migrate: down must be a function'],
  [() => atVersion(-1, u8), 'atVersion: a version is an integer of at least 0, got -1'],
])('refuses a bad definition: %#', (define, message) => expect(define).toThrow(message))
