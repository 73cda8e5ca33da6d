import {
  array,
  asReceived,
  bind,
  BitReader,
  BitWriter,
  bool,
  bytes,
  f32,
  imap,
  lengthPrefixed,
  recursive,
  string,
  struct,
  u16,
  u8,
  type AnyCodec,
  type Codec,
} from 'bitloom'
import { delta, since, versioned } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { issueOf, valueOf } from '../support/bytes.js'

describe('a tree with bind', () => {
  test.each([
    ['the deepest node changes', false],
    ['every node loses a child', true],
  ])('takes quadratic work at most when %s', (_, shrinks) => {
    let calls = 0
    const count = (value: number) => (calls++, value)
    const scale = f32.pipe(imap(count, count))
    type Tree = { scale: number; kids: Tree[]; visible: number }
    const Tree = recursive<Tree>((self) =>
      struct({ scale, kids: array(self, { length: u8 }) }).pipe(
        bind('visible', ({ kids }) => (kids.length > 2 ? u16 : u8)),
      ),
    )
    const leaf = (scale: number) => ({ scale, kids: [], visible: 0 })
    const tree = (depth: number, scale: number, extra: boolean): Tree =>
      depth === 0
        ? leaf(scale)
        : { scale: 0.1, kids: [tree(depth - 1, scale, extra), ...(extra ? [leaf(1)] : [])], visible: 1 }
    const callsAt = (depth: number) => {
      // With the lengths unequal, the last items are compared, and one of them is a whole subtree.
      const [baseline, target] = [tree(depth, 1, shrinks), tree(depth, 2, false)]
      const [held, expected] = [asReceived(Tree)(baseline), asReceived(Tree)(target)]
      const { diff, patch } = delta(Tree)
      calls = 0
      expect(valueOf(patch(held, diff(baseline, target)))).toEqual(expected)
      return calls
    }
    expect(callsAt(80) / callsAt(40)).toBeLessThan(4.2)
  })

  test('chooses from a subtree as it arrives', () => {
    type Tree = { x: number; kids: Tree[]; tail: number }
    const Tree = recursive<Tree>((self) =>
      struct({ x: f32, kids: array(self) }).pipe(bind('tail', ({ kids }) => (kids[0]?.x === 1 ? u16 : u8))),
    )
    const tree = (x: number, tail: number) => ({ x: 0, kids: [{ x, kids: [], tail: 0 }], tail })
    const { diff, patch } = delta(Tree)
    expect(valueOf(patch(tree(1, 500), diff(tree(1 + 1e-12, 500), tree(1 - 1e-12, 900))))).toEqual(
      tree(1, 900),
    )
  })
})

describe("a 'rest' that bind chooses", () => {
  const withRest = <T>(rest: Codec<T>) => struct({}).pipe(bind('rest', () => rest))
  const Rest = withRest(bytes({ length: 'rest' }))
  const rest = (...items: number[]) => ({ rest: Uint8Array.from(items) })
  const refusal = expect.objectContaining({ code: 'invalid_value' })

  test('works at the end', () => {
    const { diff, patch } = delta(struct({ a: bool, b: Rest }))
    const [baseline, target] = [
      { a: true, b: rest(1) },
      { a: false, b: rest(2, 3) },
    ]
    expect(valueOf(patch(baseline, diff(baseline, target)))).toEqual(target)
  })

  test('works in a list in a block, which a change would leave out', () => {
    const { diff, patch } = delta(struct({ a: lengthPrefixed(array(Rest)), b: u16 }))
    const [baseline, target] = [
      { a: [rest(1)], b: 0 },
      { a: [rest(2, 3)], b: 9999 },
    ]
    expect(valueOf(patch(baseline, diff(baseline, target)))).toEqual(target)
  })

  test('is refused before another change, by diff and by write', () => {
    const { diff, write } = delta(struct({ a: Rest, b: u16 }))
    const [baseline, target] = [
      { a: rest(1), b: 0 },
      { a: rest(2), b: 9999 },
    ]
    expect(() => diff(baseline, target)).toThrow(refusal)
    const writer = new BitWriter()
    expect(() => write(writer, baseline, target)).toThrow(refusal)
    expect(writer.bitOffset).toBe(0)
  })

  test('is not forgotten when an unchanged field is taken back', () => {
    const { diff } = delta(
      struct({ a: withRest(string({ length: 'rest', encoding: 'utf16le' })), b: struct({ c: u8 }), d: u16 }),
    )
    expect(() =>
      diff({ a: { rest: 'x' }, b: { c: 1 }, d: 0 }, { a: { rest: 'y' }, b: { c: 1 }, d: 9999 }),
    ).toThrow(refusal)
  })

  test('does not pass for unchanged when it only trades bytes with what follows', () => {
    const Pair = Rest.pipe(bind('more', () => bytes({ length: 'rest' })))
    const baseline = { ...rest(1, 2), more: Uint8Array.of() }
    const target = { ...rest(1), more: Uint8Array.of(2) }
    expect(() => delta(Pair).diff(baseline, target)).toThrow(refusal)
    expect(() => delta(array(Pair)).diff([baseline], [target])).toThrow(refusal)
  })
})

describe('a codec with options', () => {
  const Old = versioned([1, 2], struct({ a: u16, b: since(2, u16, { default: 0 }) })).with({ version: 1 })
  const [baseline, target] = [
    { a: 1, b: 0 },
    { a: 2, b: 0 },
  ]

  test.each<[string, AnyCodec, (value: unknown) => unknown]>([
    ['the root', Old, (value) => value],
    ['a field', struct({ old: Old }), (old) => ({ old })],
    ['an item', array(Old), (value) => [value]],
  ])('keeps its version as %s', (_, codec, wrap) => {
    const { diff, patch, write, read } = delta(codec as Codec<unknown>)
    expect(valueOf(patch(wrap(baseline), diff(wrap(baseline), wrap(target))))).toEqual(wrap(target))
    const writer = new BitWriter()
    const newer = wrap({ a: 1, b: 7 })
    expect(() => diff(wrap(baseline), newer)).toThrow('added in version 2')
    expect(() => write(writer, wrap(baseline), newer)).toThrow('added in version 2')
    write(writer, wrap(baseline), wrap(target))
    expect(valueOf(read(new BitReader(writer.toBytes()), wrap(baseline)))).toEqual(wrap(target))
  })

  test('keeps its limits', () => {
    const Short = array(u8).with({ maxItems: 1 })
    expect(issueOf(delta(Short).patch([], delta(array(u8)).diff([], [1, 2]))).code).toBe('limit_exceeded')
    expect(() => delta(struct({ list: Short })).diff({ list: [] }, { list: [1, 2] })).toThrow('maxItems')
  })
})
