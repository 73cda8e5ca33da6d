import { READING, under, type Ambient } from '../../bits/ambient.js'
import { resetCounts } from '../../bits/cursor.js'
import { demand, demandOptions, Fault, isFault, show, toIssue } from '../../bits/fault.js'
import { assignField, setField } from '../../bits/fields.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions } from '../../bits/options.js'
import { borrowReader, returnReader } from '../../bits/pool.js'
import type { ReadCursor } from '../../bits/reader.js'
import type { BitReader } from '../../runtime/bit-reader.js'
import { isCompiling, link } from '../../runtime/choice.js'
import { compiler } from '../../runtime/compiled.js'
import { left, right, type Either } from '../../runtime/either.js'
import { fallBack, unlessRefused } from '../../runtime/fallback.js'
import { Job } from '../../runtime/job.js'
import { lookBack } from '../../runtime/look-back.js'
import { decodeMessage, expectEnd } from '../../runtime/message.js'
import { checkEndian } from '../../runtime/options.js'
import { checkCallSpelling } from '../../runtime/spelling.js'
import { hasKey } from '../../schema/node.js'
import { collectingMissing, takeMissing } from '../references/missing.js'
import type { ApplyUpdate, Outcome, Replica } from './apply-routine.js'
import { audienceOf, isVisible } from './audience.js'
import {
  fieldsOfComponent,
  type AnyComponent,
  type ComponentState,
  type ComponentUpdate,
  type ComponentValue,
  type Recipient,
} from './definition.js'
import { HeldFields } from './held.js'
import { receivePlanOf, type ReceivePlan } from './receive-plan.js'
import { merged, remove, type Fields } from './state.js'
import { fieldReader, type CarriedField } from './unpack.js'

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

function generate({ routine }: ReceivePlan): ApplyUpdate | false | undefined {
  return unlessRefused(() => link<ApplyUpdate>(routine()))
}

/** Runs the exact path's reading: by itself, or to explain a failure of the generated function. */
type Run = <R>(exact: () => R) => R

const atOnce: Run = (exact) => exact()

class ComponentReceiver implements Replica {
  state: Fields | undefined
  commits = 0
  // Both are created by the first update, so that a missing version is reported as that update's `Left`.
  held: HeldFields | undefined = undefined
  private plan: ReceivePlan | undefined = undefined
  private readonly ambient: Ambient

  constructor(
    private readonly component: AnyComponent,
    readonly into: Fields | undefined,
    options: CodecOptions,
  ) {
    this.state = into
    this.ambient = collectingMissing(under(READING, options))
  }

  apply(bytes: BytesLike): Either<CodecIssue, Outcome> {
    if (!this.canRunGenerated()) return this.applyExactly(bytes, atOnce)
    const { commits } = this
    const reader = borrowReader()
    try {
      reader.open(bytes, this.ambient)
      return right(this.runGenerated(reader, expectMessageEnd))
    } catch (thrown) {
      if (this.commits !== commits) throw thrown
      return this.applyExactly(bytes, this.after(thrown))
    } finally {
      returnReader(reader)
    }
  }

  read(reader: BitReader, readExtra?: (reader: BitReader) => unknown): Either<CodecIssue, Outcome> {
    // Not `instanceof`, which would refuse the reader of another installed copy.
    demand(typeof reader?.take === 'function', 'read', 'give a BitReader')
    const { position, version } = reader
    if (version !== undefined && version !== this.ambient.version)
      demand(false, 'read', `the reader has the version ${version}: give createReceiver the same`)
    // Inside a `custom` codec, the call in progress has chosen the back end.
    if (reader.backend || !this.canRunGenerated()) return this.readExactly(reader, readExtra, atOnce)
    let step = 'fields' as 'fields' | 'extra' | 'commit'
    let extra: unknown
    const beforeCommit = (aside: ReadCursor): void => {
      step = 'extra'
      reader.position = aside.position
      extra = readExtra?.(reader)
      step = 'commit'
    }
    const applyAside = (aside: ReadCursor): Outcome => {
      aside.start = reader.start
      aside.ambient = this.ambient
      return this.runGenerated(aside, beforeCommit)
    }
    try {
      const outcome = lookBack(reader, position, applyAside, reader.end)
      outcome.extra = extra
      return right(outcome)
    } catch (thrown) {
      if (step === 'commit') throw thrown
      return step === 'extra'
        ? refuse(reader, position, thrown)
        : this.readExactly(reader, readExtra, this.after(thrown))
    }
  }

  resolve(): Either<CodecIssue, Outcome | undefined> {
    const { held } = this
    if (!held) return right(undefined)
    let carried: CarriedField[]
    try {
      carried = held.resolvable().map((field) => {
        const job = new Job((backend) => fieldReader(field, backend))
        return decodeMessage(job, undefined, held.bitsOf(field), this.ambient, (result) => result)
      })
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(carried.length > 0 ? this.commit(carried) : undefined)
  }

  setRecipient(recipient: Recipient): string[] {
    const audience = audienceOf(recipient, 'setRecipient')
    const lost =
      this.plan?.fields.filter((field) => !isVisible(field, audience) && this.held?.has(field)) ?? []
    if (lost.length > 0) this.state = this.into ?? merged(this.plan!.fields, this.state!, {})
    for (const field of lost) {
      this.held!.forget(field)
      remove(this.state!, field.key)
    }
    return lost.map(({ key }) => key)
  }

  private canRunGenerated(): boolean {
    return !!this.held && isCompiling() && !!(this.plan!.generated ??= generate(this.plan!))
  }

  private runGenerated(reader: ReadCursor, beforeCommit: (reader: ReadCursor) => void): Outcome {
    reader.backend = compiler
    return (this.plan!.generated as ApplyUpdate)(reader, this, beforeCommit)
  }

  /** How to run the exact path once the generated function has failed with `thrown`. */
  private after(thrown: unknown): Run {
    // Drops what the unfinished field had collected.
    takeMissing(this.ambient)
    return (exact) => fallBack(thrown, exact)
  }

  private applyExactly(bytes: BytesLike, run: Run): Either<CodecIssue, Outcome> {
    let carried: CarriedField[]
    try {
      carried = this.checkSynced(
        run(() => decodeMessage(this.job(), !this.held, bytes, this.ambient, expectEnd)),
      )
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(this.commit(carried))
  }

  private readExactly(
    reader: BitReader,
    readExtra: ((reader: BitReader) => unknown) | undefined,
    run: Run,
  ): Either<CodecIssue, Outcome> {
    const { position } = reader
    let carried: CarriedField[]
    let extra: unknown
    try {
      carried = this.checkSynced(run(() => this.readFields(reader)))
      extra = readExtra?.(reader)
    } catch (thrown) {
      return refuse(reader, position, thrown)
    }
    const outcome = this.commit(carried)
    outcome.extra = extra
    return right(outcome)
  }

  private job(): ReceivePlan['job'] {
    return (this.plan ??= receivePlanOf(this.component, this.ambient)).job
  }

  /** The fields were written under the sender's options, whatever those of the message around them. */
  private readFields(reader: BitReader): CarriedField[] {
    const { ambient } = reader
    if (!reader.backend) resetCounts(reader)
    reader.ambient = this.ambient
    try {
      return this.job().run(reader, !this.held)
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

  private commit(carried: readonly CarriedField[]): Outcome {
    const { fields, slots } = this.plan!
    const held = (this.held ??= new HeldFields(slots))
    const changed: string[] = []
    const update: Fields = {}
    for (const { field, value, bytes, start, end, missing } of carried) {
      if (held.keep(field, bytes, start, end, missing)) changed.push(field.key)
      setField(update, field.key, value)
    }
    const state = (this.state = this.into ?? merged(fields, this.state ?? {}, update))
    for (const { field, value } of this.into ? carried : []) {
      if (hasKey(field, value)) assignField(state, field.key, value)
      else remove(state, field.key)
    }
    return { state, update, changed, missing: held.missingIds() }
  }
}

function expectMessageEnd(reader: ReadCursor): void {
  expectEnd(undefined, reader)
}

/** Gives the issue, and puts the reader back at `position`. */
function refuse(reader: BitReader, position: number, thrown: unknown): Either<CodecIssue, never> {
  const { bitOffset } = reader
  reader.rewind(position)
  return left(isFault(thrown) ? toIssue(thrown, reader.start) : { ...toIssue(thrown), bitOffset })
}
