import {
  array,
  asReceived,
  bind,
  BitReader,
  BitWriter,
  bytes,
  classUnion,
  fixedSize,
  half,
  imap,
  instance,
  lengthPrefixed,
  mapOf,
  optional,
  quantized,
  recursive,
  refine,
  sparse,
  string,
  struct,
  u16,
  u8,
  type Codec,
} from 'bitloom'
import { delta } from 'bitloom/replication'
import { describe, expect, test } from 'vitest'
import { issueOf, valueOf } from '../support/bytes.js'

/** The sender keeps its raw values and the receiver its decoded ones. Gives the deltas' sizes. */
function expectInStep<T>(codec: Codec<T>, history: NoInfer<T>[]): number[] {
  const { diff, patch } = delta(codec)
  let held = asReceived(codec)(history[0]!)
  return history.slice(1).map((target, index) => {
    const bytes = diff(history[index]!, target)
    held = valueOf(patch(held, bytes))
    expect(held).toStrictEqual(asReceived(codec)(target))
    return bytes.length
  })
}

describe('both ends agree', () => {
  const creeping = u16.pipe(imap((n) => n + 1, Number))

  test('on a conversion that drifts on every round trip', () => {
    expectInStep(creeping, [5, 6, 6, 7, 900, 0])
    const pair = struct({ a: u16, b: u16 }).pipe(
      imap(
        ({ a, b }) => ({ a: a + 1, b }),
        (pair) => pair,
      ),
    )
    expectInStep(
      pair,
      [1, 2, 3].map((b) => ({ a: 10, b })),
    )
    expectInStep(array(creeping), [
      [1, 2],
      [1, 3],
      [0, 1, 3],
    ])
  })

  test('on the same decoded baseline, too', () => {
    const { diff, patch } = delta(creeping)
    const baseline = asReceived(creeping)(5)
    expect(valueOf(patch(baseline, diff(baseline, 9)))).toBe(10)
  })

  test('on a drift of less than a step, which does not build up', () => {
    const grid = quantized({ min: 0, max: 1000, step: 1 })
    const nudged = struct({ x: grid, n: u8 }).pipe(
      imap(
        ({ x, n }) => ({ x: x + 0.3, n }),
        (value) => value,
      ),
    )
    expectInStep(
      nudged,
      [1, 2, 3, 4, 5].map((n) => ({ x: 10, n })),
    )
  })

  test('on a value that arrives as absent, or as another class', () => {
    const zeroIsNone = u16.pipe(
      imap(
        (n) => n || undefined,
        (n) => n ?? 0,
      ),
    )
    expectInStep(optional(zeroIsNone), [0, 1, 0, undefined, 0])
    class Hurt {
      health = 0
      name = ''
    }
    class Dead extends Hurt {}
    const fields = struct({ health: u8, name: string() })
    const create = (given: Hurt) => Object.assign(given.health ? new Hurt() : new Dead(), given)
    const Actor = classUnion(
      { hurt: instance(Hurt, fields, create), dead: instance(Dead, struct({ name: string() })) },
      { codes: { hurt: 1, dead: 2 } },
    )
    const name = 'a name that is sent only with a new case'
    const sizes = expectInStep(
      Actor,
      [2, 1, 0, 1].map((health) => Object.assign(new Hurt(), { health, name })),
    )
    expect(sizes[0]).toBe(2)
  })

  test('on a field whose codec is chosen from a rounded one', () => {
    const Row = struct({ size: half }).pipe(bind('cells', ({ size }) => array(u8, { length: size - 2046 })))
    const sizes = expectInStep(Row, [
      { size: 2049, cells: [1, 2] },
      { size: 2048, cells: [1, 3] },
      { size: 2047, cells: [1] },
      { size: 2047, cells: [1] },
    ])
    expect(sizes).toEqual([2, 4, 1])
  })

  test('on a sparse struct, and on content that reads to the end of its block', () => {
    expectInStep(sparse({ a: u8, b: half }, { defaults: { a: 0, b: 0 } }), [
      { a: 0, b: 0 },
      { a: 1, b: -0 },
      { a: 0, b: 0 },
    ])
    const Body = struct({ n: u8 }).pipe(bind('rest', () => bytes({ length: 'rest' })))
    expectInStep(
      struct({ body: lengthPrefixed(Body), after: string() }),
      [1, 2].map((n) => ({ body: { n, rest: Uint8Array.of(n) }, after: `after ${n}` })),
    )
  })
})

describe('a recursive value', () => {
  interface Link {
    n: number
    next: Link[]
  }
  const chain = (depth: number, last: number): Link =>
    depth === 0 ? { n: last, next: [] } : { n: 0, next: [chain(depth - 1, last)] }

  test('takes work in proportion to its depth, with a conversion at every level', () => {
    let calls = 0
    const count = (link: Link) => (calls++, link)
    const { diff, patch } = delta(
      recursive<Link>((self) => struct({ n: u8, next: array(self) }).pipe(imap(count, count))),
    )
    const [shallow, deep] = [100, 400].map((depth) => {
      calls = 0
      expect(valueOf(patch(chain(depth, 1), diff(chain(depth, 1), chain(depth, 2))))).toEqual(chain(depth, 2))
      return calls
    })
    expect(deep).toBeLessThanOrEqual(shallow! * 4)
  })

  test('keeps to maxDepth', () => {
    const { diff, patch } = delta(recursive<Link>((self) => struct({ n: u8, next: array(self) })))
    const cyclic = () => {
      const link: Link = { n: 0, next: [] }
      link.next.push(link)
      return link
    }
    expect(() => diff(cyclic(), cyclic())).toThrow(expect.objectContaining({ code: 'limit_exceeded' }))
    const bytes = diff(chain(1000, 1), chain(1000, 2))
    expect(patch(chain(1000, 1), bytes)._tag).toBe('Right')
    expect(issueOf(patch(chain(1000, 1), bytes, { maxDepth: 999 })).code).toBe('limit_exceeded')
  })
})

describe('a target that does not fit', () => {
  test('is refused with the path that encoding gives', () => {
    const Teams = struct({ teams: mapOf(string(), array(struct({ health: u8 }))) })
    const teams = (health: number) => ({ teams: new Map([['red', [{ health: 1 }, { health }]]]) })
    expect(() => delta(Teams).diff(teams(1), teams(300))).toThrow(
      'teams.red[1].health: 300 does not fit in 8 bits (0 to 255)',
    )
  })

  test("is refused by a block's size and by a refinement, at both ends", () => {
    const Name = struct({ name: string() })
    const [short, long] = [{ name: 'ab' }, { name: 'abcd' }]
    const sized = delta(fixedSize(Name, 4))
    expect(() => sized.diff(short, long)).toThrow(expect.objectContaining({ code: 'wrong_length' }))
    expect(issueOf(sized.patch(short, delta(fixedSize(Name, 8)).diff(short, long))).code).toBe('wrong_length')
    const refined = delta(Name.pipe(refine(({ name }) => name.length < 3, 'too long')))
    expect(() => refined.diff(short, long)).toThrow('too long')
    expect(issueOf(refined.patch(short, delta(Name).diff(short, long))).message).toBe('too long')
  })

  test('moves neither a writer nor a reader', () => {
    const { write, read } = delta(struct({ a: u8, b: u8 }))
    const writer = new BitWriter()
    writer.writeBits(5, 3)
    expect(() => write(writer, { a: 0, b: 0 }, { a: 1, b: -1 })).toThrow('b: -1 does not fit')
    expect(writer.toBytes()).toEqual(Uint8Array.of(5))
    const reader = new BitReader(Uint8Array.of(0xff))
    expect(issueOf(read(reader, { a: 0, b: 0 }))).toMatchObject({ code: 'truncated', path: ['a'] })
    expect(reader.bitOffset).toBe(0)
  })
})
