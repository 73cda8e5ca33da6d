import {
  addressSpace,
  array,
  arrayWithState,
  bigEndian,
  bool,
  bytes,
  context,
  custom,
  lengthPrefixed,
  placedAt,
  pointer,
  provide,
  string,
  struct,
  switchOn,
  transformed,
  u16,
  u32,
  u8,
  uint,
  when,
  withContext,
  withLengths,
} from 'bitloom'
import {
  formatSizeReport,
  formatTrace,
  formatTraceHtml,
  sizeReport,
  trace,
  type SizeReport,
  type TraceField,
} from 'bitloom/inspect'
import { component, createClient, createServer, protocol } from 'bitloom/replication'
import { deflateSync, inflateSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { fromHex, issueOf } from '../support/bytes.js'
import { hasFiles, realFile } from '../support/files.js'
import { treeOf } from './page-tree.js'

const flatten = (field: TraceField): TraceField[] => [field, ...field.children.flatMap(flatten)]
const labelled = (root: TraceField, name: string) => flatten(root).filter(({ label }) => label === name)
const inBytes = ({ bitOffset, bitLength }: TraceField) => [bitOffset / 8, bitLength / 8]
const totals = ({ label, totalBits, children }: SizeReport): string[] => [
  `${label} ${totalBits / 8}`,
  ...children.flatMap(totals),
]
const table = (text: string) => text.slice(1)

describe('pointers', () => {
  const Name = pointer(string({ length: 'rest' }), { offset: u8, size: u8 })
  const Names = addressSpace(struct({ a: Name, b: Name }))

  it('shows targets where they are, and the bytes that nothing points at', () => {
    expect(formatTrace(trace(Names, fromHex('07 01 04 01 42 ee ee 41 ff')))).toBe(
      table(`
at  bits  field             type          raw               value
 0    72  (value)           addressSpace
 0    16    a               pointer                         "A"
 0     8      (offset)      u8            11100000          7
 8     8      (size)        u8            10000000          1
56     8      (target)      string        10000010          "A"
16    16    b               pointer                         "B"
16     8      (offset)      u8            00100000          4
24     8      (size)        u8            10000000          1
32     8      (target)      string        01000010          "B"
40    16    (unreferenced)  bytes         0111011101110111  <ee ee>
64     8    (unreferenced)  bytes         11111111          <ff>
72 bits in 9 bytes`),
    )
  })

  it('keeps the way to a failure in a target, and calls nothing unreferenced', () => {
    const input = fromHex('05 01 04 01 ff 41')
    const { root, issue } = trace(Names, input)
    expect(issue).toEqual(issueOf(Names.decode(input)))
    const stopped = flatten(root).filter((field) => field.stopped)
    expect(stopped.map(({ label, bitOffset }) => [label, bitOffset / 8])).toEqual([
      ['', 0],
      ['b', 2],
      ['(target)', 4],
    ])
    expect([labelled(root, 'a')[0]!.value, labelled(root, '(unreferenced)')]).toEqual(['A', []])
  })

  it('shows the offset that leads outside the file', () => {
    const { root } = trace(Names, fromHex('63 01 00 00'))
    expect(root.children[0]).toMatchObject({ stopped: true, children: [{ value: 99 }, { value: 1 }] })
  })

  it('knows the targets of folded items, and shows the largest unreferenced runs', () => {
    const List = addressSpace(array(pointer(u8, { offset: u8 }), { length: 3 }))
    const { root } = trace(List, fromHex('04 07 08 ee 01 ee ee 02 03'), { foldAfter: 1 })
    expect(labelled(root, '(unreferenced)').map((run) => run.foldedItems ?? inBytes(run))).toEqual([
      [5, 2],
      1,
    ])
  })

  it('forgets the targets of a read that was taken back', () => {
    const peeking = custom<number>({
      write: () => {},
      read: (reader) => reader.peek(pointer(u8, { offset: u8 })) + reader.read(u8),
    })
    const { root } = trace(addressSpace(peeking), fromHex('01 05'))
    expect(root.children.map((field) => [field.type, ...inBytes(field)])).toEqual([
      ['u8', 0, 1],
      ['bytes', 1, 1],
    ])
  })

  it('shows fixed places and readAt as targets, and nothing for an absent pointer', () => {
    const far = custom<number>({ write: () => {}, read: (reader) => reader.readAt(reader.read(u8), u8) })
    const File = addressSpace(
      struct({ none: pointer(u8, { offset: u8, absent: 0 }), far, tag: placedAt(u16, -2) }),
    )
    const { root } = trace(File, fromHex('00 02 09 01 00'))
    expect(root.children.map(inBytes)).toEqual([
      [0, 1],
      [1, 1],
      [2, 0],
    ])
    expect(
      labelled(root, '(target)').map((field) => [field.path, field.elsewhere, ...inBytes(field)]),
    ).toEqual([
      [['far'], true, 2, 1],
      [['tag'], true, 3, 2],
    ])
  })

  it('counts shared and overlapping bytes once', () => {
    const Kept = addressSpace(struct({ a: Name, b: Name, c: Name }), { keep: true })
    const file = fromHex('06 02 06 02 07 02 41 42 43 ee')
    expect(
      totals(sizeReport(Kept, [Kept.decodeOrThrow(file)])).filter((line) => !/offset|size/.test(line)),
    ).toEqual([
      ' 10',
      'value 9',
      ...['a 4', '(target) 2', 'b 2', '(target) 0', 'c 3', '(target) 1'],
      '(unreferenced) 1',
    ])
  })
})

describe('transforms', () => {
  const backwards = { name: 'backwards', decode: (data: Uint8Array) => data.reverse(), length: u8 }
  const Save = struct({
    version: u8,
    body: transformed(struct({ gold: u8, gems: u16 }), { ...backwards, encode: backwards.decode }),
  })

  it('shows the stored bytes in the payload, and the content in its own', () => {
    const traced = trace(Save, fromHex('01 03 00 02 07'))
    expect(formatTrace(traced)).toBe(
      table(`
at  bits  field        type         raw                               value
 0     8  version      u8           10000000                          1
 8    32  body         transformed
 8    32    (stored)   backwards    11000000000000000100000011100000  <00 02 07>
+0    24    (content)  struct
+0     8      gold     u8           11100000                          7
+8    16      gems     u16          0100000000000000                  2
An offset with + counts in the (content) around it, not in the payload.
40 bits in 5 bytes`),
    )
    expect(labelled(traced.root, '(content)')[0]!.bytes).toEqual(fromHex('07 02 00'))
    expect(labelled(traced.root, 'gems')[0]!.path).toEqual(['body', 'gems'])
  })

  it('marks a failure in both', async () => {
    const traced = trace(Save, fromHex('01 02 02 07'))
    expect(traced.issue).toMatchObject({ path: ['body', 'gems'], bitOffset: 8 })
    expect(labelled(traced.root, 'gold')[0]!.value).toBe(7)
    expect(labelled(traced.root, 'gems')[0]).toMatchObject({ stopped: true, bitOffset: 8 })
    expect((await treeOf(formatTraceHtml(traced))).outline.stops).toEqual({ 0: 8, 1: 8 })
  })

  it('reports on the content apart from the totals', () => {
    expect(formatSizeReport(sizeReport(Save, [{ version: 1, body: { gold: 7, gems: 2 } }]))).toBe(
      table(`
field          type             bits  count  mean     share
(value)        struct       16..2056      1  40.0    100.0%
  version      u8                  8      1   8.0     20.0%
  body         transformed   8..2048      1  32.0     80.0%
    (content)  struct             24      1  24.0  (100.0%)
      gold     u8                  8      1   8.0   (33.3%)
      gems     u16                16      1  16.0   (66.7%)`),
    )
  })
})

describe('switches and contexts', () => {
  const Packet = struct({ kind: u8, tinted: bool }).pipe(
    switchOn('body', 'kind', { 1: u8, 2: u8 }, { otherwise: u16 }),
    when('tint', 'tinted', u8),
  )
  const packets = [2, 2, 9].map((kind) => ({ kind, tinted: true, body: 5, tint: 6 }))

  it('names the case, though cases share a codec', () => {
    const cases = packets.map((packet) =>
      trace(Packet, Packet.encode(packet)).root.children.map(({ switchCase }) => switchCase),
    )
    expect(cases.slice(1)).toEqual([
      [undefined, undefined, '2', 'true'],
      [undefined, undefined, 'otherwise', 'true'],
    ])
    expect(formatTrace(trace(Packet, Packet.encode(packets[0]!)))).toMatch(/body +u8 <2> +10100000 +5\n/)
  })

  it('marks the place between two fields where a switch has no case for its tag', () => {
    const Strict = struct({ kind: u8 }).pipe(switchOn('body', 'kind', { 1: u8 }))
    expect(formatTrace(trace(Strict, fromHex('09 00')))).toMatch(/kind.*9\n 8 +<- stopped here\n/)
  })

  it('reports each case', () => {
    const body = sizeReport(Packet, packets).children[2]!
    expect([body.minBits, body.maxBits]).toEqual([8, 16])
    expect(totals(body)).toEqual(['body 4', '<1> 0', '<2> 2', '<otherwise> 2'])
  })

  it('shows the codec that a context or a state chose', () => {
    const wide = context<boolean>('wide')
    const File = struct({
      one: provide(struct({ n: withContext(wide, (isWide) => (isWide ? u16 : u8)) }), wide, true),
      many: arrayWithState((last: number) => (last > 9 ? u16 : u8), {
        initial: () => 0,
        next: (_, n) => n,
        length: 2,
      }),
    })
    const leaves = flatten(trace(File, fromHex('01 00 0a 02 00')).root).filter((field) => !field.children[0])
    expect(leaves.map(({ path, type, value }) => [path.join('.'), type, value])).toEqual([
      ['one.n', 'u16', 1],
      ['many.0', 'u8', 10],
      ['many.1', 'u16', 2],
    ])
  })
})

it("counts a field's targets and stored bytes in a link's bandwidth", () => {
  const halved = {
    name: 'halved',
    decode: (data: Uint8Array) => Uint8Array.of(...data, ...data),
    encode: (data: Uint8Array) => data.slice(1),
  }
  const unit = component({
    far: lengthPrefixed(addressSpace(pointer(u32, { offset: u8 }))),
    packed: transformed(u16, { ...halved, length: 1 }),
  })
  const server = createServer(protocol({ components: { unit } }))
  const link = server.connect('alice', { transport: 'reliable' })
  const client = createClient(protocol({ components: { unit } }), { transport: 'reliable' })
  server.spawn('unit', { far: 1, packed: 0x0707 })
  link.measureBandwidth(true)
  for (let tick = 0; tick < 3; tick++) {
    server.tick()
    for (let packet; (packet = link.nextPacket());) client.receive(packet)
    for (let packet; (packet = client.nextPacket());) link.receive(packet)
  }
  const { fields } = link.bandwidth()!.components[0]!
  // `far` has the size of its block in the record, its length, its offset and its target.
  expect(fields.map(({ bits, count }) => bits / count / 8)).toEqual([1 + 1 + 1 + 4, 1])
})

describe.skipIf(!hasFiles)('real files', () => {
  const Lump = struct({
    data: pointer(bytes({ length: 'rest' }), { offset: u32, size: u32 }),
    name: string({ length: 8, pad: '\0' }),
  })
  const Wad = addressSpace(
    withLengths({ count: u32 }, ({ count }) =>
      struct({
        kind: string({ length: 4 }),
        count: count.slot,
        lumps: pointer(array(Lump, { length: count }), { offset: u32 }),
      }),
    ),
    { keep: true },
  )

  it.each(['dm03', 'e1m1', 'map01'])('places every lump of %s.wad, and accounts for every byte', (name) => {
    const file = realFile(`wad/${name}.wad`)
    const view = new DataView(file.buffer)
    const word = (at: number) => view.getUint32(at, true)
    const lumps = Array.from({ length: word(4) }, (_, at) =>
      [0, 4].map((part) => word(word(8) + at * 16 + part)),
    )
    const { root } = trace(Wad, file)
    expect(labelled(root, '(target)').map(inBytes)).toEqual([[word(8), lumps.length * 16], ...lumps])
    const used = lumps.reduce((sum, [, size]) => sum + 16 + size!, 12)
    const report = sizeReport(Wad, [Wad.decodeOrThrow(file)])
    expect(report.children.map(({ totalBits }) => totalBits / 8)).toEqual([used, file.length - used])
  })

  it("follows a region's pointer into its compressed chunk", () => {
    const nbt = transformed(struct({ tag: u8, rest: bytes({ length: 'rest' }) }), {
      name: 'zlib',
      decode: (data) => inflateSync(data),
      encode: deflateSync,
    })
    const Chunk = lengthPrefixed(struct({ scheme: u8, nbt }), { length: u32 })
    const chunks = array(pointer(Chunk, { offset: uint(24), size: u8, unit: 4096, absent: 0 }), {
      length: 1024,
    })
    const Region = addressSpace(bigEndian(struct({ chunks, times: array(u32, { length: 1024 }) })))
    const file = realFile('nbt/r.4.-4.mca')
    const { root } = trace(Region, file, { foldAfter: Infinity })
    expect(labelled(root, '(target)').map(inBytes)).toEqual([[8192, 4096]])
    expect(labelled(root, 'tag')).toMatchObject([
      { path: ['chunks', 992, 'nbt', 'tag'], bitOffset: 0, value: 10 },
    ])
    expect(labelled(trace(Region, file).root, '(unreferenced)')).toEqual([])
  })
})
