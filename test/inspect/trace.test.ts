import {
  array,
  bind,
  bits,
  bool,
  bytes,
  checksummed,
  custom,
  enumeration,
  lengthPrefixed,
  msbFirst,
  nullable,
  optional,
  recursive,
  setOf,
  sparse,
  string,
  struct,
  tagged,
  u16,
  u8,
  type Codec,
} from 'bitloom'
import { formatTrace, formatTraceHtml, trace, type TraceField } from 'bitloom/inspect'
import { since, versioned } from 'bitloom/replication'
import { describe, expect, it } from 'vitest'
import { fromHex, issueOf } from '../support/bytes.js'

const flatten = (field: TraceField): TraceField[] => [field, ...field.children.flatMap(flatten)]

/** The leaves, each as `label offset+length raw value`. */
const leaves = (root: TraceField) =>
  flatten(root)
    .filter(({ children }) => children.length === 0)
    .map(
      ({ label, bitOffset, bitLength, raw, value }) => `${label} ${bitOffset}+${bitLength} ${raw} ${value}`,
    )

describe('trace', () => {
  const Team = struct({ alive: bool, scores: array(bits(3), { length: bits(2) }), aim: optional(bits(2)) })

  it('gives each field its path, bit range, raw bits and value', () => {
    const { root, issue } = trace(Team, fromHex('f5 0a'))
    expect(issue).toBeUndefined()
    expect(root.value).toEqual({ alive: true, scores: [6, 3], aim: 2 })
    expect(leaves(root)).toEqual([
      'alive 0+1 1 true',
      '(length) 1+2 01 2',
      '[0] 3+3 011 6',
      '[1] 6+3 110 3',
      'aim 9+3 101 2',
    ])
    expect(flatten(root).map(({ path }) => path.join('.'))).toEqual([
      '',
      'alive',
      'scores',
      'scores',
      'scores.0',
      'scores.1',
      'aim',
    ])
  })

  it('keeps what was read of bad bytes, and marks where and why it stopped', () => {
    const { root, issue } = trace(Team, fromHex('f5'))
    expect(issue).toEqual(issueOf(Team.decode(fromHex('f5'))))
    expect(leaves(root)).toEqual([
      'alive 0+1 1 true',
      '(length) 1+2 01 2',
      '[0] 3+3 011 6',
      '[1] 6+0  undefined',
    ])
    expect(
      flatten(root)
        .filter(({ stopped }) => stopped)
        .map(({ label }) => label),
    ).toEqual(['', 'scores', '[1]'])
  })

  it('places a cut length where decode does', () => {
    const Name = versioned(1, string({ length: u16 }), { header: u8 })
    expect(trace(Name, fromHex('01 05')).issue).toEqual(issueOf(Name.decode(fromHex('01 05'))))
  })

  it('keeps the whole value when bytes are left over', () => {
    const { root, issue } = trace(u8, fromHex('07 00'))
    expect([root.value, issue?.code, issue?.bitOffset]).toEqual([7, 'trailing_data', 8])
  })

  it('shows a tag as the key that it stands for', () => {
    const Event = tagged('type', { a: struct({}), b: struct({ mode: enumeration(['on', 'off']) }) })
    const { root } = trace(Event, fromHex('03'))
    expect([root.case, ...leaves(root)]).toEqual(['b', 'type 0+1 1 b', 'mode 1+1 1 off'])
  })

  it('works through versions', () => {
    const Save = versioned([1, 2], struct({ gold: u8, gems: since(2, u8, { default: 5 }) }), { header: u8 })
    expect(leaves(trace(Save, fromHex('01 03')).root)).toEqual([
      '(version) 0+8 10000000 1',
      'gold 8+8 11000000 3',
      'gems 16+0  5',
    ])
    expect(leaves(trace(Save, fromHex('02 03 04')).root).at(-1)).toBe('gems 16+8 00100000 4')
  })

  it('works through bind and custom codecs', () => {
    const pair = custom<number>({
      name: 'pair',
      write: () => {},
      read: (reader) => reader.read(bits(2)) + reader.readBits(1) + reader.read(bits(2)),
    })
    const codec = struct({ wide: bool }).pipe(bind('n', ({ wide }) => (wide ? pair : bits(1))))
    const { root } = trace(codec, fromHex('2f'))
    expect(root.children[1]).toMatchObject({ label: 'n', type: 'pair', bitOffset: 1, bitLength: 5, value: 6 })
    expect(leaves(root)).toEqual(['wide 0+1 1 true', '(part 0) 1+2 11 3', '(part 1) 4+2 01 2'])
  })

  it('shows the parts of blocks, masks and checksums', () => {
    const body = lengthPrefixed(sparse({ x: u8, y: u8 }, { defaults: { x: 0, y: 0 }, maskBits: 8 }))
    const codec = checksummed(body, { sum: u8, compute: (data) => data.length })
    expect(leaves(trace(codec, fromHex('02 02 09 03')).root)).toEqual([
      '(length) 0+8 01000000 2',
      'y 16+8 10010000 9',
      '(checksum) 24+8 11000000 3',
    ])
  })

  it('shows most-significant-bit-first fields in the order they are read', () => {
    const codec = struct({ lead: u8, flags: msbFirst(struct({ a: bits(3), b: bits(5) })), tail: u8 })
    expect(leaves(trace(codec, fromHex('00 c1 01')).root).slice(1)).toEqual([
      'a 8+3 110 6',
      'b 11+5 00001 1',
      'tail 16+8 10000000 1',
    ])
  })

  it('folds long lists, but shows the item where reading stopped', () => {
    const List = array(u16)
    const payload = List.encode(Array.from({ length: 1000 }, (_, index) => index))
    const labels = (input: Uint8Array) =>
      trace(List, input, { foldAfter: 2 }).root.children.map(({ label, foldedItems, bitLength }) => [
        label,
        foldedItems,
        bitLength,
      ])
    expect(labels(payload).slice(2)).toEqual([
      ['[1]', undefined, 16],
      ['[2…]', 998, 998 * 16],
    ])
    expect(labels(payload.subarray(0, 1003)).slice(3)).toEqual([
      ['[2…]', 498, 498 * 16],
      ['[500]', undefined, 0],
    ])
  })

  it('keeps the count of fields near maxFields, however lists nest', () => {
    const Cube = array(array(array(u8)))
    const side = <T>(item: T) => Array.from({ length: 30 }, () => item)
    const value = side(side(side(1)))
    const { root } = trace(Cube, Cube.encode(value), { maxFields: 200 })
    expect(flatten(root).length).toBeLessThan(210)
    expect(root.value).toEqual(value)
  })

  it('reads as deep as decode does', () => {
    type Chain = { next: Chain | null }
    const Chain: Codec<Chain> = recursive((self) => struct({ next: nullable(self) }))
    const payload = Uint8Array.from([...Array(124).fill(0xff), 0])
    const { root, issue } = trace(Chain, payload)
    expect([issue, root.bitLength]).toEqual([undefined, 993])
  })
})

describe('renderings', () => {
  const Note = struct({ to: u8, text: string(), data: bytes() })

  it('draws a table', () => {
    expect(formatTrace(trace(Note, fromHex('07 01 41 02 ff')))).toBe(
      [
        'at  bits  field  type    raw               value',
        ' 0     8  to     u8      11100000          7',
        ' 8    16  text   string  1000000010000010  "A"',
        '24     8  data   bytes   01000000          <- stopped here',
        'stopped at bit 24 of 40 (truncated): data: needs 16 bits, but the input has 8 left',
      ].join('\n'),
    )
  })

  it('keeps strings from the payload as text', () => {
    const text = '</span><img src=x>\x1b[2J\x9b\u202e\n"&'
    const traced = trace(Note, Note.encode({ to: 1, text, data: new Uint8Array() }))
    const shown = String.raw`"</span><img src=x>\u001b[2J\u{9b}\u{202e}\n\"&"`
    expect(formatTrace(traced)).toContain(shown)
    const html = formatTraceHtml(traced, { title: '<i>' })
    expect(html).not.toMatch(/<img|<title><i>|\x9b|\u202e/)
    expect(html).toContain('&#60;img src=x&#62;')
  })

  it('stays small for a 10 MB payload', () => {
    const Big = struct({ blob: bytes(), lines: array(string()) })
    const payload = Big.encode({ blob: new Uint8Array(5e6), lines: Array(50_000).fill('x'.repeat(99)) })
    const traced = trace(Big, payload)
    expect(payload.length).toBeGreaterThan(1e7)
    expect(formatTrace(traced)).toContain('49968 more items')
    expect(formatTraceHtml(traced).length).toBeLessThan(100_000)
  })
})

it('shows the key of a sized case as its tag, and names collections', () => {
  const Chunk = tagged('type', { ids: lengthPrefixed(struct({ seen: setOf(u8) })) }, { tag: u8 })
  const { children } = trace(Chunk, Uint8Array.of(0, 1, 0)).root
  expect(children.map(({ label, type, bitLength }) => [label, type, bitLength])).toEqual([
    ['type', 'u8', 8],
    ['(length)', 'varuint', 8],
    ['seen', 'setOf', 8],
  ])
})
