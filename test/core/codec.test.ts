import { runInNewContext } from 'node:vm'
import {
  array,
  bits,
  bytes,
  CodecError,
  custom,
  f32,
  imap,
  quatSmallest3,
  string,
  struct,
  tuple,
  u16,
  u8,
  unitVec3,
} from 'bitloom'
import { describe, expect, test } from 'vitest'
import { testDecodeFailures } from '../codecs/rows.js'
import { fromHex, issueOf, toHex, valueOf } from '../support/bytes.js'

const Hit = struct({ target: u16, damage: bits(4) })
const hit = { target: 258, damage: 7 }

test('a codec is frozen, and its functions need no this', () => {
  const { encode, tryEncode, encodeInto, decode, decodeOrThrow, decodePrefix, pipe } = Hit
  const wire = fromHex('02 01 07')
  expect(Object.isFrozen(Hit)).toBe(true)
  expect(encode(hit)).toStrictEqual(wire)
  expect(tryEncode(hit)).toStrictEqual({ _tag: 'Right', right: wire })
  expect(encodeInto(hit, new Uint8Array(3))).toBe(3)
  expect(decode(wire)).toStrictEqual({ _tag: 'Right', right: hit })
  expect(decodeOrThrow(wire)).toStrictEqual(hit)
  expect(valueOf(decodePrefix(fromHex('02 01 07 ff')))).toStrictEqual({ value: hit, bitsRead: 20 })
  expect(pipe((codec) => codec)).toBe(Hit)
})

test('what is thrown is a CodecError with the fields of the issue', () => {
  const bad = { target: 1, damage: 16 }
  const error = new CodecError(issueOf(Hit.tryEncode(bad)))
  expect(error).toBeInstanceOf(Error)
  expect(error).toMatchObject({ name: 'CodecError', code: 'out_of_range', path: ['damage'], bitOffset: 16 })
  expect(() => Hit.encode(bad)).toThrow(error)
  expect(() => Hit.encodeInto(bad, new Uint8Array(9), 5)).toThrow(error)
  expect(() => Hit.decodeOrThrow(fromHex('01'))).toThrow(new CodecError(issueOf(Hit.decode(fromHex('01')))))
})

test.each([1, 64, 65, 5000])('%i encoded bytes own their buffer, and outlive the next call', (length) => {
  const codec = array(u8, { length })
  const first = codec.encode(Array(length).fill(1))
  codec.encode(Array(length).fill(2))
  expect([first.byteOffset, first.buffer.byteLength]).toEqual([0, length])
  expect(new Set(first)).toEqual(new Set([1]))
})

describe('decoding', () => {
  const memory = () => fromHex('ff ff ff 02 01 07 ff ff')

  test.each([
    ['a view', memory().subarray(3, 6)],
    ['a Buffer', Buffer.from(memory()).subarray(3, 6)],
    ['a DataView', new DataView(memory().buffer, 3, 3)],
    ['an Int8Array', new Int8Array(memory().buffer, 3, 3)],
    ['an ArrayBuffer', memory().buffer.slice(3, 6)],
    ["another realm's ArrayBuffer", runInNewContext('Uint8Array.of(2, 1, 7).buffer')],
  ])('takes %s, and reads nothing outside it', (_, input) => {
    expect(Hit.decodeOrThrow(input)).toEqual(hit)
    expect(issueOf(tuple([Hit, u8]).decode(input)).code).toBe('truncated')
  })

  test('reads nothing outside a large view', () => {
    const floats = array(f32, { length: 200 })
    const zeros = new Uint8Array(900).fill(0xff).fill(0, 3, 803)
    expect(floats.decodeOrThrow(zeros.subarray(3, 803))).toEqual(Array(200).fill(0))
    expect(issueOf(floats.decode(zeros.subarray(3, 802)))).toMatchObject({ code: 'truncated', path: [199] })
  })

  test.each([[undefined], [null], ['0201'], [[2, 1, 7]]])('gives a Left for %j', (input) => {
    expect(issueOf(Hit.decode(input as never)).code).toBe('wrong_type')
  })

  test('ignores the spare bits of the last byte', () => {
    expect(Hit.decodeOrThrow(fromHex('02 01 f7'))).toEqual(hit)
  })

  testDecodeFailures([
    [Hit, '02 01 07 00 00', 'trailing_data', '2 bytes left over after the value', { bitOffset: 20 }],
  ])
})

describe('encodeInto', () => {
  const Log = struct({ level: bits(3), text: string(), samples: array(f32) })

  test.each([0, 5, 300])('touches no byte outside a message with %i items', (count) => {
    const log = { level: 1, text: 'é'.repeat(count), samples: Array(count).fill(0.5) }
    const message = toHex(Log.encode(log))
    const size = fromHex(message).length
    // The second call knows how large the first was, and may write in another way.
    for (const spare of [0, 4, 4]) {
      const target = new Uint8Array(3 + size + spare).fill(0xee)
      expect(Log.encodeInto(log, target, 3)).toBe(size)
      expect(toHex(target)).toBe(`ee ee ee ${message}${' ee'.repeat(spare)}`)
    }
  })

  test('says no_room, and writes nothing past the view', () => {
    const memory = new Uint8Array(4).fill(0xee)
    const noRoom = expect.objectContaining({ code: 'no_room', path: ['damage'], bitOffset: 16 })
    expect(() => Hit.encodeInto(hit, memory.subarray(0, 3), 1)).toThrow(noRoom)
    expect(memory[3]).toBe(0xee)
  })

  test("shows a custom codec the message so far, not the caller's bytes before it", () => {
    const echo = custom<null>({ write: (writer) => writer.writeBytes(writer.toBytes()), read: () => null })
    const target = fromHex('ee ee ee')
    tuple([u8, echo]).encodeInto([7, null], target, 1)
    expect(toHex(target)).toBe('ee 07 07')
  })

  test('refuses an offset that makes no sense', () => {
    expect(() => Hit.encodeInto(hit, new Uint8Array(3), 4)).toThrow(
      "the offset 4 is past the buffer's 3 bytes",
    )
    expect(() => Hit.encodeInto(hit, new Uint8Array(3), -1)).toThrow(
      'encodeInto: byteOffset must be an integer of at least 0, got -1',
    )
  })
})

describe("a user's function may", () => {
  const Boxed = bytes().pipe(
    imap(
      (wire) => Hit.decodeOrThrow(wire),
      (value) => Hit.encode(value),
    ),
  )
  const Envelope = tuple([u8, Boxed, u8])

  test('encode and decode in the middle of a call', () => {
    expect(toHex(Envelope.encode([1, hit, 2]))).toBe('01 03 02 01 07 02')
    expect(Envelope.decodeOrThrow(fromHex('01 03 02 01 07 02'))).toEqual([1, hit, 2])
  })

  test('fail in that inner call, whose path joins the outer one', () => {
    expect(issueOf(Envelope.tryEncode([1, { target: 1, damage: 16 }, 2]))).toStrictEqual({
      code: 'out_of_range',
      path: [1, 'damage'],
      bitOffset: 8,
      message: '[1].damage: 16 does not fit in 4 bits (0 to 15)',
    })
  })

  test('write in place in the middle of a call that writes in place', () => {
    const side = new Uint8Array(3)
    const target = new Uint8Array(3)
    const sized = custom<null>({
      write: (writer) => writer.write(u8, Hit.encodeInto(hit, side)),
      read: () => null,
    })
    tuple([u8, sized, u8]).encodeInto([1, null, 2], target)
    expect([toHex(target), toHex(side)]).toEqual(['01 03 02', '02 01 07'])
  })

  test('be a getter that encodes with the very same codec', () => {
    const Pose = struct({ speed: f32, facing: unitVec3(), rotation: quatSmallest3() })
    const other = { speed: 9, facing: { x: 1, y: 0, z: 0 }, rotation: { x: 1, y: 0, z: 0, w: 0 } }
    const plain = { speed: 1, facing: { x: 0, y: 0.6, z: 0.8 }, rotation: { x: 0, y: 0.6, z: 0, w: 0.8 } }
    const rotation = {
      ...plain.rotation,
      get w() {
        Pose.encode(other)
        return 0.8
      },
    }
    expect(Pose.encode({ ...plain, rotation })).toEqual(Pose.encode(plain))
  })
})
