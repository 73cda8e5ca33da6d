import {
  array,
  half,
  imap,
  instance,
  mapOf,
  recursive,
  setOf,
  string,
  struct,
  tagged,
  u16,
  u8,
} from 'bitloom'
import { delta, keyedList } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { expectBytes, fromHex, issueOf, valueOf } from '../support/bytes.js'

const Item = struct({ id: u16, name: string(), count: u8 })
const Items = keyedList(Item, 'id')
const item = (id: number, count = 1) => ({ id, name: `item ${id}`, count })
const thousand = () => Array.from({ length: 1000 }, (_, id) => item(id))

describe('in a keyed list of 1,000', () => {
  test.each<[string, (items: ReturnType<typeof thousand>) => unknown, number]>([
    ['a change', (items) => items[999]!.count++, 4],
    ['a removal', (items) => items.splice(500, 1), 4],
    ['an addition of 13 bytes', (items) => items.splice(700, 0, item(1000)), 17],
    ['a move', (items) => items.unshift(items.pop()!), 10],
    [
      'a removal, an addition and a change',
      (items) => (items.splice(500, 1), items.unshift(item(1000)), items[999]!.count++),
      21,
    ],
  ])('%s is small', (_, edit, size) => {
    const { diff, patch } = delta(Items)
    const [baseline, target] = [thousand(), thousand()]
    edit(target)
    const bytes = diff(baseline, target)
    expect(bytes.length).toBeLessThanOrEqual(size)
    expect(valueOf(patch(baseline, bytes))).toEqual(target)
    expect(baseline).toEqual(thousand())
  })

  test('the items that did not change are the very same', () => {
    const { diff, patch } = delta(Items)
    const baseline = thousand()
    const target = thousand().reverse()
    target[0]!.count++
    const result = valueOf(patch(baseline, diff(baseline, target)))
    expect(result.filter((each) => each !== baseline[each.id])).toEqual([item(999, 2)])
  })
})

test('maps and sets send only their edits, and keep their order', () => {
  const { diff, patch } = delta(struct({ byName: mapOf(string(), Item), seen: setOf(u16) }))
  const valueFrom = (items: ReturnType<typeof thousand>) => ({
    byName: new Map(items.map((each) => [each.name, each])),
    seen: new Set(items.map(({ id }) => id)),
  })
  const [baseline, target] = [valueFrom(thousand()), valueFrom([item(999, 2), ...thousand().slice(1, 999)])]
  const bytes = diff(baseline, target)
  const { byName, seen } = valueOf(patch(baseline, bytes))
  expect(bytes.length).toBeLessThan(24)
  expect([[...byName], [...seen]]).toEqual([[...target.byName], [...target.seen]])
  expect(baseline).toEqual(valueFrom(thousand()))
})

test('a list without keys is right after a removal, an addition and a change at once', () => {
  const { diff, patch } = delta(array(u8))
  expect(valueOf(patch([1, 2, 3, 4, 5], diff([1, 2, 3, 4, 5], [0, 1, 2, 4, 9])))).toEqual([0, 1, 2, 4, 9])
})

describe('keyedList', () => {
  test('has the bytes of an array', () => {
    expectBytes(keyedList(struct({ id: u8 }), 'id', { length: u16 }), [{ id: 7 }, { id: 3 }], '02 00 07 03')
  })

  test('refuses keys that would arrive as one, in every direction', () => {
    const List = keyedList(struct({ at: half }), 'at')
    const clash = [{ at: 2048 }, { at: 2049 }]
    expect(issueOf(List.tryEncode(clash))).toMatchObject({ code: 'duplicate_key', path: [1] })
    expect(issueOf(List.decode(fromHex('02 00 68 00 68'))).code).toBe('duplicate_key')
    expect(() => delta(List).diff([], clash)).toThrow('[1]: the key is repeated')
  })

  test('finds its key in a union, a class and a recursive item, or is given it', () => {
    class Box {
      id = 0
    }
    interface Tree {
      id: number
      children: Tree[]
    }
    const Tree = recursive<Tree>((self) => struct({ id: u8, children: keyedList(self, 'id') }))
    const Either = tagged('is', { a: struct({ id: u8 }), b: struct({ n: u8, id: u8 }) })
    const boxed = u8.pipe(
      imap(
        (id) => ({ id }),
        ({ id }) => id,
      ),
    )
    const twice = <T>(value: T) => [value, value]
    const results = [
      keyedList(Either, 'id').tryEncode([
        { is: 'a', id: 1 },
        { is: 'b', n: 0, id: 1 },
      ]),
      keyedList(instance(Box, struct({ id: u8 })), 'id').tryEncode(twice(new Box())),
      Tree.tryEncode({ id: 0, children: twice({ id: 1, children: [] }) }),
      keyedList(boxed, { codec: u8, of: ({ id }) => id }).tryEncode(twice({ id: 1 })),
    ]
    expect(results.map((result) => issueOf(result).code)).toEqual(Array(4).fill('duplicate_key'))
    expect(() => keyedList(boxed, 'id')).toThrow('give the key as { codec, of }')
    // @ts-expect-error There is no such field.
    expect(() => keyedList(Item, 'uid')).toThrow('keyedList: found no one codec for the field "uid"')
  })
})
