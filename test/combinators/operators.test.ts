import {
  array,
  bytes,
  half,
  imap,
  optional,
  recursive,
  refine,
  string,
  struct,
  u32,
  u8,
  type Codec,
} from 'bitloom'
import { pipe } from 'fp-ts/lib/function.js'
import { describe, expect, it } from 'vitest'
import {
  testDecodeFailures,
  testDefinitionErrors,
  testEncodeFailures,
  testLayoutsAtEveryOffset,
} from '../codecs/rows.js'

describe('imap and refine', () => {
  const date = u32.pipe(
    imap(
      (seconds) => new Date(seconds * 1000),
      (date) => date.getTime() / 1000,
    ),
  )
  const even = u8.pipe(
    refine(
      (n) => n % 2 === 0,
      (n) => `${n} is odd`,
    ),
  )
  const Pair = struct({ first: u8, second: even })
  const atSecond = { path: ['second'], bitOffset: 8 }
  const letter = u8.pipe(
    imap(
      (code) => String.fromCodePoint(code - 1),
      (text) => text.codePointAt(0)! + 1,
    ),
  )

  testLayoutsAtEveryOffset([
    ['imap', date, new Date(258_000), '02 01 00 00'],
    ['refine', even, 4, '04'],
    [
      'operators apply from left to right',
      even.pipe(
        imap(
          (n) => n + 1,
          (n) => n - 1,
        ),
        imap(String, Number),
      ),
      '5',
      '04',
    ],
    [
      "fp-ts's pipe",
      pipe(
        u8,
        imap(
          (n) => -n,
          (n) => -n,
        ),
      ),
      -4,
      '04',
    ],
  ])
  testEncodeFailures([
    [date, new Date(-1000), 'out_of_range', '-1 does not fit in 32 bits (0 to 4294967295)'],
    [
      string().pipe(refine((text) => text.length > 0, 'is empty')),
      undefined,
      'wrong_type',
      'expected a string, got undefined',
    ],
    [Pair, { first: 1, second: 3 }, 'invalid_value', 'second: 3 is odd', atSecond],
    [
      half.pipe(refine((n) => n > 0, 'must be positive once rounded')),
      1e-10,
      'invalid_value',
      'must be positive once rounded',
    ],
  ])
  testDecodeFailures([
    [Pair, '01 03', 'invalid_value', 'second: 3 is odd', atSecond],
    [letter, '00', 'invalid_value', 'Invalid code point -1'],
  ])
  testDefinitionErrors([
    [() => imap(String, undefined as never), 'imap: give two functions'],
    [() => refine(Boolean, undefined as never), 'refine: give a message'],
  ])
})

describe('recursive', () => {
  type Tree = { id: number; children: Tree[] }
  const Tree = recursive<Tree>((self) => struct({ id: u8, children: array(self) }))
  const tree = (id: number, ...children: Tree[]) => ({ id, children })

  type Room = { doors: Door[] }
  type Door = { to?: Room }
  const Room = recursive<Room>((room) => struct({ doors: array(struct({ to: optional(room) })) }))

  testLayoutsAtEveryOffset([
    ['a tree', Tree, tree(1, tree(2, tree(3)), tree(4)), '01 02 02 01 03 00 04 00'],
    ['types that contain each other', Room, { doors: [{}, { to: { doors: [{}] } }] }, '02 06 00'],
  ])
  testEncodeFailures([
    [
      Tree,
      tree(1, tree(2, tree(256))),
      'out_of_range',
      'children[0].children[0].id: 256 does not fit in 8 bits (0 to 255)',
      { path: ['children', 0, 'children', 0, 'id'], bitOffset: 32 },
    ],
  ])
  testDefinitionErrors([
    [
      () =>
        recursive<{ parts: unknown[]; data: Uint8Array }>((self) =>
          struct({ parts: array(self as Codec<unknown>), data: bytes({ length: 'rest' }) }),
        ),
      'recursive: it cannot take the rest of the input: wrap it in lengthPrefixed',
    ],
    [() => recursive((self) => self), 'recursive: the codec cannot be only itself'],
    [
      () => recursive(() => undefined as unknown as Codec<0>),
      "recursive: the callback's result must be a codec, got undefined",
    ],
  ])
})

it('keeps a refined optional field optional', () => {
  const Seat = struct({ row: optional(u8).pipe(refine((row) => row !== 13, 'is unlucky')) })
  expect(Seat.decodeOrThrow(Seat.encode({}))).toStrictEqual({})
  expect(Seat.encode({ row: 1 })).toEqual(Uint8Array.of(3, 0))
  expect(() => Seat.encode({ row: 13 })).toThrow('row: is unlucky')
})
