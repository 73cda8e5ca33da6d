import * as b from 'bitloom'
import { trace } from 'bitloom/inspect'
import { delta, fingerprint } from 'bitloom/replication'
import { checkLaws } from 'bitloom/testing'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, valueOf } from '../support/bytes.js'

const { array, firstOf, magic, struct, u8, u16 } = b

const Token = firstOf('type', {
  end: struct({ mark: magic('END!') }),
  wide: struct({ mark: magic([0xff]), code: u16 }),
  byte: struct({ code: u8 }),
})
const Tokens = array(Token, { length: 'rest' })
const bytesOf = (text: string) =>
  [...text].map((char) => ({ type: 'byte' as const, code: char.charCodeAt(0) }))

describe('reading', () => {
  test('takes the first case that fits, with no tag', () => {
    expectBytes(
      Tokens,
      [{ type: 'wide', code: 258 }, ...bytesOf('EN'), { type: 'end' }, { type: 'byte', code: 255 }],
      'ff 02 01 45 4e 45 4e 44 21 ff',
    )
    expect(b.sizeBounds(Token)).toMatchObject({ minBits: 8, maxBits: 32 })
  })

  test('reports the case that read furthest, at its place', () => {
    const Either = firstOf('type', {
      near: struct({ mark: magic('A') }),
      far: struct({ size: u8, mark: magic('B') }),
    })
    expect(issueOf(struct({ pad: u8, body: Either }).decode(fromHex('00 01 02')))).toMatchObject({
      path: ['body', 'mark'],
      bitOffset: 16,
      message: expect.stringContaining('as "far"'),
    })
  })

  test('a limit is not taken for a case that does not fit', () => {
    const Either = firstOf('type', { list: struct({ items: array(u8) }), byte: struct({ code: u8 }) })
    expect(issueOf(Either.decode(fromHex('02 01 01'), { maxItems: 1 })).code).toBe('limit_exceeded')
  })

  test('a failed case leaves no detached length behind', () => {
    const File = b.withLengths({ size: u8 }, ({ size }) =>
      firstOf('type', {
        old: struct({ size: size.slot, mark: magic('O'), data: b.bytes({ length: size }) }),
        new: struct({ flags: u8, size: size.slot, data: b.bytes({ length: size }) }),
      }),
    )
    expectBytes(File, { type: 'new', flags: 9, data: fromHex('07') }, '09 01 07')
  })

  test('backtracking that doubles at each level is refused', () => {
    const Nested = b.recursive<object>(
      (self) =>
        firstOf('type', {
          a: struct({ open: magic('('), inner: self, close: magic('a') }),
          b: struct({ open: magic('('), inner: self, close: magic('b') }),
          leaf: struct({ mark: magic('.') }),
        }) as never,
    )
    const text = (depth: number) => new TextEncoder().encode(`${'('.repeat(depth)}.${'b'.repeat(depth)}`)
    expect(valueOf(Nested.decode(text(3)))).toMatchObject({ type: 'b', inner: { type: 'b' } })
    expect(issueOf(Nested.decode(text(100))).code).toBe('limit_exceeded')
  })

  test('what a failed case has inflated still counts', () => {
    const zeros = {
      name: 'zeros',
      length: 1,
      decode: () => new Uint8Array(100),
      encode: () => Uint8Array.of(0),
    }
    const Item = firstOf('type', {
      packed: struct({ content: b.transformed(magic('never'), zeros) }),
      byte: struct({ code: u8 }),
    })
    const Items = array(Item, { length: 'rest' })
    expect(valueOf(Items.decode(new Uint8Array(9), { maxBytes: 1000 }))).toHaveLength(9)
    expect(issueOf(Items.decode(new Uint8Array(11), { maxBytes: 1000 })).code).toBe('limit_exceeded')
  })

  test('a stream waits until it can rule a case out', async () => {
    const chunks = [...fromHex('45 4e 44 21 45 4e 00 ff 01')].map((byte) => Uint8Array.of(byte))
    const source = new ReadableStream<Uint8Array>({
      pull: (controller) => (chunks.length > 0 ? controller.enqueue(chunks.shift()!) : controller.close()),
    })
    const messages = []
    for await (const each of source.pipeThrough(b.decodeStream(Token))) messages.push(each)
    expect(messages).toEqual([{ type: 'end' }, ...bytesOf('EN\0\xff\x01')])
  })
})

describe('writing', () => {
  test('refuses a value that would be read as an earlier case', () => {
    const Either = firstOf('type', { zero: struct({ mark: magic([0]) }), byte: struct({ code: u8 }) })
    expect(issueOf(array(Either).tryEncode([{ type: 'byte', code: 0 }]))).toMatchObject({
      code: 'invalid_value',
      path: [0],
      message: '[0]: the case "byte" would be read as "zero"',
    })
  })

  test('refuses one that forms an earlier case with what follows', () => {
    expect(issueOf(Tokens.tryEncode(bytesOf('xEND!')))).toMatchObject({ code: 'invalid_value', bitOffset: 8 })
    expect(issueOf(array(Token).tryEncode(bytesOf('END!'))).code).toBe('invalid_value')
    expect(issueOf(b.lengthPrefixed(Tokens).tryEncode(bytesOf('END!'))).code).toBe('invalid_value')
    expect(issueOf(b.fixedSize(Token, 3).tryEncode({ type: 'byte', code: 255 })).code).toBe('invalid_value')
  })

  test('what follows its block does not count', () => {
    expectBytes(b.tuple([b.lengthPrefixed(Token), u16]), [{ type: 'byte', code: 255 }, 1], '01 ff 01 00')
  })

  test('nor does what was taken back', () => {
    const Retry = b.custom<number>({
      read: (reader) => reader.readBits(24),
      write(writer, value) {
        const failing = b.tuple([Token, u8])
        expect(() => writer.write(failing, [{ type: 'byte', code: 255 }, -1])).toThrow()
        writer.writeBits(value, 24)
      },
    })
    expectBytes(Retry, 255, 'ff 00 00')
  })
})

test('it can be a case of tagged', () => {
  expectBytes(
    b.tagged('kind', { token: Token }, { tag: u8 }),
    { kind: 'token', type: 'end' },
    '00 45 4e 44 21',
  )
})

test('the order of the cases is part of the fingerprint', () => {
  const [x, y] = [struct({ x: u16 }), struct({ y: u8 })]
  expect(fingerprint(firstOf('type', { x, y }))).not.toBe(fingerprint(firstOf('type', { y, x })))
})

test('deltas and laws', () => {
  const { diff, patch } = delta(Token)
  const [before, after] = [{ type: 'end' }, { type: 'wide', code: 7 }] as const
  expect(valueOf(patch(before, diff(before, after)))).toEqual(after)
  checkLaws(b.lengthPrefixed(Token))
})

test('a trace shows only the case that fits', () => {
  const Either = firstOf('type', { long: struct({ id: u8, mark: magic('!') }), short: struct({ code: u16 }) })
  const { root } = trace(Either, fromHex('01 02'))
  expect(root.case).toBe('short')
  expect(root.children.map(({ label }) => label)).toEqual(['type', 'code'])
})

test('a pointer in a case is refused', () => {
  expect(() => firstOf('type', { far: struct({ to: b.pointer(u8, { offset: u8 }) }) })).toThrow(
    'addressSpace',
  )
})
