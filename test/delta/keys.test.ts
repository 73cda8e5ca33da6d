import {
  bigUint,
  bytes,
  f32,
  half,
  imap,
  recursive,
  setOf,
  string,
  struct,
  u8,
  type AnyCodec,
  type Codec,
} from 'bitloom'
import { delta, keyedList } from 'bitloom/replication'
import { afterEach, expect, test, vi } from 'vitest'
import { identifier } from '../../src/combinators/keyed.js'
import { idleWriter } from '../../src/runtime/outside.js'
import { issueOf, valueOf } from '../support/bytes.js'

afterEach(() => vi.unstubAllGlobals())

const long = 'a'.repeat(20_000)

test.each<[string, AnyCodec, (index: number) => unknown]>([
  ['wide bigints', bigUint(128), (index) => BigInt(index + 1) << 64n],
  ['long strings', string(), (index) => (index % 2 ? long + index : index + long)],
  ['long encodings', bytes(), (index) => new Uint8Array(20_000).fill(index, 19_999)],
])('%s get identities that are hashed in full, and match by them', (_, codec, keyAt) => {
  const Key = codec as Codec<unknown>
  const identityOf = identifier({ node: Key.node, of: keyAt as never }, idleWriter())
  const indexes = [...Array(20).keys()]
  const identities = indexes.map(identityOf)
  expect(identities.every((each) => typeof each === 'string' && each.length < 16_384)).toBe(true)
  expect(new Set(identities).size).toBe(20)
  expect(indexes.map(identityOf)).toEqual(identities)

  const List = keyedList(struct({ key: Key, count: u8 }), 'key')
  const items = () => indexes.map((index) => ({ key: keyAt(index), count: index }))
  const { diff, patch } = delta(List)
  const moves = diff(items(), items().reverse())
  expect(moves.length).toBeLessThan(40)
  expect(valueOf(patch(items(), moves)).map(({ count }) => count)).toEqual([...indexes].reverse())
  expect(issueOf(List.tryEncode([...items(), items()[3]!]))).toMatchObject({
    code: 'duplicate_key',
    path: [20],
  })
})

test('a repeat is found among keys that otherwise ascend', () => {
  const List = keyedList(struct({ id: u8 }), 'id')
  expect(issueOf(List.tryEncode([{ id: 1 }, { id: 2 }, { id: 2 }])).path).toEqual([2])
})

test('sets as the keys of sets take quadratic work at most', () => {
  let writes = 0
  const mark = u8.pipe(imap(Number, (value) => (writes++, value)))
  type Tree = { mark: number; kids: Set<Tree> }
  const Tree = recursive<Tree>((self) => struct({ mark, kids: setOf(self) }))
  const tree = (depth: number): Tree => ({
    mark: depth,
    kids: new Set(depth === 0 ? [] : [tree(depth - 1), { mark: 255, kids: new Set() }]),
  })
  expect(delta(Tree).diff(tree(60), tree(60))).toEqual(Uint8Array.of(0))
  expect(writes).toBeLessThan(12 * 60 ** 2)
})

test('items are compared by their codes, and 0 is not −0', () => {
  const { diff, patch } = delta(keyedList(struct({ id: u8, x: f32, y: half }), 'id'))
  const baseline = [{ id: 1, x: 0, y: 1 }]
  expect(diff(baseline, [{ id: 1, x: 1e-60, y: 1.0001 }])).toEqual(Uint8Array.of(0))
  const target = [{ id: 1, x: -0, y: 1 }]
  expect(valueOf(patch(baseline, diff(baseline, target)))).toEqual(target)
  expect(() => diff(baseline, [{ id: 1, x: 0, y: '1' as never }])).toThrow('[0].y: expected a number')
})

test('a delta works when the host has begun to refuse code generation', async () => {
  vi.resetModules()
  const library = await import('bitloom')
  const replication = await import('bitloom/replication')
  const List = replication.keyedList(library.struct({ id: library.u8, x: library.half }), 'id')
  List.encode([])
  const construct = () => {
    throw new EvalError('refused')
  }
  vi.stubGlobal('Function', new Proxy(Function, { construct }))
  const { diff, patch } = replication.delta(List)
  const listOf = (x: number) => [1, x].map((x, id) => ({ id, x }))
  expect(valueOf(patch(listOf(2), diff(listOf(2), listOf(3))))).toEqual(listOf(3))
  expect(library.activeBackend()).toBe('interpreter')
})
