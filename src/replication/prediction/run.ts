import { areSameBlocks, type Block, type BlockFormat } from '../world/blocks/block.js'
import type { Mirror } from '../world/client/mirror.js'
import type { Replica } from '../world/client/replica.js'
import { INPUT_LANE } from '../world/layout.js'
import { readState } from '../world/state-reader.js'
import { TICK_PARTS, type InputBatch } from './inputs.js'
import { bitsOfFields, type State } from './rounding.js'
import type { Rule } from './rule.js'

/** With so many unacknowledged, the server is gone or hung, and the oldest are given up. */
const MAX_PENDING = 256

type Result = readonly (Block | undefined)[]

interface Pending {
  /** As it is sent, and the bits that the server reads it from. */
  readonly input: unknown
  readonly block: Block
  readonly seenAt: number
  /** The predicted fields after it. */
  result: Result
}

/** By connection: the highest sequence number so far. A new run starts above it, so no old acknowledgement is its own. */
const sequences = /* @__PURE__ */ new WeakMap<Mirror, number>()

/** The inputs for one entity, for as long as the client owns it on one connection. */
export class Run {
  readonly id: number
  /** With every input applied. Each is a new object. */
  state: State
  /** The sequence number before that of the first pending input. */
  private acknowledged: number
  private readonly pending: Pending[] = []
  /** What the predicted fields are expected to be with no more acknowledged. */
  private expected: Result
  private serverTick: number

  constructor(
    private readonly rule: Rule,
    private readonly format: BlockFormat,
    readonly mirror: Mirror,
    replica: Replica,
  ) {
    this.id = replica.id
    this.acknowledged = sequences.get(mirror) ?? 0
    this.serverTick = replica.shownTick
    this.state = stateOf(replica)
    this.expected = bitsOfFields(rule.predictedFields, this.state)
  }

  get pendingCount(): number {
    return this.pending.length
  }

  /** Applies a rounded input, and gives its bits. */
  push(input: unknown, seenAt: number): Block {
    const { pending, mirror } = this
    const block = this.format.encode(input)
    this.state = this.stepped(this.state, block)
    pending.push({ input, block, seenAt, result: bitsOfFields(this.rule.predictedFields, this.state) })
    if (pending.length > MAX_PENDING) this.drop(1)
    sequences.set(mirror, Math.max(sequences.get(mirror) ?? 0, this.acknowledged + pending.length))
    return block
  }

  /** The newest pending inputs. */
  batch(count: number): InputBatch {
    const sent = this.pending.slice(-count)
    const older = this.pending.length - sent.length
    const items = sent.map(({ input, seenAt }, at) => ({
      drift: at === 0 ? 0 : seenAt - sent[at - 1]!.seenAt - TICK_PARTS,
      input,
    }))
    return { entity: this.id, first: this.acknowledged + older + 1, older, seenAt: sent[0]!.seenAt, items }
  }

  /** Replays the pending inputs on the server's newest state. Gives whether that was not the one predicted. */
  reconcile(replica: Replica): boolean {
    const { rule, pending } = this
    if (replica.shownTick === this.serverTick) return false
    this.serverTick = replica.shownTick
    const { rows, component } = replica.form
    const lane = rows.cells[replica.shown * rows.stride + component.firstInputLane + rule.inputIndex]!
    const consumed = (lane - this.acknowledged) & (2 ** INPUT_LANE.bits - 1)
    if (consumed <= pending.length) this.drop(consumed)
    let state = stateOf(replica)
    const actual = bitsOfFields(rule.predictedFields, state)
    const isWrong = actual.some((block, at) => !areSameBlocks(block, this.expected[at]))
    this.expected = actual
    // Even if the prediction held, since `step` may read other fields that have changed.
    for (const each of pending) {
      state = this.stepped(state, each.block)
      each.result = bitsOfFields(rule.predictedFields, state)
    }
    this.state = state
    return isWrong
  }

  /** The state after an input, as the wire would bring it. It leaves `state` as it is. */
  stepped(state: State, input: Block): State {
    const { rule } = this
    const next = copyOf(state, rule)
    rule.advance(next, this.format.decode(input))
    rule.round(next)
    return next
  }

  private drop(count: number): void {
    this.acknowledged += count
    this.expected = this.pending.splice(0, count).at(-1)?.result ?? this.expected
  }
}

/** From the wire's codes, whatever the game has done to the client's own copy. */
function stateOf({ form: { record, rows }, shown, entity }: Replica): State {
  return readState(record.fields, rows.cells, shown * rows.stride, rows.blocksOf(shown), entity!.state)
}

/** `step` may change the predicted fields in place, so those are copied in depth. */
function copyOf(state: State, { predictedFields }: Rule): State {
  const copy = { ...state }
  for (const { key, block } of predictedFields) {
    if (typeof copy[key] !== 'object') continue
    // The codec comes second, because it rounds again, which may move a quaternion.
    copy[key] = isPlainData(copy[key]) ? plainCopy(copy[key]) : block.decode(block.encode(copy[key]))
  }
  return copy
}

function isPlainData(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
  return isPlain && Object.values(value).every(isPlainData)
}

function plainCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(plainCopy)
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, plainCopy(part)]))
}
