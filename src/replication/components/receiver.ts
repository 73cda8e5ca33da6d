import type { Either } from 'fp-ts/lib/Either.js'
import { demand, demandOptions, Fault, show, toIssue } from '../../bits/fault.js'
import type { BytesLike } from '../../bits/input.js'
import type { CodecIssue } from '../../bits/issue.js'
import type { CodecOptions, ReferenceResolver } from '../../bits/options.js'
import type { BitReader } from '../../bits/reader.js'
import { left, right } from '../../core/either.js'
import { hasKey } from '../../core/interpreter/struct.js'
import { Job } from '../../core/job.js'
import { decodeMessage, expectEnd } from '../../core/message.js'
import { watching } from '../references/watch.js'
import {
  fieldsOfComponent,
  isOwner,
  isVisible,
  type AnyComponent,
  type ComponentState,
  type ComponentUpdate,
  type ComponentValue,
  type Recipient,
} from './definition.js'
import { perLayout } from './layout.js'
import { fieldReader, updateReader, type CarriedField, type Reading } from './unpack.js'

/** Settings for {@link createReceiver}. */
export interface ReceiverOptions<State> extends CodecOptions {
  /** An object to update in place, by assigning its fields. Default: each update gives a new object. */
  readonly into?: State | undefined
}

/** What an update did. */
export interface Applied<C extends AnyComponent> {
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
  fieldsOfComponent(component, 'createReceiver')
  demandOptions(options, 'createReceiver')
  const into: unknown = options.into
  const isObject = into === undefined || (typeof into === 'object' && into !== null)
  demand(isObject, 'createReceiver', `into must be an object, got ${show(into)}`)
  return new ComponentReceiver(component, into as Fields | undefined, options) as unknown as Receiver<C>
}

type Fields = Record<string, unknown>

type HeldField = Omit<CarriedField, 'value'>

interface Outcome {
  readonly state: Fields
  readonly update: Fields
  readonly changed: string[]
  readonly missing: number[]
}

const jobOf = /* @__PURE__ */ perLayout((layout) => new Job((backend) => updateReader(layout, backend)))

class ComponentReceiver {
  state: Fields | undefined
  /** Each field as it was last carried. Its bits tell a change, and can be read again for their references. */
  private readonly held = new Map<string, HeldField>()
  private readonly unknownIds: number[] = []
  private readonly options: CodecOptions
  private readonly resolver: ReferenceResolver | undefined
  private isFirst = true

  constructor(
    private readonly component: AnyComponent,
    private readonly into: Fields | undefined,
    options: CodecOptions,
  ) {
    this.state = into
    this.resolver = options.references
    this.options = { ...options, references: watching(options.references, (id) => this.unknownIds.push(id)) }
  }

  apply(bytes: BytesLike): Either<CodecIssue, Outcome> {
    let carried: CarriedField[]
    try {
      const job = jobOf(this.component, this.options.version)
      carried = this.checkSynced(decodeMessage(job, this.reading(), bytes, this.options, expectEnd))
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(this.commit(carried))
  }

  read(reader: BitReader, readExtra?: (reader: BitReader) => unknown): Either<CodecIssue, Outcome> {
    const { position, activeVersion } = reader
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
      return left(thrown instanceof Fault ? toIssue(thrown, reader.start) : { ...toIssue(thrown), bitOffset })
    }
    return right({ ...this.commit(carried), extra })
  }

  resolve(): Either<CodecIssue, Outcome | undefined> {
    let carried: CarriedField[]
    try {
      carried = [...this.held.values()]
        .filter(({ missing }) => missing.some((id) => this.resolver?.resolve?.(id)))
        .map(({ field, bits }) => {
          const job = new Job((backend) => fieldReader(field, backend))
          return decodeMessage(job, this.reading(), bits, this.options, (result) => result)
        })
    } catch (thrown) {
      return left(toIssue(thrown))
    }
    return right(carried.length > 0 ? this.commit(carried) : undefined)
  }

  setRecipient(recipient: Recipient): string[] {
    const owns = isOwner(recipient, 'setRecipient')
    const lost = [...this.held.values()].filter(({ field }) => !isVisible(field, owns))
    if (lost.length > 0) this.state = this.into ?? { ...this.state }
    return lost.map(({ field: { key } }) => {
      this.held.delete(key)
      remove(this.state!, key)
      return key
    })
  }

  private reading(): Reading {
    return { held: this.held, unknownIds: this.unknownIds, withDefaults: this.isFirst }
  }

  /** The fields were written under the sender's options, whatever those of the message around them. */
  private readFields(reader: BitReader): CarriedField[] {
    const { options, activeVersion, versionScopes, bigEndian } = reader
    const { version } = this.options
    Object.assign(reader, {
      options: this.options,
      activeVersion: version,
      versionScopes: 0,
      bigEndian: false,
    })
    try {
      return jobOf(this.component, version).run(reader, this.reading())
    } finally {
      Object.assign(reader, { options, activeVersion, versionScopes, bigEndian })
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
    const state = (this.state = this.into ?? { ...this.state })
    const update: Fields = {}
    const changed: string[] = []
    for (const { field, value, bits, missing } of carried) {
      const { key } = field
      if (!isAsBefore(this.held.get(key), bits, missing)) {
        changed.push(key)
        this.held.set(key, { field, bits, missing })
      }
      update[key] = value
      if (hasKey(field, value)) state[key] = value
      else remove(state, key)
    }
    this.isFirst = false
    return { state, update, changed, missing: this.missingIds() }
  }

  private missingIds(): number[] {
    let ids: Set<number> | undefined
    this.held.forEach(({ missing }) => missing.forEach((id) => (ids ??= new Set()).add(id)))
    return ids ? [...ids] : []
  }
}

function isAsBefore(before: HeldField | undefined, bits: Uint8Array, missing: readonly number[]): boolean {
  return before?.bits === bits && (before.missing === missing || before.missing.join() === missing.join())
}

function remove(state: Fields, key: string): void {
  Reflect.deleteProperty(state, key)
  // An accessor of the object's class is still there.
  if (key in state && state[key] !== undefined) state[key] = undefined
}
