import type { Either } from 'fp-ts/lib/Either.js'
import { READING, under, type Ambient } from '../../bits/ambient.js'
import { demand, demandOptions, Fault, isFault, show, toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions, ReferenceResolver } from '../../bits/options.js'
import { BitReader } from '../../runtime/bit-reader.js'
import { left, right } from '../../runtime/either.js'
import { Job } from '../../runtime/job.js'
import { decodeMessage, expectEnd, type ReadJob } from '../../runtime/message.js'
import { checkEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { watching } from '../references/watch.js'
import { assigner, copier, remove, type Assign, type Copy, type Fields } from './assign.js'
import { fieldsOfComponent, isOwner, isVisible, type AnyComponent, type ComponentState, type ComponentUpdate, type ComponentValue, type Recipient } from './definition.js'
import { HeldFields, slotsFor, type Slots } from './held.js'
import { perLayout, type LayoutField } from './layout.js'
import { fieldReader, updateReader, type CarriedField, type Reading } from './unpack.js'

/** Settings for {@link createReceiver}. */
export interface ReceiverOptions<State> extends CodecOptions {
  /** An object to update in place, by assigning its fields. Default: each update gives a new object. */
  readonly into?: State | undefined
}

/** What an update did. */
export interface Applied<C extends AnyComponent> {
  /** The state after the update. */
  readonly state: ComponentState<C>
  /** The fields that it carried. */
  readonly update: ComponentUpdate<C>
  /** Those of them that are new, differ from what was last received, or had a reference resolve. */
  readonly changed: readonly (keyof ComponentValue<C> & string)[]
  /** The ids of the references in the whole state that are not known yet. */
  readonly missing: readonly number[]
}

/** Keeps one object up to date. After a `Left`, its state is as it was. */
export interface Receiver<C extends AnyComponent> {
  /** `undefined` until the initial sync, unless there is an object to update in place. */
  readonly state: ComponentState<C> | undefined
  /** Applies an update or an initial sync. Never throws, whatever the bytes. */
  apply(bytes: BytesLike): Either<CodecIssue, Applied<C>>
  /**
   * Like `apply`, within a larger message. `readExtra` reads hand-written data that follows the fields, before
   * anything is applied, and refuses the update by throwing. After a `Left`, the reader is where it was.
   */
  read<Extra = undefined>(
    reader: BitReader,
    readExtra?: (reader: BitReader) => Extra,
  ): Either<CodecIssue, Applied<C> & { readonly extra: Extra }>
  /** Asks the resolver again for the missing references. Gives `undefined` if none has turned up. */
  resolve(): Either<CodecIssue, Applied<C> | undefined>
  /** After a change of owner, removes the fields that this client may see no longer, and gives their names. */
  setRecipient(recipient: Recipient): readonly C['restricted'][number][]
}

/**
 * A receiver for one object. Without `into`, the first thing that it is given must be an initial sync.
 *
 * @example createReceiver(Player).apply(bytes) // Right({ state, update, changed, missing })
 */
export function createReceiver<C extends AnyComponent>(
  component: C,
  options: ReceiverOptions<NoInfer<ComponentState<C>>> = {},
): Receiver<C> {
  for (const { node } of fieldsOfComponent(component, 'createReceiver')) checkEndian(node, options)
  checkCallSpelling(demandOptions(options, 'createReceiver'), 'createReceiver', 'into')
  const into: unknown = options.into
  const isObject = into === undefined || (typeof into === 'object' && into !== null)
  demand(isObject, 'createReceiver', `into must be an object, got ${show(into)}`)
  demand(!into || !Object.isFrozen(into), 'createReceiver', 'into is frozen')
  return new ComponentReceiver(component, into as Fields | undefined, options) as unknown as Receiver<C>
}

interface Outcome {
  readonly state: Fields
  readonly update: Fields
  readonly changed: string[]
  readonly missing: number[]
  extra?: unknown
}

/** What all the receivers of a component share. */
interface ReceivePlan {
  /** Those that have a value, in source order. */
  readonly fields: readonly LayoutField[]
  readonly job: ReadJob<Reading, CarriedField[]>
  readonly slots: Slots
  readonly assign: Assign
  readonly copy: Copy
}

const planOf = /* @__PURE__ */ perLayout((layout): ReceivePlan => {
  const fields = [...layout.fields, ...layout.absent]
    .filter(({ presence }) => presence !== 'filler')
    .sort((a, b) => a.index - b.index)
  const job = new Job((backend) => updateReader(layout, backend))
  return { fields, job, slots: slotsFor(fields), assign: assigner(fields), copy: copier(fields) }
})

class ComponentReceiver implements Reading {
  state: Fields | undefined
  readonly unknownIds: number[] = []
  isFirst = true
  private readonly options: Ambient
  private readonly resolver: ReferenceResolver | undefined
  // Both are made for the first update, since the lack of a version is that update's `Left`.
  private plan: ReceivePlan | undefined = undefined
  private held: HeldFields | undefined = undefined

  constructor(
    private readonly component: AnyComponent,
    private readonly into: Fields | undefined,
    options: CodecOptions,
  ) {
    this.state = into
    this.resolver = options.references
    const references = watching(options.references, (id) => this.unknownIds.push(id))
    this.options = under(READING, { ...options, references })
  }

  apply(bytes: BytesLike): Either<CodecIssue, Outcome> {
    let carried: CarriedField[]
    try {
      carried = this.checkSynced(decodeMessage(this.job(), this, bytes, this.options, expectEnd))
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(this.commit(carried))
  }

  read(reader: BitReader, readExtra?: (reader: BitReader) => unknown): Either<CodecIssue, Outcome> {
    demand(reader instanceof BitReader, 'read', 'give a BitReader')
    const { position, version: activeVersion } = reader
    if (activeVersion !== undefined && activeVersion !== this.options.version)
      demand(false, 'read', `the reader has the version ${activeVersion}: give createReceiver the same`)
    let carried: CarriedField[]
    let extra: unknown
    try {
      carried = this.checkSynced(this.readFields(reader))
      extra = readExtra?.(reader)
    } catch (thrown) {
      const { bitOffset } = reader
      reader.rewind(position)
      return left(isFault(thrown) ? toIssue(thrown, reader.start) : { ...toIssue(thrown), bitOffset })
    }
    const outcome = this.commit(carried)
    outcome.extra = extra
    return right(outcome)
  }

  resolve(): Either<CodecIssue, Outcome | undefined> {
    const { held } = this
    if (!held) return right(undefined)
    let carried: CarriedField[]
    try {
      carried = held
        .waitingFor((id) => this.resolver?.resolve?.(id))
        .map((field) => {
          const job = new Job((backend) => fieldReader(field, backend))
          return decodeMessage(job, this, held.bitsOf(field)!, this.options, (result) => result)
        })
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(carried.length > 0 ? this.commit(carried) : undefined)
  }

  setRecipient(recipient: Recipient): string[] {
    const owns = isOwner(recipient, 'setRecipient')
    const lost =
      this.plan?.fields.filter((field) => !isVisible(field, owns) && this.held?.bitsOf(field)) ?? []
    if (lost.length > 0) this.state = this.nextState()
    for (const field of lost) {
      this.held!.forget(field)
      remove(this.state!, field.key)
    }
    return lost.map(({ key }) => key)
  }

  private job(): ReceivePlan['job'] {
    return (this.plan ??= planOf(this.component, this.options.version)).job
  }

  /** The fields were written under the sender's options, whatever those of the message around them. */
  private readFields(reader: BitReader): CarriedField[] {
    const { ambient } = reader
    if (!reader.backend) reader.emptyItems = 0
    reader.ambient = this.options
    try {
      return this.job().run(reader, this)
    } finally {
      reader.ambient = ambient
    }
  }

  /** A state must have every field that its type promises. */
  private checkSynced(carried: CarriedField[]): CarriedField[] {
    if (this.state) return carried
    const keys = new Set(carried.map(({ field }) => field.key))
    const lacking = this.component.fields.find(
      ({ key, target, presence }) => target === 'all' && presence !== 'filler' && !keys.has(key),
    )
    if (!lacking) return carried
    throw new Fault('protocol_violation', 'not in the first update: send an initial sync', undefined, [
      lacking.key,
    ])
  }

  private nextState(): Fields {
    return this.into ?? (this.state ? this.plan!.copy(this.state) : {})
  }

  private commit(carried: readonly CarriedField[]): Outcome {
    const { slots, assign } = this.plan!
    const held = (this.held ??= new HeldFields(slots))
    const changed: string[] = []
    for (const each of carried) if (held.keep(each)) changed.push(each.field.key)
    const update: Fields = {}
    const state = (this.state = this.nextState())
    assign(carried, state, update)
    this.isFirst = false
    return { state, update, changed, missing: held.missingIds() }
  }
}
