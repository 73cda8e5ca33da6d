import { demand, demandInteger, demandOneOf, show } from '../../bits/fault.js'
import type { AnyCodec } from '../../runtime/codec.js'
import { nodeOf } from '../../runtime/make.js'
import { knownOptions, noOptions } from '../../runtime/options.js'

/** When a field is sent: in every update, when its bits differ from the last sent, or in the initial sync alone. */
export type Condition = 'always' | 'onChange' | 'initialOnly'

/** Who is sent a field: every client, the owner alone, all but the owner, or the entity's team. */
export type Target = 'all' | 'ownerOnly' | 'nonOwner' | 'teamOnly'

/** Settings for {@link replicated}. */
export interface FieldPolicy<T extends Target = Target> {
  /** Default: the component's, which is `'always'` unless it says otherwise. */
  readonly condition?: Condition | undefined
  /** Default: `'all'`. */
  readonly target?: T | undefined
  /** 0 to 255. Where not everything fits, higher goes first. Default: 128. */
  readonly priority?: number | undefined
}

/** A codec with a policy, to be a field of a `component`. */
export interface ReplicatedField<
  C extends AnyCodec = AnyCodec,
  T extends Target = Target,
> extends FieldPolicy<T> {
  readonly codec: C
  /** Makes it a type error to use a component as a field. */
  readonly restricted?: never
}

/** A component's field: a bare codec, or one with a policy. */
export type FieldDefinition = AnyCodec | ReplicatedField

/** The codec of a field. */
export type CodecOf<F> = F extends { readonly codec: infer C extends AnyCodec } ? C : Extract<F, AnyCodec>

/** Who is sent a field. */
export type TargetOf<F> = F extends ReplicatedField<AnyCodec, infer T> ? T : 'all'

/** The same codec and target, with another setting. */
type Modified<F> = ReplicatedField<CodecOf<F>, TargetOf<F>>

/** @internal */
export const TARGETS: readonly Target[] = ['all', 'ownerOnly', 'nonOwner', 'teamOnly']

const SETTINGS = ['condition', 'target', 'priority'] as const

/**
 * Gives a field its whole policy at once.
 *
 * @example const ammo = replicated(u8, { condition: 'onChange', target: 'ownerOnly', priority: 200 })
 */
export function replicated<F extends FieldDefinition, T extends Target = TargetOf<F>>(
  field: F,
  policy: FieldPolicy<T>,
): ReplicatedField<CodecOf<F>, NoInfer<T>> {
  return modify(field, knownOptions(policy, 'replicated', SETTINGS), 'replicated')
}

/** Sends a field in every update, in a component whose default is another condition. */
export function always<F extends FieldDefinition>(field: F): Modified<F> {
  noOptions('always', arguments[1])
  return modify(field, { condition: 'always' }, 'always')
}

/**
 * Sends a field when it has changed. Values are compared after quantization, so a change that rounds to the same code
 * is not sent.
 */
export function onChange<F extends FieldDefinition>(field: F): Modified<F> {
  noOptions('onChange', arguments[1])
  return modify(field, { condition: 'onChange' }, 'onChange')
}

/** Sends a field in the initial sync alone, with the value that it has then. */
export function initialOnly<F extends FieldDefinition>(field: F): Modified<F> {
  noOptions('initialOnly', arguments[1])
  return modify(field, { condition: 'initialOnly' }, 'initialOnly')
}

/** Sends a field to the owner alone. It is optional in the type of a client's state. */
export function ownerOnly<F extends FieldDefinition>(field: F): ReplicatedField<CodecOf<F>, 'ownerOnly'> {
  noOptions('ownerOnly', arguments[1])
  return modify(field, { target: 'ownerOnly' }, 'ownerOnly')
}

/** Sends a field to all but the owner. It is optional in the type of a client's state. */
export function nonOwner<F extends FieldDefinition>(field: F): ReplicatedField<CodecOf<F>, 'nonOwner'> {
  noOptions('nonOwner', arguments[1])
  return modify(field, { target: 'nonOwner' }, 'nonOwner')
}

/**
 * Sends a field to the clients on the entity's team alone. It is optional in the type of a client's state. A sender
 * knows of no teams, and sends it to the owner.
 *
 * @example const Player = component({ position: Position, health: teamOnly(onChange(u8)) })
 */
export function teamOnly<F extends FieldDefinition>(field: F): ReplicatedField<CodecOf<F>, 'teamOnly'> {
  noOptions('teamOnly', arguments[1])
  return modify(field, { target: 'teamOnly' }, 'teamOnly')
}

/**
 * Sets a field's priority, from 0 to 255. A server short of room sends higher ones first. Default: 128.
 *
 * @example const health = priority(255, onChange(u8))
 */
export function priority<F extends FieldDefinition>(level: number, field: F): Modified<F> {
  noOptions('priority', arguments[2])
  demandInteger('priority', 'the level', level, 0, 255)
  return modify(field, { priority: level }, 'priority')
}

/** @internal A bare codec as a field with no settings. Refuses anything else. */
export function asField(field: FieldDefinition, caller: string, name = 'the field'): ReplicatedField {
  const marked = (field as Partial<ReplicatedField> | undefined)?.codec
    ? (field as ReplicatedField)
    : { codec: field as AnyCodec }
  nodeOf(marked.codec, caller, name)
  // A component has a `codec` too, and using that would send its hidden fields to everyone.
  demand(!('fields' in marked), caller, `${name} is a component, whose policies cannot nest: give its codec`)
  knownOptions(marked, caller, ['codec', ...SETTINGS])
  checkPolicy(marked, caller)
  return marked
}

/** @internal */
export function checkPolicy({ condition, target, priority }: FieldPolicy, caller: string): void {
  if (condition !== undefined)
    demandOneOf(caller, 'condition', condition, ['always', 'onChange', 'initialOnly'])
  if (target !== undefined) demandOneOf(caller, 'target', target, TARGETS)
  if (priority !== undefined) demandInteger(caller, 'priority', priority, 0, 255)
}

function modify<Result>(field: FieldDefinition, policy: FieldPolicy, caller: string): Result {
  const inner = asField(field, caller)
  checkPolicy(policy, caller)
  const setting = (name: keyof FieldPolicy): unknown => {
    const [before, given] = [inner[name], policy[name]]
    const agrees = before === undefined || given === undefined || before === given
    demand(agrees, caller, `the field already has the ${name} ${show(before)}`)
    return given ?? before
  }
  return Object.freeze({
    codec: inner.codec,
    condition: setting('condition'),
    target: setting('target'),
    priority: setting('priority'),
  }) as Result
}
