import { demand, listed, show } from '../../bits/fault.js'
import { knownOptions } from '../../runtime/options.js'
import { named } from '../connection/names.js'
import type { EntityType, Protocol } from '../world/api/protocol.js'
import { layoutOf, type ComponentLayout, type WorldField } from '../world/layout.js'
import type { InputName, InputValue, PredictionDefinition, PredictionRule } from './api.js'
import { applyInputs } from './apply.js'
import { bitsOfFields, storeFields, type MayKeep, type State } from './rounding.js'

/** @internal */
export class Rule implements PredictionRule {
  readonly component: ComponentLayout
  readonly predictedFields: readonly WorldField[]
  /** The input's place among the protocol's kinds of input. */
  readonly inputIndex: number
  /** What `link.applyInputs` calls. */
  readonly apply = applyInputs

  constructor(
    readonly protocol: Protocol,
    readonly type: string,
    readonly input: string,
    readonly fields: readonly string[],
    readonly step: (state: State, input: unknown) => void,
  ) {
    const layout = layoutOf(protocol, 'predicted')
    this.component = named(layout.components, type, 'component', 'predicted')
    this.inputIndex = layout.inputs.indexOf(input)
    demand(
      this.inputIndex >= 0,
      'predicted',
      `the protocol has no message ${show(input)} that is made with inputs()`,
    )
    demand(typeof step === 'function', 'predicted', `step must be a function, got ${show(step)}`)
    demand(
      Array.isArray(fields) && fields.length > 0,
      'predicted',
      'fields must name those that step changes',
    )
    this.predictedFields = [...new Set(fields)].map((name) => predictedField(this.component, name))
  }

  /** Steps a state, and rounds the result. A field that then does not fit stays as it was, at both ends alike. */
  advance(
    state: State,
    input: unknown,
    mayKeep: MayKeep,
    onFault?: (field: WorldField, thrown: unknown) => void,
  ): void {
    const { predictedFields: fields, step } = this
    const before = bitsOfFields(fields, state)
    step(state, input)
    storeFields(fields, state, bitsOfFields(fields, state, before, onFault), mayKeep)
  }

  /**
   * Quantizes the game's own state in place. Returns a test for the objects that may go on being changed in place:
   * those still where they were. Any other object that `step` stores could be shared, as a constant is.
   */
  round(state: State): MayKeep {
    const places = new Map<object, readonly [parent: object, key: string]>()
    storeFields(
      this.predictedFields,
      state,
      bitsOfFields(this.predictedFields, state),
      (held, parent, key) => {
        if (places.has(held)) return false
        places.set(held, [parent, key])
        return true
      },
    )
    return (held, parent, key) => places.get(held)?.[0] === parent && places.get(held)![1] === key
  }
}

/**
 * Declares how inputs move a type of entity. The server runs `step` for each input, and the owner runs it at once, so
 * its own entity answers without a round trip. Inputs and `fields` are rounded as on the wire at both ends.
 *
 * @example
 * const movement = predicted(Game, {
 *   type: 'player',
 *   input: 'move',
 *   fields: ['position'],
 *   step(state, input) {
 *     state.position.x += input.right ? 1 : 0
 *   },
 * })
 */
export function predicted<P extends Protocol, Type extends EntityType<P>, Name extends InputName<P>>(
  protocol: P,
  definition: PredictionDefinition<P, Type, Name>,
): PredictionRule<P, Type, InputValue<P['toServer'][Name]>> {
  const { type, input, fields, step } = knownOptions(definition, 'predicted', [
    'type',
    'input',
    'fields',
    'step',
  ])
  return Object.freeze(new Rule(protocol, type, input, fields, step as Rule['step'])) as never
}

/** @internal Refuses anything but a rule of this protocol, naming the function. */
export function ruleOf(rule: unknown, fingerprint: string | undefined, caller: string): Rule {
  if (!(rule instanceof Rule)) demand(false, caller, `expected the result of predicted(), got ${show(rule)}`)
  demand(
    (fingerprint ?? rule.protocol.fingerprint) === rule.protocol.fingerprint,
    caller,
    'the rule is for another protocol',
  )
  return rule
}

function predictedField({ fields, name: type }: ComponentLayout, name: string): WorldField {
  const field = fields.find(({ key }) => key === name)
  demand(
    field,
    'predicted',
    `a field of ${type} is ${listed(fields.map(({ key }) => key))}, not ${show(name)}`,
  )
  const isSent = field.condition !== 'initialOnly' && (field.target === 'all' || field.target === 'ownerOnly')
  demand(
    isSent,
    'predicted',
    `${name} cannot be predicted, because its owner is not sure to be sent its changes`,
  )
  return field
}
