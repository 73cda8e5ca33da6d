import type { EncodedMessage } from '../../connection/messages.js'
import type { BandwidthReport } from '../api/server.js'
import type { ComponentLayout, WorldLayout } from '../layout.js'

interface Tally {
  name: string
  count: number
  bits: number
}

/** Counts where a link's bits go. */
export class Meter {
  ticks = 0
  private packets = 0
  private totalBits = 0
  private readonly components: { name: string; records: number; overheadBits: number; fields: Tally[] }[]
  private readonly messages: Tally[]

  constructor({ components, toClient }: WorldLayout) {
    const tally = (name: string): Tally => ({ name, count: 0, bits: 0 })
    this.components = components.map(({ name, fields }) => ({
      name,
      records: 0,
      overheadBits: 0,
      fields: fields.map(({ key }) => tally(key)),
    }))
    this.messages = toClient.types.map(({ name }) => tally(name))
  }

  addPacket(packet: Uint8Array): void {
    this.packets++
    this.totalBits += packet.length * 8
  }

  /** What the coders add each field's size to. */
  fieldBitsFor({ fields }: ComponentLayout): number[] {
    // One more for the acknowledgements of inputs, which count as overhead.
    return [...fields.map(() => 0), 0]
  }

  addOverhead({ index }: ComponentLayout, bits: number): void {
    this.components[index]!.overheadBits += bits
  }

  addRecord({ index }: ComponentLayout, bits: number, fieldBits: readonly number[]): void {
    const component = this.components[index]!
    component.records++
    component.overheadBits += bits
    component.fields.forEach((tally, field) => {
      const size = fieldBits[field]!
      if (size > 0) add(tally, size)
      component.overheadBits -= size
    })
  }

  addMessage({ type, bytes }: EncodedMessage): void {
    add(this.messages[type.index]!, bytes.length * 8)
  }

  report(): BandwidthReport {
    const { ticks, packets, totalBits } = this
    const components = this.components.map((each) => ({ ...each, fields: copies(each.fields) }))
    const messages = copies(this.messages)
    const counted = components.reduce(
      (sum, each) => sum + each.overheadBits + bitsOf(each.fields),
      bitsOf(messages),
    )
    return { ticks, packets, totalBits, overheadBits: totalBits - counted, components, messages }
  }
}

function add(tally: Tally, bits: number): void {
  tally.count++
  tally.bits += bits
}

function copies(tallies: readonly Tally[]): Tally[] {
  return tallies.map((tally) => ({ ...tally }))
}

function bitsOf(tallies: readonly Tally[]): number {
  return tallies.reduce((sum, { bits }) => sum + bits, 0)
}
