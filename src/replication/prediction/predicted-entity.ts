import { areSameBlocks, type Block, type BlockFormat } from '../world/blocks/block.js'
import type { Mirror } from '../world/client/mirror.js'
import type { Replica } from '../world/client/replica.js'
import { INPUT_LANE } from '../world/layout.js'
import { readState } from '../world/state-reader.js'
import { TICK_PARTS, type InputBatch } from './inputs.js'
import { bitsOfFields, KEEP_NONE, storeFields, valuesOfFields, type State } from './rounding.js'
import type { Rule } from './rule.js'

/** With so many unacknowledged, the server is gone or hung, and the oldest are given up. */
const MAX_PENDING = 256

type Result = readonly (Block | undefined)[]

interface Pending {
  /** The quantized input, and its bits. */
  readonly input: unknown
  readonly block: Block
  readonly seenAt: number
  /** The predicted fields after it. */
  result: Result
}

/**
 * The highest input sequence number used on each connection. A new prediction starts above it, so that it cannot take
 * an old acknowledgement for its own.
 */
const sequences = /* @__PURE__ */ new WeakMap<Mirror, number>()

/**
 * For each state, a function that decodes a fresh copy of its predicted fields. A structural copy would break codecs
 * that return a table's own entries, and encoding again could move a quaternion.
 */
const sources = /* @__PURE__ */ new WeakMap<State, () => State>()

/** The predicted state and pending inputs of one entity, for as long as the client owns it on one connection. */
export class PredictedEntity {
  readonly id: number
  /** The state with every input applied. Each step makes a new object. */
  state: State
  /** The server has acknowledged one of these inputs. */
  isAnswered = false
  /** The sequence number before that of the first pending input. */
  private acknowledged: number
  private readonly pending: Pending[] = []
  /** The predicted fields after the last acknowledged input. */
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
    this.state = stateOf(replica, rule)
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

  /**
   * Replays the pending inputs on the server's newest state. Returns true if that state differs from the prediction.
   */
  reconcile(replica: Replica): boolean {
    const { rule, pending } = this
    if (replica.shownTick === this.serverTick) return false
    this.serverTick = replica.shownTick
    const { rows, component } = replica.schema
    const lane = rows.cells[replica.shown * rows.stride + component.firstInputLane + rule.inputIndex]!
    const consumed = (lane - this.acknowledged) & (2 ** INPUT_LANE.bits - 1)
    if (consumed > 0 && consumed <= pending.length) {
      this.drop(consumed)
      this.isAnswered = true
    }
    let state = stateOf(replica, rule)
    const actual = bitsOfFields(rule.predictedFields, state)
    const isWrong = actual.some((block, at) => !areSameBlocks(block, this.expected[at]))
    this.expected = actual
    // The replay is needed even after a correct prediction, since `step` may read other fields that have changed.
    for (const each of pending) {
      state = this.stepped(state, each.block)
      each.result = bitsOfFields(rule.predictedFields, state)
    }
    this.state = state
    return isWrong
  }

  /** Returns the state after an input, quantized as on the wire. It does not change `state`. */
  stepped(state: State, input: Block): State {
    const { rule } = this
    const next = copyOf(state, rule)
    rule.advance(next, this.format.decode(input), KEEP_NONE)
    const { predictedFields: fields } = rule
    const blocks = bitsOfFields(fields, next)
    storeFields(fields, next, blocks, KEEP_NONE)
    sources.set(next, () => valuesOfFields(fields, blocks))
    return next
  }

  private drop(count: number): void {
    this.acknowledged += count
    this.expected = this.pending.splice(0, count).at(-1)?.result ?? this.expected
  }
}

/** Decodes the replica's state from its row, so that changes which the game made to its own copy have no effect. */
function stateOf({ schema: { record, rows }, shown, entity }: Replica, { predictedFields }: Rule): State {
  const cells = rows.cells.slice(shown * rows.stride, (shown + 1) * rows.stride)
  const blocks = rows.blocksOf(shown)
  const state = readState(record.fields, cells, 0, blocks, entity!.state)
  sources.set(state, () => readState(predictedFields, cells, 0, blocks))
  return state
}

/** `step` may change the predicted fields in place, so it gets new values for those. */
function copyOf(state: State, { predictedFields }: Rule): State {
  const copy = { ...state, ...sources.get(state)?.() }
  // A blended state has no bits of its own.
  const shared = predictedFields.filter(
    ({ key }) => typeof copy[key] === 'object' && copy[key] === state[key],
  )
  return { ...copy, ...valuesOfFields(shared, bitsOfFields(shared, state)) }
}
