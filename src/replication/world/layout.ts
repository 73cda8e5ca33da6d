import { demand, show } from '../../bits/fault.js'
import { AUDIENCES, isVisible, TEAMMATE, type Audience } from '../components/audience.js'
import type { AnyComponent } from '../components/definition.js'
import { layoutAt, type LayoutField } from '../components/layout.js'
import { DecodeCheck } from '../connection/decode-check.js'
import { Messages } from '../connection/messages.js'
import type { Protocol } from './api/protocol.js'
import { BlockFormat } from './blocks/block.js'
import { LaneCoder } from './coding/lane-coder.js'
import { lanesOfField, type RowField } from './rows/field-lanes.js'
import type { Lane, PlacedLane } from './rows/lane.js'

/**
 * A field, and how it is stored: as lanes (integers in the entity's row) if its layout is fixed, and otherwise as a
 * block of bits.
 */
export interface WorldField extends LayoutField, RowField {
  readonly key: string
  /** Its place among the component's fields, fillers left out. */
  readonly index: number
  readonly block: BlockFormat
  readonly check: DecodeCheck
}

/**
 * The fields of a component that one audience is sent. An audience is a client's relation to the entity: owner or not,
 * teammate or not.
 */
export interface RecordLayout {
  readonly audience: Audience
  readonly fields: readonly WorldField[]
  /** Those that are `initialOnly`, which all travel as blocks. */
  readonly initial: readonly WorldField[]
  /** The other blocks. */
  readonly blocks: readonly WorldField[]
  readonly lanes: LaneCoder
}

export interface ComponentLayout {
  readonly name: string
  readonly index: number
  readonly fields: readonly WorldField[]
  /** The fields' lanes, and then one lane for each input message, which acknowledges the owner's inputs. */
  readonly laneCount: number
  readonly firstInputLane: number
  readonly hasBlocks: boolean
  /** Without `teamOnly` fields, a change of team needs no record. */
  readonly hasTeamFields: boolean
  /** By audience. */
  readonly records: readonly RecordLayout[]
}

export interface WorldLayout {
  readonly fingerprint: string
  readonly components: readonly ComponentLayout[]
  /** The width of a component's index. */
  readonly typeBits: number
  /** The names of the messages that carry inputs. */
  readonly inputs: readonly string[]
  readonly toServer: Messages
  readonly toClient: Messages
}

/** The lane that acknowledges inputs. It wraps around, and is 0 until an input has been applied. */
export const INPUT_LANE: Lane = { bits: 24, isQuantity: true, isOftenSmall: true }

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
  const incoming = new Messages(toServer, 'toServer')
  const inputs = incoming.types.filter(({ isInput }) => isInput).map(({ name }) => name)
  return {
    fingerprint,
    components: entries.map(([name, component], index) =>
      layOutComponent(name, index, component, inputs.length),
    ),
    typeBits: 32 - Math.clz32(Math.max(entries.length - 1, 0)),
    inputs,
    toServer: incoming,
    toClient: new Messages(toClient, 'toClient'),
  }
}

function layOutComponent(
  name: string,
  index: number,
  component: AnyComponent,
  inputCount: number,
): ComponentLayout {
  const lanes: PlacedLane[] = []
  // Both ends have the same definitions, so they use the newest version of each.
  const fields = layoutAt(component, Infinity)
    .all.filter(({ presence }) => presence !== 'filler')
    .map((field, at): WorldField => {
      const own = field.condition === 'initialOnly' ? undefined : lanesOfField(field.node)
      const firstLane = lanes.length
      for (const lane of own ?? []) lanes.push({ ...lane, index: lanes.length, field: at })
      return {
        ...field,
        index: at,
        isLaned: own !== undefined,
        firstLane,
        endLane: lanes.length,
        block: new BlockFormat(field.node),
        check: new DecodeCheck(field.node),
      }
    })
  const firstInputLane = lanes.length
  while (lanes.length < firstInputLane + inputCount)
    lanes.push({ ...INPUT_LANE, index: lanes.length, field: fields.length })
  const hasTeamFields = fields.some(({ target }) => target === 'teamOnly')
  const records: RecordLayout[] = []
  for (const audience of AUDIENCES) {
    const isAsForStranger = (audience & TEAMMATE) !== 0 && !hasTeamFields
    records.push(isAsForStranger ? records[audience - TEAMMATE]! : layOutRecord(fields, lanes, audience))
  }
  const hasBlocks = fields.some(({ isLaned }) => !isLaned)
  return { name, index, fields, laneCount: lanes.length, firstInputLane, hasBlocks, hasTeamFields, records }
}

function layOutRecord(
  all: readonly WorldField[],
  lanes: readonly PlacedLane[],
  audience: Audience,
): RecordLayout {
  const fields = all.filter((field) => isVisible(field, audience))
  return {
    audience,
    fields,
    initial: fields.filter(({ condition }) => condition === 'initialOnly'),
    blocks: fields.filter(({ isLaned, condition }) => !isLaned && condition !== 'initialOnly'),
    lanes: new LaneCoder(
      lanes.filter(({ field }) => isVisible(all[field] ?? { target: 'ownerOnly' }, audience)),
    ),
  }
}
