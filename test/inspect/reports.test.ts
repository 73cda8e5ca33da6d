import { array, bits, bool, optional, string, struct, tagged, u16, u8 } from 'bitloom'
import { formatBandwidth, formatSizeReport, sizeReport } from 'bitloom/inspect'
import { expect, it } from 'vitest'

const Event = tagged('type', { hit: struct({ hp: bits(7) }), say: struct({ text: string() }) })
const Frame = struct({ tick: u16, events: array(Event, { length: u8 }), ack: optional(bool) })
const table = (text: string) => text.slice(1)

it('reports bounds from the definition alone', () => {
  expect(formatSizeReport(sizeReport(Frame))).toBe(
    table(`
field         type    bits
(value)       struct  25..
  tick        u16       16
  events      array    8..
    []        union    8..
      <hit>   struct     8
        hp    u7         7
      <say>   struct   9..
        text  string   8..
  ack         bool?   1..2`),
  )
})

it('reports shares over samples', () => {
  const hit = { type: 'hit', hp: 1 } as const
  const report = sizeReport(Frame, [
    { tick: 1, events: [hit, hit, hit] },
    { tick: 2, events: [{ type: 'say', text: 'hi' }], ack: true },
  ])
  // 16 + 8 + 3 × 8 + 1 bits, and 16 + 8 + 25 + 2.
  expect(report).toMatchObject({ count: 2, totalBits: 100, share: 1 })
  expect(report.children.map(({ share }) => share)).toEqual([0.32, 0.65, 0.03])
  expect(report.children[1]!.children[0]!.children).toMatchObject([
    { label: '<hit>', count: 3, totalBits: 24, children: [{ label: 'hp', totalBits: 21 }] },
    { label: '<say>', count: 1, totalBits: 25, children: [{ label: 'text', totalBits: 24 }] },
  ])
  expect(formatSizeReport(report)).toContain('      <hit>   struct     8      3   8.0   24.0%')
})

it("lists a link's bytes with the largest first", () => {
  const fields = [
    { name: 'hp', count: 2, bits: 16 },
    { name: 'name', count: 0, bits: 0 },
    { name: 'x', count: 10, bits: 184 },
  ]
  const components = [{ name: 'player', records: 10, overheadBits: 40, fields }]
  const messages = [{ name: 'chat', count: 1, bits: 40 }]
  expect(
    formatBandwidth({ ticks: 10, packets: 10, totalBits: 400, overheadBits: 120, components, messages }),
  ).toBe(
    table(`
part               sent  bytes  a tick  share
player               10   30.0    3.00  60.0%
  x                  10   23.0    2.30  46.0%
  (headers)          10    5.0    0.50  10.0%
  hp                  2    2.0    0.20   4.0%
(packet overhead)    10   15.0    1.50  30.0%
chat (message)        1    5.0    0.50  10.0%
50 bytes in 10 packets over 10 ticks`),
  )
  expect(() => formatBandwidth(undefined)).toThrow('measureBandwidth(true)')
})
