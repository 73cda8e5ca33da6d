import type { BandwidthReport } from '../api/server.js'
import type { ComponentLayout, WorldLayout } from '../wire/layout.js'
import type { EncodedMessage } from '../wire/messages.js'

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
      fields: fields.map(({ source }) => tally(source.key)),
    }))
    this.messages = toClient.types.map(({ name }) => tally(name))
  }

  addPacket(packet: Uint8Array): void {
    this.packets++
    this.totalBits += packet.length * 8
  }

  /** `sizes` has the bits of the fields that were sent, and holes for the others. */
  addRecord({ index }: ComponentLayout, bits: number, sizes: readonly number[]): void {
    const component = this.components[index]!
    component.records++
    component.overheadBits += bits
    sizes.forEach((size, field) => {
      add(component.fields[field]!, size)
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
