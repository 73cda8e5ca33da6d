import { demand, show } from '../../../bits/fault.js'
import { structNode } from '../../../combinators/shape.js'
import type { StructNode } from '../../../schema/node.js'
import { nodeAt } from '../../../schema/versions.js'
import { isVisible, type ComponentField } from '../../components/definition.js'
import type { Protocol } from '../api/protocol.js'
import type { ReadDelta } from '../generated/read-delta.js'
import type { ReadValue } from '../generated/read-value.js'
import type { WriteDelta } from '../generated/write-delta.js'
import { BlockCodec } from './blocks.js'
import { lanesOfField } from './lanes.js'
import { Messages } from './messages.js'

/** How one field travels: as lanes if it is small, of fixed size and tracked, and otherwise as a block. */
export interface FieldLayout {
  readonly source: ComponentField
  /** Its place among the component's fields, fillers left out. */
  readonly index: number
  readonly isInitial: boolean
  readonly isLaned: boolean
  readonly firstLane: number
  readonly endLane: number
  /** The sum of its lanes' widths. */
  readonly bits: number
  readonly codec: BlockCodec
  /** Generated on first use, or `false` if it cannot be. */
  readValue: ReadValue | false | undefined
}

/** What the owner is sent of a component, or what the others are. */
export interface Audience {
  readonly isOwner: boolean
  readonly fields: readonly FieldLayout[]
  /** Those that are not `initialOnly`. */
  readonly tracked: readonly FieldLayout[]
  readonly hasAlways: boolean
  /** Of a spawn or a removal: the highest of the fields'. */
  readonly priority: number
  /** The widths of all the component's lanes. */
  readonly widths: Uint8Array
  /** Generated on first use. */
  writeDelta: WriteDelta | undefined
  readDelta: ReadDelta | undefined
}

export interface ComponentLayout {
  readonly name: string
  readonly index: number
  readonly fields: readonly FieldLayout[]
  readonly widths: Uint8Array
  /** A struct of the laned fields, whose bits are all the lanes in a row. */
  readonly lanesNode: StructNode
  readonly owner: Audience
  readonly others: Audience
  readonly typeBits: number
}

export interface WorldLayout {
  readonly fingerprint: string
  readonly components: readonly ComponentLayout[]
  readonly typeBits: number
  readonly toServer: Messages
  readonly toClient: Messages
}

const layouts = /* @__PURE__ */ new WeakMap<Protocol, WorldLayout>()

/** Servers and clients of one protocol share its layout, and so the code compiled for it. */
export function layoutOf(protocol: Protocol, caller: string): WorldLayout {
  const isProtocol = typeof protocol?.fingerprint === 'string'
  demand(isProtocol, caller, `expected the result of protocol(), got ${show(protocol)}`)
  let layout = layouts.get(protocol)
  if (!layout) layouts.set(protocol, (layout = layOutWorld(protocol)))
  return layout
}

function layOutWorld({ fingerprint, components, toServer, toClient }: Protocol): WorldLayout {
  const entries = Object.entries(components)
  const typeBits = 32 - Math.clz32(Math.max(entries.length - 1, 0))
  return {
    fingerprint,
    components: entries.map(([name, { fields }], index) => ({ name, index, typeBits, ...layOut(fields) })),
    typeBits,
    toServer: new Messages(toServer, 'toServer'),
    toClient: new Messages(toClient, 'toClient'),
  }
}

function layOut(sources: readonly ComponentField[]): Omit<ComponentLayout, 'name' | 'index' | 'typeBits'> {
  const allWidths: number[] = []
  const fields = sources
    .filter(({ presence }) => presence !== 'filler')
    // Both ends have the same definitions, so they use the newest version of each.
    .map((field) => ({ ...field, node: nodeAt(field.node, Infinity) }))
    .map((source, index): FieldLayout => {
      const isInitial = source.condition === 'initialOnly'
      const own = isInitial ? undefined : lanesOfField(source.node)
      const firstLane = allWidths.length
      return {
        source,
        index,
        isInitial,
        isLaned: own !== undefined,
        firstLane,
        endLane: allWidths.push(...(own ?? [])),
        bits: own?.reduce((sum, width) => sum + width, 0) ?? 0,
        codec: new BlockCodec(source.node),
        readValue: undefined,
      }
    })
  const widths = Uint8Array.from(allWidths)
  const audience = (isOwner: boolean): Audience => {
    const visible = fields.filter(({ source }) => isVisible(source, isOwner))
    const tracked = visible.filter(({ isInitial }) => !isInitial)
    const hasAlways = tracked.some(({ source }) => source.condition === 'always')
    const priority = visible.reduce((highest, { source }) => Math.max(highest, source.priority), 0)
    return {
      isOwner,
      fields: visible,
      tracked,
      hasAlways,
      priority,
      widths,
      writeDelta: undefined,
      readDelta: undefined,
    }
  }
  const laned = fields.filter(({ isLaned }) => isLaned).map(({ source }) => source)
  const lanesNode = structNode(laned, 'protocol')
  return { fields, widths, lanesNode, owner: audience(true), others: audience(false) }
}
