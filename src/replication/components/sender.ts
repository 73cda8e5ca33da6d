import { under, WRITING, type Ambient } from '../../bits/ambient.js'
import { demand, demandOptions, show, toError } from '../../bits/fault.js'
import { MAX_BYTES, NO_OPTIONS, type CodecOptions } from '../../bits/options.js'
import type { BitWriter } from '../../runtime/bit-writer.js'
import { checkEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { audienceOf, STRANGER } from './audience.js'
import { SnapshotCache } from './cache.js'
import { fieldsOfComponent, type AnyComponent, type ComponentValue, type Recipient } from './definition.js'
import { bytesOfUpdate, packUpdate } from './pack.js'
import { sendPlanOf, type RecipientPlan, type SendPlan } from './send-plan.js'

/** One tick's updates. Each is `undefined` if there is nothing to send, and they are one array if they are alike. */
export interface Updates {
  readonly owner: Uint8Array<ArrayBuffer> | undefined
  readonly others: Uint8Array<ArrayBuffer> | undefined
}

/**
 * Makes the updates of one object. It assumes that each of them arrives, in order. A value that does not fit
 * throws `CodecError`, and no change is lost by it.
 */
export interface Sender<C extends AnyComponent> {
  /** The `always` fields, and the `onChange` ones that differ from the last update's. Call it once a tick. */
  update(value: ComponentValue<C>): Updates
  /** Every field that a new recipient may see. The updates that follow are right for it too. */
  initialSync(value: ComponentValue<C>, recipient: Recipient): Uint8Array<ArrayBuffer>
  /** Like `update`, but holds the result for `writeUpdate`. Gives whether anyone has something to be sent. */
  capture(value: ComponentValue<C>): boolean
  /** Whether the last capture has something for this recipient. */
  hasUpdate(recipient: Recipient): boolean
  /** Writes the last capture's update, as often as is needed. Hand-written data may follow it. */
  writeUpdate(writer: BitWriter, recipient: Recipient): void
  /** Like `initialSync`, within a larger message. */
  writeInitialSync(writer: BitWriter, value: ComponentValue<C>, recipient: Recipient): void
}

/**
 * A sender for one object, with the cache of what was last sent of it.
 *
 * @example const { owner, others } = createSender(Player).update(player)
 */
export function createSender<C extends AnyComponent>(
  component: C,
  options: CodecOptions = NO_OPTIONS,
): Sender<C> {
  for (const { node } of fieldsOfComponent(component, 'createSender')) checkEndian(node, options)
  checkCallSpelling(demandOptions(options, 'createSender'), 'createSender')
  const { version = Infinity } = options
  const isNumber = typeof version === 'number' && !Number.isNaN(version)
  demand(isNumber, 'createSender', `version must be a number, got ${show(version)}`)
  // A snapshot is larger than its update, so `maxBytes` does not apply to it.
  const ambient = under(WRITING, options === NO_OPTIONS ? options : { ...options, maxBytes: undefined })
  return new ComponentSender(sendPlanOf(component, ambient), ambient, options.maxBytes ?? MAX_BYTES)
}

const NOTHING: Updates = /* @__PURE__ */ Object.freeze({ owner: undefined, others: undefined })

class ComponentSender {
  private readonly cache: SnapshotCache
  /** The fields of the last capture's updates. */
  private readonly due: Int32Array
  /** Fields for the next update, whatever their value, because some recipient may not hold the cached one. */
  private readonly owed: Int32Array

  constructor(
    private readonly plan: SendPlan,
    private readonly ambient: Ambient,
    private readonly maxBytes: number,
  ) {
    this.cache = new SnapshotCache(plan.updated)
    this.due = new Int32Array(plan.mask.length)
    this.owed = new Int32Array(plan.mask.length)
  }

  update(value: unknown): Updates {
    if (!this.capture(value)) return NOTHING
    const { plan, cache, due } = this
    try {
      if (this.areAlike()) {
        const bytes = bytesOfUpdate(cache, due, this.maxBytes)
        return { owner: bytes, others: bytes }
      }
      return {
        owner: this.select(plan.owner) ? bytesOfUpdate(cache, plan.mask, this.maxBytes) : undefined,
        others: this.select(plan.others) ? bytesOfUpdate(cache, plan.mask, this.maxBytes) : undefined,
      }
    } catch (thrown) {
      this.owed.set(due)
      throw thrown
    }
  }

  capture(value: unknown): boolean {
    const { due, owed } = this
    const { always } = this.plan
    try {
      this.cache.refresh(value, this.ambient, owed)
    } catch (thrown) {
      throw toError(thrown)
    }
    let any = 0
    for (let word = 0; word < due.length; word++) {
      any |= due[word] = owed[word]! | always[word]!
      owed[word] = 0
    }
    return any !== 0
  }

  hasUpdate(recipient: Recipient): boolean {
    return this.select(this.planFor(recipient, 'hasUpdate'))
  }

  writeUpdate(writer: BitWriter, recipient: Recipient): void {
    demand(!this.cache.isEmpty, 'writeUpdate', 'capture a value first')
    this.select(this.planFor(recipient, 'writeUpdate'))
    this.write(writer, this.cache, this.plan.mask, 'writeUpdate')
  }

  initialSync(value: unknown, recipient: Recipient): Uint8Array<ArrayBuffer> {
    const audience = this.planFor(recipient, 'initialSync')
    return bytesOfUpdate(this.takeInitial(value, audience), audience.visible, this.maxBytes)
  }

  writeInitialSync(writer: BitWriter, value: unknown, recipient: Recipient): void {
    const audience = this.planFor(recipient, 'writeInitialSync')
    this.write(writer, this.takeInitial(value, audience), audience.visible, 'writeInitialSync')
  }

  private takeInitial(value: unknown, { initial, visible }: RecipientPlan): SnapshotCache {
    const { cache, owed, ambient } = this
    const snapshot = new SnapshotCache(initial)
    // A field may differ from the cache now, and change back before the next update. That update would then skip it,
    // and leave this recipient with the wrong value.
    const ahead = new Int32Array(owed.length)
    try {
      snapshot.refresh(value, ambient, new Int32Array(owed.length))
      if (!cache.isEmpty) cache.compare(value, ambient, ahead)
    } catch (thrown) {
      throw toError(thrown)
    }
    ahead.forEach((bits, word) => (owed[word]! |= bits & visible[word]!))
    return snapshot
  }

  private planFor(recipient: Recipient, caller: string): RecipientPlan {
    return audienceOf(recipient, caller) === STRANGER ? this.plan.others : this.plan.owner
  }

  /** Puts an audience's share of the due fields in the plan's mask, and gives whether there are any. */
  private select({ visible }: RecipientPlan): boolean {
    const { due } = this
    const { mask } = this.plan
    let any = 0
    for (let word = 0; word < due.length; word++) any |= mask[word] = due[word]! & visible[word]!
    return any !== 0
  }

  private areAlike(): boolean {
    const { due } = this
    const { restricted } = this.plan
    for (let word = 0; word < due.length; word++) if (due[word]! & restricted[word]!) return false
    return true
  }

  private write(writer: BitWriter, snapshot: SnapshotCache, mask: Int32Array, caller: string): void {
    // Not `instanceof`, which would refuse the writer of another installed copy.
    demand(typeof writer?.put === 'function', caller, 'give a BitWriter')
    const { version } = writer
    if (version !== Infinity && version !== this.ambient.version)
      demand(false, caller, `the writer has the version ${version}: give createSender the same`)
    packUpdate(snapshot, mask, writer)
  }
}
